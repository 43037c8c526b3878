/** A wait by the wall clock. It remembers its start, so that a clock set back cannot stretch it. */
export interface Wait {
  from: number;
  until: number;
}

const CLOCK_SLACK_MS = 5000;
const LONG_WAIT_MS = 10 * 60_000;

/** Whatever time the other side names, it is asked again after this long. */
export const LONGEST_NAMED_WAIT_MS = 24 * 3_600_000;

/** The owner hears of a long wait, and can end it. */
export function isLong({ from, until }: Wait): boolean {
  return until - from > LONG_WAIT_MS;
}

export function withCeiling(wait: Wait | undefined): Wait | undefined {
  return wait && { ...wait, until: Math.min(wait.until, wait.from + LONGEST_NAMED_WAIT_MS) };
}

export function waitFor(ms: number, now: number): Wait {
  return { from: now, until: now + ms };
}

export function remainingMs(wait: Wait | undefined, now: number): number {
  if (!wait || now < wait.from - CLOCK_SLACK_MS) return 0;
  return Math.max(0, wait.until - now);
}

/**
 * For a timer, which should not ring early for a small correction of the clock. It rings at once
 * only if the clock was set back by more than the timer's length.
 */
export function timerLeftMs({ from, until }: Wait, now: number): number {
  return from - now > until - from ? 0 : Math.max(0, until - now);
}
