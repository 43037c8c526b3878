import type { Clock } from './clock.ts';

// Left to itself, every abort makes an error with a stack trace.
const RUNG = new Error('The bell rang.');

/** Lets a loop sleep until something happens. A ring while nobody waits ends the next wait at once. */
export class Wakeup {
  #rung = new AbortController();

  readonly ring = (): void => this.#rung.abort(RUNG);

  /** Returns when the bell rings, the time is up or the signal aborts. It never throws. */
  async wait(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    signal.addEventListener('abort', this.ring);
    await clock.sleep(ms, this.#rung.signal).catch(() => undefined);
    signal.removeEventListener('abort', this.ring);
    if (this.#rung.signal.aborted) this.#rung = new AbortController();
  }
}
