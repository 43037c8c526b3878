import type {
  EvalCase,
  Metric,
  ReplayedCase,
  ScoredTask,
  Scores,
} from '../../src-shared/learning.ts';
import { sha256 } from '../runtime/event-hash.ts';
import type { Ledger } from './ledger.ts';
import { signaturesOf } from './signals.ts';

const MOST_CASES = 200;
const MOST_WINS = 30;
const MARGIN = 0.05;
/** Progress rises with the number of calls, so a shorter replay would look worse by it. */
const COMPARED: Metric[] = ['outcome_correct', 'tool_correctness', 'argument_correctness'];
/** The scripted person approves everything, so a replay of these would always look mended. */
const PERSONS_VERDICTS = ['sent_back', 'deal_failed'];

/** Only work on a want can be replayed, so only that is kept. */
function capture(ledger: Ledger, task: ScoredTask, kind: EvalCase['kind']): void {
  if (task.want === null) return;
  const [read] = ledger.store.journal.read({
    want: task.want,
    kinds: ['deal.want_read'],
    limit: 1,
  });
  const signatures = signaturesOf(task);
  const id = `c-${sha256(JSON.stringify([task.session, task.kind, signatures, kind])).slice(0, 10)}`;
  const cases = ledger.cases();
  if (!read || cases.some((each) => each.id === id)) return;
  if (kind === 'win' && cases.filter((each) => each.kind === 'win').length >= MOST_WINS) return;
  const oldestFailure = cases.findLast((each) => each.kind === 'failure');
  if (cases.length >= MOST_CASES && oldestFailure) ledger.dropCase(oldestFailure.id);
  ledger.saveCase({
    id,
    created_at: ledger.now(),
    session: task.session,
    kind,
    work_kind: task.kind,
    signatures,
    baseline_scores: task.scores,
    replay_input: read.payload,
  });
  ledger.record('evalset_capture', `Kept “${task.title}” as a ${kind} to test rules against`, {
    case_id: id,
  });
}

export function captureFailure(ledger: Ledger, task: ScoredTask): void {
  capture(ledger, task, 'failure');
}

/** Of a delivered deal, each kind of work in which nothing went wrong. */
export function captureWins(ledger: Ledger, tasks: readonly ScoredTask[]): void {
  for (const alike of Map.groupBy(tasks, ({ kind }) => kind).values()) {
    const [latest] = alike;
    if (latest && alike.every(({ alerts }) => alerts.length === 0)) capture(ledger, latest, 'win');
  }
}

export function whyNotReplayable({ signatures }: EvalCase): string | undefined {
  return signatures.some((signature) => PERSONS_VERDICTS.includes(signature))
    ? 'It rests on a person’s verdict, which cannot be replayed.'
    : undefined;
}

/** Holds a case against the worst of the replay's tasks of its kind, or skips it for a reason. */
export function compareCase(each: EvalCase, replayed: readonly Scores[] | string): ReplayedCase {
  const { id, kind, work_kind, baseline_scores, replay_input } = each;
  const about = { id, kind, work_kind, want: replay_input.want };
  if (typeof replayed === 'string')
    return { ...about, result: 'skipped', deltas: {}, reason: replayed };
  const deltas: Scores = {};
  for (const metric of COMPARED) {
    const before = baseline_scores[metric];
    const after = replayed.flatMap((scores) => scores[metric] ?? []);
    if (before !== undefined && after.length > 0)
      deltas[metric] = Number((Math.min(...after) - before).toFixed(4));
  }
  const changes = Object.values(deltas);
  if (changes.length === 0) return compareCase(each, 'The replay did not reach this kind of work.');
  if (changes.some((delta) => delta <= -MARGIN)) return { ...about, result: 'regressed', deltas };
  return {
    ...about,
    result: changes.some((delta) => delta >= MARGIN) ? 'improved' : 'unchanged',
    deltas,
  };
}
