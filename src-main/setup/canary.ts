import type { Tick } from '../../src-shared/onboarding.ts';
import type { Capability } from '../runtime/capability.ts';
import type { RunOptions, Runner } from '../runtime/runner.ts';
import { CANARY_GOAL } from './prompts/canary.ts';

const MOST_TURNS = 6;

export const CANARY_PASSED: Tick = {
  state: 'ok',
  detail: 'The model saved a checkpoint and finished its test run.',
};

/** One short run that shows that the model answers and can use its tools. */
export async function runCanary(
  runner: Runner,
  tools: readonly Capability[],
  options: RunOptions,
): Promise<Tick> {
  const { status, checkpoint, result, suspension } = await runner.run(
    {
      purpose: 'canary',
      title: 'Test run',
      goal: CANARY_GOAL,
      tools,
      finish: { by: 'result' },
      maxIterations: MOST_TURNS,
    },
    options,
  );
  if (status === 'completed' && checkpoint.revision > 0) return CANARY_PASSED;
  const cause =
    status === 'completed'
      ? 'The model finished without saving the checkpoint that it was asked for.'
      : (suspension?.message ?? String(result?.error ?? result?.reason ?? status));
  return { state: 'failed', detail: `The test run did not pass. ${cause}` };
}
