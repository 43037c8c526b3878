import type { MeteredCall } from '../../src-shared/events/run.ts';
import { codeOf, Failure, messageOf, suspends } from '../../src-shared/failure.ts';
import { NO_USAGE } from '../../src-shared/model.ts';
import { unlessAborted } from '../system/abort.ts';
import { CHARACTERS_PER_TOKEN } from './folded-blocks.ts';
import type { ModelReply, Rail } from './rail.ts';
import type { RunHandle } from './run-handle.ts';
import type { Storage } from './storage.ts';

/** The rail itself failed this attempt, as against a control that refused it. */
export class ModelFault extends Failure {
  constructor(cause: unknown) {
    super('attempt', codeOf(cause) ?? 'model_failed', messageOf(cause), { cause });
  }
}

function inTokens(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}

/** Makes one real call to the rail, and records its failure or measures its reply. */
export async function meteredCall<Reply extends ModelReply>(
  run: RunHandle & { deps: { rail: Rail; storage: Storage } },
  invoke: (signal: AbortSignal) => Promise<Reply>,
  signal: AbortSignal,
  promptCharacters: () => number,
): Promise<{ reply: Reply; meter: MeteredCall }> {
  signal.throwIfAborted();
  const { rail } = run.deps;
  const began = performance.now();
  let reply: Reply;
  try {
    reply = await unlessAborted(invoke(signal), signal);
  } catch (error) {
    signal.throwIfAborted();
    const failure = suspends(error) ? error : new ModelFault(error);
    // A program's complaint can quote a key, and this message is stored and printed.
    failure.message = run.deps.storage.redactor.scrub(failure.message);
    run.record('model.error', { type: failure.code, message: failure.message, kind: failure.kind });
    throw failure;
  }
  const { usage, cost, model = rail.model } = reply;
  const meter: MeteredCall = {
    rail: rail.name,
    model,
    usage,
    cost,
    duration_ms: Math.round(performance.now() - began),
  };
  if (usage.input_tokens + usage.output_tokens === 0 && !rail.scripted) {
    meter.estimated_usage = {
      ...NO_USAGE,
      input_tokens: inTokens(promptCharacters()),
      output_tokens: inTokens(reply.text.length + JSON.stringify(reply.toolCalls).length),
    };
  }
  return { reply, meter };
}
