import { suspends } from '../../../src-shared/failure.ts';
import { asSentence } from '../../../src-shared/format.ts';
import type { Write, WriteReply } from '../../bench/outbox.ts';
import { DealBook } from '../deals/deal-book.ts';
import { wonDeals } from '../market-state.ts';
import type { DispatchDeps } from './open-dispatch.ts';
import type { Work, WorkSource } from '../work.ts';

/** An obligation's notice goes when its work leaves the list; a bid is on no list. */
export const PARKED_PREFIX = 'parked:';
const PARKED_BID_PREFIX = 'parked-bid:';

export function parkedNoticeKeys(workKey: string): [obligation: string, bid: string] {
  return [PARKED_PREFIX + workKey, PARKED_BID_PREFIX + workKey];
}

/** Records that work is parked and tells the owner, then the bench. Asking again repeats nothing. */
export async function park(
  listed: Work,
  reason: string,
  source: WorkSource,
  { store, guard, outbox }: DispatchDeps,
  signal: AbortSignal,
): Promise<void> {
  const work = { ...listed, state: guard.parkedState(listed) };
  const { key, state, want, round, summary, lane, isBid } = work;
  if (!guard.tries(work)?.parkedAt)
    store.database.transaction(() => {
      guard.markParked(work, reason);
      const payload = { work_key: key, summary, reason };
      store.journal.append({ want, round, kind: 'work.parked', payload });
    });
  const noticeKey = parkedNoticeKeys(key)[isBid ? 1 : 0];
  // A deal that is won gets its notice from the rule for stuck deals.
  if (wonDeals(new DealBook(store)).some((deal) => deal.want === want))
    store.inbox.clear(noticeKey);
  else
    store.inbox.raise({
      key: noticeKey,
      kind: 'parked',
      title: `Parked: ${summary}`,
      body: `${asSentence(reason)} No model is called for it until something changes or you reset it.`,
      needsOwner: !isBid,
      want,
      round,
      data: { workKey: key },
    });

  const tries = guard.tries(work);
  if (!tries || tries.told) return;
  const write = (label: string, what: Write): Promise<WriteReply> => {
    const origin = `parked:${key}:${state}:${tries.parkedAt}:${label}`;
    return outbox.send({ ...what, origin, lane, subject: { want, round } }, signal);
  };
  try {
    await source.parked?.(work, reason, write);
  } catch (error) {
    signal.throwIfAborted();
    // The next poll lists the work again, and the bench is told then.
    if (suspends(error)) return;
  }
  guard.markTold(work);
}
