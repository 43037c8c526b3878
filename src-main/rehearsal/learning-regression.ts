// Replays the eval set with a stand-in on a Practice Bench of its own, so nothing live is touched.
import type { JournalEvent } from '../../src-shared/events/index.ts';
import { messageOf } from '../../src-shared/failure.ts';
import { oneLine, plural } from '../../src-shared/format.ts';
import type { EvalCase, RegressionReport, ReplayedCase } from '../../src-shared/learning.ts';
import { addSpend, NO_SPEND, type SpendTotal } from '../../src-shared/model.ts';
import {
  compareCase,
  ledgerOf,
  readSignals,
  requireLearning,
  type Signals,
  spendOf,
  whyNotReplayable,
} from '../learning/index.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { requireRehearsable } from './stand-in.ts';
import { runTrial } from './trial.ts';

const USUAL_CASES = { win: 2, failure: 3 };
/** A deal has one of each of these, so a replay that needs no more stops there. */
const DONE_ONCE = ['bid', 'plan'];

export interface RegressionOptions {
  /** Every case, in place of the newest two wins and three failures. */
  all?: boolean;
  signal?: AbortSignal;
  onProgress?(label: string): void;
}

interface Replay {
  tasks: Signals[];
  spend: SpendTotal;
  problem?: string;
  /** Set when a cap, a key or a sign-in rules out further replays too. */
  stopped?: string;
}

async function replay(
  agent: AgentCore,
  cases: EvalCase[],
  input: EvalCase['replay_input'],
  signal?: AbortSignal,
): Promise<Replay> {
  const events: JournalEvent[] = [];
  const tasks: Signals[] = [];
  const enough = new AbortController();
  const isCovered = ({ work_kind }: EvalCase): boolean =>
    DONE_ONCE.includes(work_kind) && tasks.some(({ kind }) => kind === work_kind);
  const onEvent = (event: JournalEvent): void => {
    events.push(event);
    if (event.kind !== 'dispatch.settled') return;
    const task = readSignals(
      events.filter(({ dispatch }) => dispatch === event.dispatch),
      event,
    );
    if (task) tasks.push(task);
    if (cases.every(isCovered)) enough.abort();
  };
  const want = {
    text: input.want,
    budgetCents: input.budget_cents ?? undefined,
    timelineDays: input.timeline_days ?? undefined,
  };
  try {
    const stop = AbortSignal.any([enough.signal, ...(signal ? [signal] : [])]);
    const { stopped, spend } = await runTrial(agent, want, { signal: stop, onEvent });
    return { tasks, spend, stopped: enough.signal.aborted ? undefined : stopped };
  } catch (error) {
    return {
      tasks,
      spend: spendOf(events),
      problem: enough.signal.aborted ? undefined : messageOf(error),
    };
  }
}

function chosenCases(cases: EvalCase[], all: boolean | undefined): EvalCase[] {
  return (['win', 'failure'] as const).flatMap((kind) => {
    const ofKind = cases.filter((each) => each.kind === kind);
    return all
      ? ofKind
      : ofKind.filter((each) => !whyNotReplayable(each)).slice(0, USUAL_CASES[kind]);
  });
}

/** Replays wins, then failures, under the rules as they are. It changes none of them. */
export async function runRegression(
  agent: AgentCore,
  { all, signal, onProgress }: RegressionOptions = {},
): Promise<RegressionReport> {
  requireLearning(agent);
  requireRehearsable(agent);
  const ledger = ledgerOf(agent);
  const results: ReplayedCase[] = [];
  let spend = NO_SPEND;
  let stopped: string | undefined;
  for (const ofDeal of Map.groupBy(
    chosenCases(ledger.cases(), all),
    ({ session }) => session,
  ).values()) {
    const cases = ofDeal.filter((each) => !whyNotReplayable(each));
    const input = cases[0]?.replay_input;
    let replayed: Replay = { tasks: [], spend: NO_SPEND };
    if (input && !stopped) {
      onProgress?.(`Replaying “${oneLine(input.want, 80)}”`);
      replayed = await replay(agent, cases, input, signal);
      stopped = replayed.stopped;
      spend = addSpend(spend, replayed.spend);
      ledger.addCost('regression', replayed.spend);
      signal?.throwIfAborted();
    }
    for (const each of ofDeal) {
      const scores = replayed.tasks
        .filter(({ kind }) => kind === each.work_kind)
        .map((task) => task.scores);
      results.push(
        compareCase(each, whyNotReplayable(each) ?? stopped ?? replayed.problem ?? scores),
      );
    }
  }
  const count = (wanted: ReplayedCase['result']): number =>
    results.filter(({ result }) => result === wanted).length;
  const summary = `Replayed ${plural(results.length, 'case')}: ${count('regressed')} worse, ${count('improved')} better, ${count('skipped')} skipped`;
  if (results.length > 0)
    ledger.record('regression', summary, {
      cases: results.map(({ id, result, deltas }) => ({ id, result, deltas })),
    });
  return { clean: count('regressed') === 0, cases: results, spend };
}
