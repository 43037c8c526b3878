import { WORKER_STATUS_KEY, type WorkerStatus } from '../../../src-shared/agent.ts';
import { oneLine } from '../../../src-shared/format.ts';
import type { DealAtRisk } from '../../../src-shared/market.ts';
import type { NewNotice } from '../../../src-shared/notice.ts';
import type { Storage } from '../../runtime/storage.ts';
import type { DealBook } from './deal-book.ts';
import { longStalls } from '../dispatch/stalls.ts';

const HOUR_MS = 3_600_000;
const LAST_DAY_MS = 24 * HOUR_MS;

export const DEADLINE_PREFIX = 'deadline:';

/** Signed deals in their last day, and every signed deal on which the agent cannot work. */
export function dealsAtRisk(
  store: Storage,
  deals: DealBook,
  paused: boolean,
  now: number,
): DealAtRisk[] {
  const signed = deals.open().filter(({ stage }) => stage === 'signed');
  if (signed.length === 0) return [];
  const status = store.state.get<WorkerStatus>(WORKER_STATUS_KEY);
  const held = status?.phase === 'held' ? status.sentence : undefined;
  const obstacles = store.inbox
    .list()
    .filter(({ needsOwner, kind }) => needsOwner && kind !== 'deadline');
  const stalls = longStalls(store.state, now);
  return signed.flatMap(({ deadline, ...deal }) => {
    const obstacle = obstacles.find(({ want }) => want === deal.want);
    const heldBy = paused
      ? 'The agent is paused.'
      : (held ?? stalls.get(deal.want) ?? (obstacle ? `${obstacle.title}.` : null));
    const isAtRisk =
      deadline !== null && (heldBy !== null || Date.parse(deadline) - now < LAST_DAY_MS);
    return isAtRisk ? [{ ...deal, deadline, heldBy }] : [];
  });
}

function headline(name: string, leftMs: number): string {
  if (leftMs <= 0) return `"${name}" is past its deadline`;
  return leftMs < LAST_DAY_MS
    ? `Less than a day is left for "${name}"`
    : `The clock is running on "${name}"`;
}

/** Each level of urgency has a key of its own, so that dismissing one warning hides no later one. */
export function deadlineNotice(deal: DealAtRisk, now: number): NewNotice {
  const { want, round, title, deadline, heldBy } = deal;
  const isLastDay = Date.parse(deadline) - now < LAST_DAY_MS;
  return {
    key: [want, round, isLastDay ? 'last-day' : 'ahead', heldBy ? 'held' : 'working'].join(':'),
    kind: 'deadline',
    title: headline(oneLine(title, 60), Date.parse(deadline) - now),
    body: `${heldBy ? `${heldBy} Nothing is done for this deal meanwhile.` : 'The agent is still on it.'} A signed deal that runs out of time fails on the public record.`,
    needsOwner: heldBy !== null,
    deadline,
    want,
    round,
  };
}
