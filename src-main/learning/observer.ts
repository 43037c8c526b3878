// Follows the journal from a stored cursor, and scores each piece of work once it is over.
import type { EventKind, JournalEvent } from '../../src-shared/events/index.ts';
import type { Fault, ScoredTask } from '../../src-shared/learning.ts';
import { messageOf, suspends } from '../../src-shared/failure.ts';
import { spendOf } from './cost.ts';
import { captureWins } from './eval-set.ts';
import type { Ledger } from './ledger.ts';
import { report } from './notices.ts';
import { RULES_LINE } from './prompts/task.ts';
import { type Closing, fault, readSignals, withLateFault } from './signals.ts';
import { isHarnessTool } from './task-tools.ts';

const CURSOR_KEY = 'learning.cursor';
/** How far back the first look goes, so that the first rule has a baseline. */
const FIRST_LOOK_BACK = 10_000;
const BATCH = 300;
/** Endings that were somebody's choice, or that give no cause. */
const BLAMELESS_ENDINGS = /lapse|cancel|withdr|walk|^ended$/;

const WATCHED = [
  'dispatch.settled',
  'run.finished',
  'work.parked',
  'deal.sent_back',
  'deal.step_approved',
  'deal.ended',
] as const satisfies EventKind[];

type Watched = JournalEvent<(typeof WATCHED)[number]>;

function dealOf({ want, round }: JournalEvent): string | undefined {
  return want === null ? undefined : `${want}:${round ?? ''}`;
}

/** The events of these runs, with what the bench answered to their dispatch, in order. */
export function eventsOfTask(
  { store: { journal } }: Ledger,
  runs: readonly string[],
  through: number,
): JournalEvent[] {
  const own = runs.flatMap((run) => journal.read({ run })).filter(({ seq }) => seq <= through);
  const [first] = own.sort((a, b) => a.seq - b.seq);
  if (!first?.dispatch) return own;
  const answers = journal
    .read({
      want: first.want ?? undefined,
      after: first.seq,
      before: through,
      kinds: ['bench.refusal', 'deal.handed_in'],
    })
    .filter(({ run }) => run === null || !runs.includes(run))
    .filter(
      ({ dispatch, kind }) =>
        dispatch === first.dispatch ||
        (dispatch === null && kind === 'deal.handed_in' && first.want !== null),
    );
  return [...own, ...answers].sort((a, b) => a.seq - b.seq);
}

function runsClosedBy({ store }: Ledger, { kind, run, dispatch, parent_run }: Closing): string[] {
  if (kind === 'run.finished') return run && !dispatch && !parent_run ? [run] : [];
  return dispatch ? store.runs.list({ dispatch }).map(({ id }) => id) : [];
}

function isLookup(event: JournalEvent): boolean {
  if (event.kind !== 'model.response') return false;
  const calls = event.payload.tool_calls;
  return calls.length > 0 && calls.every(({ name }) => isHarnessTool(name));
}

function score(ledger: Ledger, closing: Closing): void {
  const events = eventsOfTask(ledger, runsClosedBy(ledger, closing), closing.seq);
  const signals = readSignals(events, closing);
  if (!signals) return;
  const request = events.find((event) => event.kind === 'model.request');
  const task: ScoredTask = {
    ...signals,
    seq: closing.seq,
    time: closing.time,
    session: dealOf(closing) ?? closing.dispatch ?? closing.run ?? '',
    work_key: closing.kind === 'dispatch.settled' ? closing.payload.work_key : null,
    want: closing.want,
    round: closing.round,
    had_rule_tools:
      !!request && !!ledger.store.journal.part(request.payload.system)?.includes(RULES_LINE),
    awaits_verdict: events.some(({ kind }) => kind === 'deal.handed_in'),
  };
  const [last] = ledger.tasksOfSession(task.session);
  ledger.saveTask(task);
  ledger.addCost('lookup', spendOf(events.filter(isLookup)));
  report(ledger, task, last);
}

function blame(ledger: Ledger, task: ScoredTask | undefined, late: Fault, time: string): void {
  if (!task || task.faults.some(({ cause }) => cause === late.cause)) return;
  const blamed = withLateFault(task, late);
  ledger.saveTask(blamed);
  report(ledger, { ...blamed, time }, task);
}

/** That try may have no score, as when the rail failed, and an earlier one is not to blame for it. */
function lastTryBefore(
  { store: { journal } }: Ledger,
  { want, seq, payload }: JournalEvent<'work.parked'>,
): number | undefined {
  const newest = { want: want ?? undefined, before: seq, newestFirst: true, limit: BATCH };
  return journal
    .read({ ...newest, kinds: ['dispatch.settled'] })
    .find((settled) => settled.payload.work_key === payload.work_key)?.seq;
}

/** A verdict on work that was scored earlier. */
function amend(ledger: Ledger, event: Exclude<Watched, Closing>): void {
  const deal = dealOf(event);
  const tasks = deal ? ledger.tasksOfSession(deal) : ledger.recentTasks(BATCH);
  if (event.kind === 'work.parked') {
    const lastTry = lastTryBefore(ledger, event);
    const task = tasks.find(({ seq }) => seq === lastTry);
    return blame(ledger, task, fault('parked', event.payload.reason), event.time);
  }
  if (!deal) return;
  const waiting = tasks.filter((task) => task.awaits_verdict);
  for (const task of waiting) ledger.saveTask({ ...task, awaits_verdict: false });
  if (event.kind === 'deal.sent_back')
    blame(ledger, waiting[0], fault('sent_back', event.payload.reason), event.time);
  if (event.kind !== 'deal.ended') return;
  const { resolution } = event.payload;
  if (resolution === 'delivered') captureWins(ledger, tasks);
  else if (!BLAMELESS_ENDINGS.test(resolution))
    blame(ledger, waiting[0] ?? tasks[0], fault('deal_failed', resolution), event.time);
}

function take(ledger: Ledger, event: Watched): void {
  if (event.marks.includes('imported')) return;
  try {
    if (event.kind === 'dispatch.settled' || event.kind === 'run.finished') score(ledger, event);
    else amend(ledger, event);
  } catch (error) {
    if (suspends(error)) throw error;
    // One odd event must not hold up all that comes after it.
    ledger.record('skip', `Could not score event ${event.seq}: ${messageOf(error)}`);
  }
}

/** Takes in one short stretch of the journal. Any process may; each event is taken once. */
export function observe(ledger: Ledger): { took: boolean; more: boolean } {
  const { database, journal, state } = ledger.store;
  const head = journal.head().seq;
  const stored = state.get<number>(CURSOR_KEY);
  const after = stored ?? Math.max(0, head - FIRST_LOOK_BACK);
  const through = Math.min(head, after + BATCH);
  const events = journal.read({ after, before: through + 1, kinds: WATCHED });
  const more = through < head;
  if (events.length > 0 || more)
    database.transaction(() => {
      if (state.get<number>(CURSOR_KEY) !== stored) return;
      for (const event of events) take(ledger, event);
      state.set(CURSOR_KEY, through);
    });
  return { took: events.length > 0, more };
}
