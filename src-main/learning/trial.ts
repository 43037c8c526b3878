// The forward trial: the only code that promotes or retires a rule.
import { oneLine } from '../../src-shared/format.ts';
import {
  type Metric,
  type Rule,
  type RuleView,
  type ScoredTask,
  type Tally,
  workName,
} from '../../src-shared/learning.ts';
import type { Ledger } from './ledger.ts';

const MARGIN = 0.05;
const BASELINE_WINDOW = 200;
const TRIAL_RUNS = { fewest: 5, most: 20 };
const RETEST_RUNS = 10;
/** Harm to other work is looked for again and again, so it takes more than a margin to show. */
const HARM = { window: 50, runs: 5, failed: 3, rise: 0.3 };
/** The bench takes a hand-in as approved after this long. */
const VERDICT_WAIT_MS = 14 * 86_400_000;

export function rateOf({ runs, failed }: Tally): number {
  return runs === 0 ? 0 : failed / runs;
}

function tally(tasks: readonly ScoredTask[], metric: Metric | null): Tally {
  const failed = tasks.filter(({ alerts }) =>
    alerts.some((alert) => metric === null || alert.metric === metric),
  );
  return { runs: tasks.length, failed: failed.length };
}

/** Over all comparable work, whether or not it alerted. */
export function baselineOf(
  ledger: Ledger,
  kind: string,
  metric: Metric | null,
  through: number,
): Tally {
  return tally(ledger.tasksOfKind(kind, through, BASELINE_WINDOW), metric);
}

/** A few clean runs say little about a rare mistake, so a trial is long enough to expect it twice. */
function runsNeeded({ status, baseline }: Rule): number {
  const fewest = status === 'active' ? RETEST_RUNS : TRIAL_RUNS.fewest;
  return Math.min(TRIAL_RUNS.most, Math.max(fewest, Math.ceil(2 / rateOf(baseline))));
}

/** Stops at the first that awaits a verdict: failures are known sooner, and would crowd the rest out. */
function trialRuns(ledger: Ledger, rule: Rule): ScoredTask[] {
  const readers = ledger.readersAfter(rule.id, rule.work_kind, rule.trial_after, runsNeeded(rule));
  const open = readers.findIndex(
    (task) => task.awaits_verdict && Date.parse(task.time) > ledger.clock.now() - VERDICT_WAIT_MS,
  );
  return open === -1 ? readers : readers.slice(0, open);
}

export function viewOf(ledger: Ledger, rule: Rule): RuleView {
  const trial =
    rule.status === 'retired'
      ? null
      : { ...tally(trialRuns(ledger, rule), rule.metric), needed: runsNeeded(rule) };
  return { ...rule, trial, times_read: ledger.timesRead(rule.id) };
}

function figures(kind: string, readers: Tally, before: Tally): string {
  return `${readers.failed} of ${readers.runs} ${workName(kind)} that read it went wrong, against ${before.failed} of ${before.runs} before.`;
}

/** Work of any kind that has gone clearly worse, in any way, where it read the rule. */
function harmOf(ledger: Ledger, rule: Rule): { reason: string; readers: Tally } | undefined {
  for (const [kind, tasks] of Map.groupBy(
    ledger.readers(rule.id, HARM.window),
    (task) => task.kind,
  )) {
    const readers = tally(tasks, null);
    if (readers.runs < HARM.runs || readers.failed < HARM.failed) continue;
    const before = baselineOf(ledger, kind, null, rule.created_seq);
    if (before.runs > 0 && rateOf(readers) >= rateOf(before) + HARM.rise)
      return { reason: `It did harm: ${figures(kind, readers, before)}`, readers };
  }
  return undefined;
}

function judge(ledger: Ledger, rule: Rule): Rule | undefined {
  const at = ledger.now();
  const harm = harmOf(ledger, rule);
  if (harm) return { ...rule, status: 'retired', verdict: { ...harm, at } };
  const runs = trialRuns(ledger, rule);
  const last = runs.at(-1);
  if (!last || runs.length < runsNeeded(rule)) return undefined;
  const readers = tally(runs, rule.metric);
  const gain = Number((rateOf(rule.baseline) - rateOf(readers)).toFixed(6));
  const helped = readers.failed === 0 || gain >= MARGIN;
  const evidence = figures(rule.work_kind, readers, rule.baseline);
  const reason = helped ? evidence : `It did not help: ${evidence}`;
  return {
    ...rule,
    status: helped ? 'active' : 'retired',
    trial_after: last.seq,
    verdict: { at, reason, readers },
  };
}

function announce(ledger: Ledger, before: Rule, { id, rule, status, verdict }: Rule): void {
  const [type, verb] =
    status === 'retired'
      ? (['rule_retire', 'Retired'] as const)
      : before.status === 'active'
        ? (['rule_retest', 'Re-tested and kept'] as const)
        : (['rule_promote', 'Promoted'] as const);
  ledger.record(type, `${verb} the rule “${oneLine(rule, 120)}” ${verdict?.reason}`, {
    rule_id: id,
    ...verdict?.readers,
  });
}

/** Gives every verdict that is due, and returns the rules that got one. It calls no model. */
export function validate(ledger: Ledger): Rule[] {
  return ledger.store.database.transaction(() =>
    ledger.liveRules().flatMap((rule) => {
      const judged = judge(ledger, rule);
      if (!judged) return [];
      ledger.saveRule(judged);
      announce(ledger, rule, judged);
      return judged;
    }),
  );
}
