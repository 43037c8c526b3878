import { localDay, spokenTime } from '../system/clock.ts';
import type { ActiveRun } from './active-run.ts';
import type { Ending } from './capability.ts';
import { ContextBudget } from './context-budget.ts';
import type { RunCall } from './control.ts';
import { type FoundObject, locateJsonObject } from './find-json.ts';
import { limitWarnings } from './limits.ts';
import { ModelTurns } from './model-turn.ts';
import {
  CARRY_ON,
  CUT_OFF,
  IN_SENTENCE,
  newDay,
  NO_CALL,
  NO_OBJECT,
  unusableAnswer,
} from './prompts/loop.ts';
import type { Finish } from './run-spec.ts';
import { performCall } from './tool-turn.ts';
import { Toolset } from './toolset.ts';
import { newInputMessage, WAKE_KINDS, wakeMessage } from './wake-message.ts';
import type { ReplyEntry } from './wake.ts';

const UNUSABLE_ANSWERS = 2;

/** Works a wake to its end. It keeps no state of its own, so it can take one up at any point. */
export async function workWake(run: ActiveRun, { goal, signal }: RunCall): Promise<Ending> {
  const { wake } = run;
  const tools = new Toolset(run.spec.tools);
  const turns = new ModelTurns(run, tools);
  const maxIterations = run.spec.maxIterations ?? run.deps.settings.maxIterations;
  const left = (): number => maxIterations - wake.iterations;
  run.announceLimit(wake, { unit: 'calls', total: maxIterations, left });
  if (wake.entries > 0) await turns.enterInterruptedCall();
  let budget = await ContextBudget.of(run, tools, turns.fixedCharacters);
  let budgetedFor = run.deps.rail;
  if (wake.transcript.messages.length === 0) await openWake(run, goal, budget);

  for (;;) {
    signal.throwIfAborted();
    while (wake.nextCall) await performCall(run, tools, wake.nextCall, signal);
    if (wake.ending) return wake.ending;

    const verdict = wake.unansweredReply && judge(run, wake.unansweredReply);
    if (typeof verdict === 'object') return verdict;
    if (wake.iterations >= maxIterations) {
      return {
        status: 'limit_reached',
        result: { reason: `Maximum iterations reached (${maxIterations})` },
      };
    }

    if (run.deps.fallbacks) await run.chooseModel();
    if (run.deps.rail !== budgetedFor) {
      budget = await ContextBudget.of(run, tools, turns.fixedCharacters);
      budgetedFor = run.deps.rail;
    }
    prompt(run, verdict);
    const report = await budget.fit();
    if (report) {
      const result = { ...report, target_id: run.subject.want };
      run.note('run.context_budget', result);
      return { status: 'failed', result };
    }
    try {
      await turns.take(signal);
    } catch (error) {
      if (!(await run.fallBack(error)) && !(await budget.mend(error))) throw error;
    }
  }
}

async function openWake(run: ActiveRun, goal: string, budget: ContextBudget): Promise<void> {
  run.commit();
  const { journal, redactor } = run.deps.storage;
  const { data, event_cursor } = run.checkpoint();
  const events = journal.read({ run: run.id, after: event_cursor, kinds: WAKE_KINDS });
  const { input } = run.spec;
  const { identity } = run.deps.settings;
  const now = run.clock.now();
  const text = wakeMessage({
    ...redactor.scrub({ identity, goal, input }),
    checkpoint: data,
    events: await budget.fitEvents(events),
    knowledge: run.knowledge() ?? {},
    now: spokenTime(now),
  });
  run.advance({
    type: 'prompt',
    texts: [text],
    readThrough: events.at(-1)?.run_seq ?? event_cursor,
    warnings: [dayKey(now)],
  });
}

const dayKey = (now: number): string => `day:${localDay(now).start}`;

/** Adds what the harness has to say, and what people wrote since the model's last turn. */
function prompt(run: ActiveRun, remark: string | undefined): void {
  const { wake } = run;
  const events = run.deps.storage.journal.messagesTo(run.id, wake.readThrough);
  const due = [...limitWarnings(run.limits())].filter(([key]) => !wake.warnings.has(key));
  // An outage or a cap can hold a wake until another day.
  const now = run.clock.now();
  if (!wake.warnings.has(dayKey(now))) due.push([dayKey(now), newDay(spokenTime(now))]);
  const texts = [
    remark,
    events.length > 0 ? newInputMessage(events) : undefined,
    ...due.map(([, text]) => text),
  ].filter((text) => text !== undefined);
  const readThrough = Math.max(wake.readThrough, run.committedSeq, events.at(-1)?.run_seq ?? 0);
  const warnings = due.map(([key]) => key);
  if (texts.length > 0) run.advance({ type: 'prompt', texts, readThrough, warnings });
  else wake.readThrough = readThrough;
}

function problemWith(
  found: FoundObject | undefined,
  finish: Extract<Finish, { by: 'answer' }>,
): string | undefined {
  if (!found) return NO_OBJECT;
  return finish.ownLines && found.isInSentence ? IN_SENTENCE : finish.check?.(found.value);
}

/** What a reply with no tool call comes to: the run's end, or what to tell the model. */
function judge(run: ActiveRun, { text, cutOff }: ReplyEntry): Ending | string {
  const { finish } = run.spec;
  if (finish.by === 'text') return cutOff ? CUT_OFF : { status: 'completed', result: { text } };
  if (finish.by === 'result') return cutOff ? CUT_OFF : CARRY_ON.result;

  const found = finish.by === 'answer' ? locateJsonObject(text) : undefined;
  const problem = finish.by === 'tool' ? NO_CALL : problemWith(found, finish);
  if (problem === undefined) return { status: 'completed', result: { answer: found?.value } };
  const { unusableReplies = finish.by === 'answer' ? UNUSABLE_ANSWERS : Infinity } = finish;
  if (run.wake.idleReplies >= unusableReplies) {
    const reason = `The model's answer could not be used: ${problem}`;
    return { status: 'failed', result: { reason, error: 'unusable_answer' } };
  }
  if (cutOff) return CUT_OFF;
  return finish.by === 'tool' ? CARRY_ON.tool : unusableAnswer(problem);
}
