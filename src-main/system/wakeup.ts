import { type Clock, systemClock } from './clock.ts';
import { remainingMs, waitFor } from './wait.ts';

// One reason for all aborts, since each would otherwise build an error with a stack trace.
const WOKEN = new DOMException('This operation was aborted', 'AbortError');

// Timers stand still while the machine sleeps, so a long sleep checks the wall clock this often.
const LONGEST_TIMER_MS = 15_000;

/**
 * Lets one loop sleep until something happens. A loop whose work may be cut short uses `nextTurn`
 * and `sleep`; any other uses `wait`. Neither way loses a `wake` that comes during the work.
 */
export class Wakeup {
  readonly #clock: Clock;
  #turn = new AbortController();

  constructor(clock: Clock = systemClock) {
    this.#clock = clock;
  }

  readonly wake = (): void => this.#turn.abort(WOKEN);

  /** Returns when woken, when the time is up or when `stop` aborts. It never throws. */
  async wait(ms: number, stop: AbortSignal): Promise<void> {
    if (stop.aborted) return;
    stop.addEventListener('abort', this.wake);
    await this.#clock.sleep(ms, this.#turn.signal).catch(() => undefined);
    stop.removeEventListener('abort', this.wake);
    if (this.#turn.signal.aborted) this.#turn = new AbortController();
  }

  /** Starts a turn of the loop. The signal aborts at the next `wake`, or when `stop` does. */
  nextTurn(stop: AbortSignal): AbortSignal {
    this.#turn = new AbortController();
    // Not `AbortSignal.any`: Node's clean-up of many signals made from one takes quadratic time.
    if (stop.aborted) this.wake();
    else stop.addEventListener('abort', this.wake);
    return this.#turn.signal;
  }

  /** Sleeps by the wall clock. Returns early, without an error, when the turn is cut short. */
  async sleep(ms: number, turn: AbortSignal): Promise<void> {
    const wait = waitFor(ms, this.#clock.now());
    for (let left = ms; left > 0 && !turn.aborted; left = remainingMs(wait, this.#clock.now()))
      await this.#clock.sleep(Math.min(left, LONGEST_TIMER_MS), turn).catch(() => undefined);
  }
}
