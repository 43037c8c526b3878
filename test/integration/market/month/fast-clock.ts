import { setImmediate as nextTurn } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { systemClock } from '../../../../src-main/system/clock.ts';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A pause this short only lets other work go first. */
const YIELD_MS = 100;

/** True time, which the bench keeps, and the agent's clock, which is `error` ahead of it. */
export function fastClock(onSleep: () => void) {
  const sleepers = new Set<{ at: number; wake(): void }>();
  const { sleep: realSleep } = systemClock;
  const clock = {
    trueTime: new Date(2026, 5, 1, 9).getTime(),
    error: 0,
    now: () => clock.trueTime + clock.error,
    sleepers: () => sleepers.size,

    async sleep(ms: number, signal?: AbortSignal) {
      signal?.throwIfAborted();
      await new Promise<void>((resolve) => {
        const wake = () => {
          sleepers.delete(sleeper);
          signal?.removeEventListener('abort', wake);
          resolve();
        };
        // As with real timers, setting the clock does not move it.
        const sleeper = { at: clock.trueTime + ms, wake };
        signal?.addEventListener('abort', wake);
        sleepers.add(sleeper);
        onSleep();
      });
      signal?.throwIfAborted();
    },

    pass(ms: number) {
      clock.trueTime += ms;
      for (const { at, wake } of [...sleepers]) if (at <= clock.trueTime) wake();
    },
  };
  systemClock.sleep = (ms, signal) => (ms <= YIELD_MS ? nextTurn() : realSleep(ms, signal));
  onTestFinished(() => void (systemClock.sleep = realSleep));
  return clock;
}
