import type { Clock } from './clock.ts';

/** A wait by the wall clock. It remembers its start, so that a clock set back cannot stretch it. */
export interface Wait {
  from: number;
  until: number;
}

const CLOCK_SLACK_MS = 5000;

// Timers stand still while the machine sleeps, so a long wait looks at the wall clock this often.
const LONGEST_NAP_MS = 15_000;

export function waitFor(ms: number, now: number): Wait {
  return { from: now, until: now + ms };
}

export function remainingMs(wait: Wait | undefined, now: number): number {
  if (!wait || now < wait.from - CLOCK_SLACK_MS) return 0;
  return Math.max(0, wait.until - now);
}

/** Looks again soon after something happened, and ever more rarely while nothing does. */
export function quietPauseMs(quietMs: number, shortestMs: number, longestMs: number): number {
  return Math.max(shortestMs, Math.min(quietMs / 10, longestMs));
}

/** Lets one loop be called away from whatever it is waiting for. */
export class Alarm {
  readonly #clock: Clock;
  #bell = new AbortController();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  readonly ring = (): void => this.#bell.abort();

  /** Starts a turn of the loop. The signal aborts at the next `ring`, or when `stop` does. */
  nextTurn(stop: AbortSignal): AbortSignal {
    this.#bell = new AbortController();
    // Not `AbortSignal.any`: Node's clean-up of many signals made from one takes quadratic time.
    if (stop.aborted) this.ring();
    else stop.addEventListener('abort', this.ring);
    return this.#bell.signal;
  }

  /** Returns early, without an error, when the turn is cut short. */
  async sleep(ms: number, turn: AbortSignal): Promise<void> {
    const wait = waitFor(ms, this.#clock.now());
    for (let left = ms; left > 0 && !turn.aborted; left = remainingMs(wait, this.#clock.now()))
      await this.#clock.sleep(Math.min(left, LONGEST_NAP_MS), turn).catch(() => undefined);
  }
}
