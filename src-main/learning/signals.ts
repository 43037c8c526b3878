// Scores one task from its own events. No model judges anything here.
import type { JournalEvent } from '../../src-shared/events/index.ts';
import type { Alert, Fault, ScoredTask, Scores } from '../../src-shared/learning.ts';
import type { RunPurpose } from '../../src-shared/run.ts';
import { cleanText } from './clean.ts';
import { gateFirings } from './gate.ts';
import { isHarnessTool, rulesShownBy } from './task-tools.ts';

const OUTCOME_FLOOR = 0.9;
const CALL_FLOOR = 0.5;
/** Progress is useful calls over all calls plus this many, so that one early slip is no trend. */
const PROGRESS_DAMPING = 3;
const MOST_FAULTS = 10;
const LONGEST_MESSAGE = 500;
/** Endings that say nothing about how the agent works. */
const NOT_ITS_DOING = /^(Model invocation failed|Cancelled by the owner)/;

export type Signals = Pick<
  ScoredTask,
  'kind' | 'title' | 'runs' | 'scores' | 'alerts' | 'faults' | 'rules_read'
>;

export type Closing = JournalEvent<'dispatch.settled' | 'run.finished'>;

type Call = 'useful' | 'repeated' | 'failed' | 'invalid';

export function isTask(purpose: RunPurpose): boolean {
  return purpose !== 'canary' && purpose !== 'repair';
}

export function fault(cause: string, message: string): Fault {
  return { cause, message: cleanText(message, LONGEST_MESSAGE) };
}

/** A call that the owner or a control stopped is left out: no rule should work around that. */
function callsOf(events: readonly JournalEvent[]): Call[] {
  const asked = new Map<string, unknown>();
  const seen = new Set<string>();
  const calls: Call[] = [];
  for (const event of events) {
    if (event.kind === 'tool.called') asked.set(event.payload.call_id, event.payload.arguments);
    if (event.kind === 'control.decision' && event.payload.action === 'block')
      asked.delete(event.payload.call_id ?? '');
    if (event.kind !== 'tool.result') continue;
    const { call_id, name, output, is_error } = event.payload;
    if (isHarnessTool(name) || !asked.has(call_id)) continue;
    const identity = JSON.stringify([event.run, name, asked.get(call_id), output]);
    const isInvalid =
      typeof output.error === 'string' && output.error.startsWith('Invalid arguments');
    const ifError = isInvalid ? 'invalid' : 'failed';
    const otherwise = seen.has(identity) ? 'repeated' : 'useful';
    calls.push(is_error ? ifError : otherwise);
    seen.add(identity);
  }
  return calls;
}

function progressOf(calls: readonly Call[]): number[] {
  let useful = 0;
  return calls.map((verdict, index) => {
    useful += Number(verdict === 'useful');
    return useful / (index + 1 + PROGRESS_DAMPING);
  });
}

function failureOf(closing: Closing): Fault | undefined {
  if (closing.kind === 'dispatch.settled') {
    const { outcome, summary } = closing.payload;
    return outcome === 'failed' || outcome === 'parked' ? fault(outcome, summary) : undefined;
  }
  const { status, result } = closing.payload;
  const reason = typeof result.reason === 'string' ? result.reason : 'The run failed.';
  return status === 'completed' ? undefined : fault('failed', reason);
}

/** An item's title opens with fixed words for its kind, such as "Write a proposal". */
function kindOf({ purpose, title }: { purpose: RunPurpose; title: string }): string {
  return purpose === 'item' ? `item:${cleanText(title.split(':')[0] ?? '', 60)}` : purpose;
}

function outcomeAlerts(value: number): Alert[] {
  return value < OUTCOME_FLOOR
    ? [{ condition: 'breach', metric: 'outcome_correct', value, threshold: OUTCOME_FLOOR }]
    : [];
}

/** The shares of good calls alert only once the gate has fired. */
function trendAlerts(progress: number[], scores: Scores): Alert[] {
  const firings = new Map(gateFirings(progress).map((firing) => [firing.condition, firing]));
  const alerts = [...firings.values()].map((firing): Alert => ({
    ...firing,
    metric: 'task_completion',
  }));
  if (alerts.length === 0) return alerts;
  for (const metric of ['tool_correctness', 'argument_correctness'] as const) {
    const value = scores[metric] ?? 1;
    if (value < CALL_FLOOR)
      alerts.push({ condition: 'breach', metric, value, threshold: CALL_FLOOR });
  }
  return alerts;
}

/** `events` are the task's own, in order. Undefined for work that says nothing about the model. */
export function readSignals(
  events: readonly JournalEvent[],
  closing: Closing,
): Signals | undefined {
  const started = events.filter((event) => event.kind === 'run.started');
  const first = started[0]?.payload;
  if (!first || !isTask(first.purpose)) return undefined;
  const wasCutShort = events.some(
    (event) =>
      event.kind === 'run.finished' && NOT_ITS_DOING.test(String(event.payload.result.reason)),
  );
  if (wasCutShort) return undefined;

  const refusals = events.filter((event) => event.kind === 'bench.refusal');
  const failure = failureOf(closing);
  const calls = callsOf(events);
  const progress = progressOf(calls);
  const count = (verdict: Call): number => calls.filter((call) => call === verdict).length;
  const faulty = count('invalid') + refusals.length;
  const outcome = failure ? 0 : 1 / (1 + refusals.length);
  const scores: Scores = { outcome_correct: outcome };
  if (calls.length > 0) {
    scores.task_completion = progress.at(-1);
    scores.tool_correctness = count('useful') / calls.length;
    scores.argument_correctness = Math.max(0, 1 - faulty / calls.length);
  }

  // A rule that was looked up only after the refusal could not have prevented it.
  const firstRefusal = refusals[0]?.seq ?? Infinity;
  const read = events.flatMap((event) =>
    event.kind === 'tool.result' && event.seq < firstRefusal
      ? rulesShownBy(event.payload.name, event.payload.output)
      : [],
  );
  const faults = refusals
    .slice(0, MOST_FAULTS)
    .map(({ payload }) =>
      fault(`refusal:${payload.code.replace(/[^\w.-]/g, '').slice(0, 40)}`, payload.message),
    );
  return {
    kind: kindOf(first),
    title: first.title,
    runs: started.flatMap(({ run }) => run ?? []),
    scores,
    alerts: [...outcomeAlerts(outcome), ...trendAlerts(progress, scores)],
    faults: failure ? [...faults, failure] : faults,
    rules_read: [...new Set(read)],
  };
}

/** The task after a verdict that came later: a send-back, a failed deal, parking. */
export function withLateFault(task: ScoredTask, late: Fault): ScoredTask {
  return {
    ...task,
    scores: { ...task.scores, outcome_correct: 0 },
    alerts: [
      ...outcomeAlerts(0),
      ...task.alerts.filter(({ metric }) => metric !== 'outcome_correct'),
    ],
    faults: [...task.faults, late],
    awaits_verdict: false,
  };
}

export function signaturesOf({ alerts, faults }: Pick<ScoredTask, 'alerts' | 'faults'>): string[] {
  const conditions = alerts.map(({ condition, metric }) => `${condition}:${metric}`);
  return [...new Set([...conditions, ...faults.map(({ cause }) => cause)])];
}
