import { WORKER_STATUS_KEY, type WorkerStatus } from '../../../src-shared/agent.ts';
import { plural } from '../../../src-shared/format.ts';
import { REVIEW_PENDING } from '../../../src-shared/review.ts';
import type { Dispatcher } from '../dispatch/dispatcher.ts';
import type { PollResult } from './poller.ts';
import { wonDeals } from '../market-state.ts';
import type { PollFailure } from './poll-failure.ts';
import type { SourceContext } from '../work.ts';

export interface Situation {
  paused: boolean;
  dispatcher: Dispatcher;
  pollResult: PollResult;
  pollFailure: PollFailure | undefined;
  notBidding: string | undefined;
  nextLookAt: number | null;
}

function waitingFor(
  { deals }: SourceContext,
  { dispatcher, pollResult, notBidding }: Situation,
): string {
  const waiting = dispatcher.open.find(({ stop }) => stop?.kind === 'waiting');
  const [parked] = pollResult.parked;
  const [open, promised] = [deals.open().length, wonDeals(deals).length];
  if (pollResult.awaitsPayout) return 'A paid plan is waiting for your payout account.';
  if (parked) return `Parked: ${parked.summary}.`;
  if (waiting) return `Waiting by its own choice: ${waiting.work.summary}.`;
  if (promised > 0) return `Waiting for others on ${plural(promised, 'deal')}.`;
  if (open > 0) return `Waiting to hear about ${plural(open, 'proposal')}.`;
  return notBidding ? 'Nothing is owed.' : 'Watching for wants.';
}

/** The one thing that the owner most needs to know about the worker now. */
function describe(context: SourceContext, situation: Situation): Omit<WorkerStatus, 'nextLookAt'> {
  const { paused, dispatcher, pollResult, pollFailure, notBidding } = situation;
  if (paused) return { phase: 'idle', sentence: 'Paused. No work starts until you resume it.' };
  const hold = dispatcher.hold() ?? (pollFailure?.notice && pollFailure.message);
  if (hold) return { phase: 'held', sentence: hold };
  const [first, ...others] = dispatcher.running;
  if (first) {
    const more = others.length > 0 ? `, and ${others.length} more` : '';
    return { phase: 'working', sentence: `Working: ${first.work.summary}${more}` };
  }
  const outage = pollFailure ?? pollResult.stalls?.[0];
  if (outage) return { phase: 'offline', sentence: outage.message };
  for (const { stop } of dispatcher.open) {
    if (stop?.kind === 'needs-owner') return { phase: 'held', sentence: stop.message };
    if (stop?.kind === 'outage')
      return { phase: stop.scope === 'agent' ? 'offline' : 'idle', sentence: stop.message };
  }
  return {
    phase: 'idle',
    sentence: [waitingFor(context, situation), notBidding].filter(Boolean).join(' '),
  };
}

/** Stores the worker's status, so that any process can show it. */
export function publishStatus(context: SourceContext, situation: Situation): void {
  const { store, clock } = context;
  // A review goes on when the owner decides, so its time is no countdown.
  const namedTimes = situation.dispatcher.open
    .filter(({ stop }) => stop?.kind !== 'needs-owner' || stop.code !== REVIEW_PENDING)
    .map(({ stop }) => (stop && stop.kind !== 'waiting' ? (stop.namedWait?.until ?? 0) : 0))
    .filter((at) => at > clock.now());
  const nextLookAt = namedTimes.length > 0 ? Math.min(...namedTimes) : situation.nextLookAt;
  const status: WorkerStatus = { ...describe(context, situation), nextLookAt };
  store.state.set(WORKER_STATUS_KEY, store.redactor.redact(status));
}
