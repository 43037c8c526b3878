import { setTimeout as delay } from 'node:timers/promises';

export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
  /** Resolves after `ms`, or rejects with the signal's reason. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  async sleep(ms, signal) {
    try {
      await delay(Math.min(Math.max(ms, 0), LONGEST_TIMER_MS), undefined, { signal });
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    }
  },
};

export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace('Z', '+00:00');
}

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** In the machine's zone, as `2026-03-02 14:05`. */
export function localMinute(epochMs: number): string {
  const shifted = new Date(epochMs - new Date(epochMs).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace('T', ' ');
}

/** By offset, since asking takes half a millisecond and a laptop can change its zone. */
const zones = new Map<number, string>();

/** For a model, as `Monday 2026-03-02 14:05 Europe/Oslo (UTC+01:00)`. */
export function spokenTime(epochMs: number): string {
  const date = new Date(epochMs);
  const ahead = -date.getTimezoneOffset();
  const offset = new Date(Math.abs(ahead) * 60_000).toISOString().slice(11, 16);
  const zone = zones.get(ahead) ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  zones.set(ahead, zone);
  return `${WEEKDAYS[date.getDay()]} ${localMinute(epochMs)} ${zone} (UTC${ahead < 0 ? '-' : '+'}${offset})`;
}

/** The wait before try `failures + 1`: doubling up to `capMs`, jittered so that agents spread out. */
export function backOffMs(failures: number, baseMs = 1000, capMs = 60_000): number {
  return Math.min(capMs, baseMs * 2 ** Math.max(0, failures - 1)) * (0.5 + Math.random());
}

/** The owner's local day around a moment, as epoch milliseconds. */
export function localDay(epochMs: number): { start: number; end: number } {
  const day = new Date(epochMs);
  const midnight = (offset: number): number =>
    new Date(day.getFullYear(), day.getMonth(), day.getDate() + offset).getTime();
  return { start: midnight(0), end: midnight(1) };
}
