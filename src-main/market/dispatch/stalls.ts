// An outage is retried for as long as it lasts, so time alone shows that the owner should know.
import { oneLine } from '../../../src-shared/format.ts';
import type { DealStanding, WantRound } from '../../../src-shared/market.ts';
import type { NewNotice } from '../../../src-shared/notice.ts';
import type { State } from '../../runtime/storage.ts';
import type { SourceContext, Stall } from '../work.ts';

const STALLS_KEY = 'market.stalls';
export const PATIENCE_MINUTES = 15;

export const STALL_PREFIX = 'stalled:';

interface TimedStall {
  want: string;
  message: string;
  since: number;
}

const readStalls = (state: State): TimedStall[] => state.get<TimedStall[]>(STALLS_KEY) ?? [];

/** Stores what is stalled now, with its start, so that neither a restart nor `--once` resets it. */
export function noteStalls(state: State, stalls: readonly Stall[], now: number): void {
  const before = readStalls(state);
  const timed = new Map<string, TimedStall>();
  for (const { want, message } of stalls) {
    if (want === undefined) continue;
    const since = Math.min(now, before.find((stall) => stall.want === want)?.since ?? now);
    timed.set(want, { want, message, since });
  }
  state.set(STALLS_KEY, timed.size > 0 ? [...timed.values()] : undefined);
}

/** A sentence for each want that has been stalled too long for a passing outage. */
export function longStalls(state: State, now: number): Map<string, string> {
  return new Map(
    readStalls(state)
      .filter(({ since }) => now - since >= PATIENCE_MINUTES * 60_000)
      .map(({ want, message }) => [
        want,
        `${message} The agent has been held up for over ${PATIENCE_MINUTES} minutes, and keeps trying.`,
      ]),
  );
}

/**
 * True for a deal that is over and stalled. Its end alone is too soon to give up: a resend may yet
 * learn that a hand-in landed, and a person may be owed a last reply.
 */
export function isPastSaving(
  subject: Partial<WantRound>,
  { store, deals, clock }: Pick<SourceContext, 'store' | 'deals' | 'clock'>,
): boolean {
  return deals.isOver(subject) && longStalls(store.state, clock.now()).has(subject.want ?? '');
}

export function stallNotice({ want, round, title }: DealStanding, body: string): NewNotice {
  return {
    key: `${want}:${round}`,
    kind: 'bench',
    title: `Work on "${oneLine(title, 60)}" is held up`,
    body,
    needsOwner: false,
    want,
    round,
  };
}
