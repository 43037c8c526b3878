import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '../../src-main/system/clock.ts';

/** A clock that moves only when the test moves it. */
export function scriptedClock(start = new Date(2026, 5, 15, 12).getTime()) {
  let now = start;
  const sleepers = new Set<{ at: number; wake: () => void }>();
  const wakeDue = async () => {
    for (const sleeper of [...sleepers]) if (sleeper.at <= now) sleeper.wake();
    await nextTurn();
  };
  const clock: Clock = {
    now: () => now,
    sleep: (ms, signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const end = (settle: () => void) => () => {
          sleepers.delete(sleeper);
          signal?.removeEventListener('abort', abort);
          settle();
        };
        const abort = end(() => reject(signal?.reason));
        const sleeper = { at: now + ms, wake: end(resolve) };
        signal?.addEventListener('abort', abort);
        sleepers.add(sleeper);
      }),
  };
  return {
    ...clock,
    /** How many are asleep; given `ms`, only those that wake exactly that long from now. */
    sleepers: (ms?: number) =>
      [...sleepers].filter(({ at }) => ms === undefined || at === now + ms).length,
    /** Lets time pass, waking each sleeper at its own moment. */
    async advance(ms: number) {
      const until = now + ms;
      await nextTurn();
      while (now < until) {
        now = Math.max(now, Math.min(until, ...[...sleepers].map(({ at }) => at)));
        await wakeDue();
      }
    },
    /** Moves in one step, as when the machine wakes from sleep or its clock is set. */
    async jump(ms: number) {
      await nextTurn();
      now += ms;
      await wakeDue();
    },
  };
}
