import { STEP_MINUTES, stepIterationsOf } from '../../../../src-shared/config.ts';
import type { RunResult } from '../../../../src-shared/run.ts';
import { waitFor } from '../../../system/wait.ts';
import { meansOf } from '../../account/means.ts';
import { QUESTION_REST_MS } from '../../dispatch/loop-guard.ts';
import { timeLimit } from '../../dispatch/time-limit.ts';
import { whyRunFailed } from '../../dispatch/why-run-failed.ts';
import { DROPPED } from '../../review/gate.ts';
import { type Dispatch, done, failed, type Settlement, type SourceContext } from '../../work.ts';
import { runOnBench, toolsForSteps } from '../asking.ts';
import type { Job } from '../kind.ts';
import { COULD_NOT_ANSWER, OUTSIDE_ACT_NOT_DONE, STOPPED_TRYING } from '../prompts/moves.ts';
import { stepGoal } from '../prompts/step.ts';
import { isEmpty, text } from '../../../bench/wire.ts';
import { StepAttempt } from './attempt.ts';
import { stepInput } from './input.ts';
import type { StepTask } from './look.ts';
import { park, reportStatus } from './parking.ts';
import { stepTools } from './tool-list.ts';
import { hasApprovedOutsideAct, isPulseDue, owesAnswer } from '../../deals/step-view.ts';

const UNUSABLE_REPLIES = 2;

async function askForMove(attempt: StepAttempt): Promise<RunResult> {
  const { context, dispatch } = attempt;
  const { view } = attempt.state;
  const owes = owesAnswer(view);
  const ordinary = toolsForSteps(await context.tools());
  const input = await stepInput(attempt);
  const config = context.config();
  return runOnBench(context, dispatch, 'move', {
    purpose: owes ? 'reply' : 'step',
    title: dispatch.work.summary,
    goal: stepGoal({
      owesAnswer: owes,
      pulseDue: isPulseDue(view, context.clock.now()),
      wasRefused: !isEmpty(input.last_refusal),
      cardsDropped: !isEmpty(input.cards_dropped),
      means: await meansOf(context, ordinary),
    }),
    input,
    tools: stepTools(attempt, ordinary),
    finish: { by: 'tool', unusableReplies: UNUSABLE_REPLIES },
    maxIterations: stepIterationsOf(config),
    controls: { run: config.runtime.max_iterations_set ? [] : [timeLimit(STEP_MINUTES * 60_000)] },
  });
}

async function settle(attempt: StepAttempt, run: RunResult): Promise<Settlement> {
  const { context, dispatch, task } = attempt;
  const { landed, view } = attempt.state;
  const result = run.result ?? {};
  const giveUp = async (reason: string, toPerson: string): Promise<Settlement> => {
    await park(context, (label, write) => dispatch.write(label, write), task, { reason, toPerson });
    return { outcome: 'parked', summary: reason };
  };

  if (result.dropped === true) return DROPPED;
  if (text(result.overtaken)) return done(`Nothing was filed: ${text(result.overtaken)}`);
  // Only the model's own way of giving up has a `blocker`.
  const gaveUp = run.status === 'failed' && 'blocker' in result;
  if (gaveUp && !owesAnswer(view)) return giveUp(whyRunFailed(run), whyRunFailed(run));

  const onlyAsked = run.status === 'completed' && !result.moved && landed.includes('question');
  if (landed.includes('blocker') || onlyAsked)
    attempt.remember({
      resting: { since: attempt.outsideInput, ...waitFor(QUESTION_REST_MS, context.clock.now()) },
    });
  if (onlyAsked) return done('Wrote to the person, and is waiting for their answer.');
  const moved = text(result.moved) ?? (landed.includes('call') ? text(result.summary) : undefined);
  if (moved) return done(moved);

  const reason =
    run.status === 'completed'
      ? 'The model ended its run without making a move.'
      : whyRunFailed(run);
  // Another try might place the same call or make the same purchase a second time.
  const mayRepeatAct = hasApprovedOutsideAct(view) && !owesAnswer(view);
  return mayRepeatAct ? giveUp(reason, OUTSIDE_ACT_NOT_DONE) : failed(reason);
}

async function perform(context: SourceContext, dispatch: Dispatch<StepTask>): Promise<Settlement> {
  const attempt = await StepAttempt.open(context, dispatch);
  if (!attempt) return done("The move is no longer the agent's.");
  if (!owesAnswer(attempt.state.view))
    await reportStatus((label, write) => dispatch.write(label, write), attempt.task, {
      state: 'running',
    });
  return settle(attempt, await askForMove(attempt));
}

export const stepJob: Job<StepTask> = {
  name: 'step',
  perform,
  parked: (context, { data, isReply }, reason, write) =>
    park(context, write, data, {
      reason,
      toPerson: isReply ? COULD_NOT_ANSWER : STOPPED_TRYING,
      cause: 'runtime',
    }),
};
