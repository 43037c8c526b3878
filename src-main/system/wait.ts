/** A wait by the wall clock. It remembers its start, so that a clock set back cannot stretch it. */
export interface Wait {
  from: number;
  until: number;
}

const CLOCK_SLACK_MS = 5000;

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
