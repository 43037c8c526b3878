import type { Clock } from '../runtime/clock.ts';
import type { State } from '../runtime/storage.ts';
import type { LoopGuard } from './loop-guard.ts';
import { remainingMs, waitFor } from './timing.ts';
import type { Work, WorkSource } from './work.ts';

const LAST_SCAN_KEY = 'market.last_scan_at';

/** Keeps scans an interval apart, across restarts, but for a want that invites a proposal. */
export class Scanner {
  readonly #state: State;
  readonly #clock: Clock;
  readonly #guard: LoopGuard;
  readonly #intervalMs: number;
  #invited: readonly string[] = [];
  /** Invitations that a scan has already made nothing of; they bring no other scan forward. */
  #fruitless = new Set<string>();

  constructor(state: State, clock: Clock, guard: LoopGuard, intervalMs: number) {
    this.#state = state;
    this.#clock = clock;
    this.#guard = guard;
    this.#intervalMs = intervalMs;
  }

  noteInvitations(invited: readonly string[]): void {
    this.#invited = invited;
    this.#fruitless = new Set(invited.filter((want) => this.#fruitless.has(want)));
  }

  msUntilDue(): number {
    if (this.#invited.some((want) => !this.#fruitless.has(want))) return 0;
    const last = this.#state.get<number>(LAST_SCAN_KEY);
    return last === undefined ? 0 : remainingMs(waitFor(this.#intervalMs, last), this.#clock.now());
  }

  /** An invitation that got its bid is spent; one whose bid failed is left to the loop guard. */
  noteBidMade(want: string | undefined): void {
    if (want) this.#fruitless.add(want);
  }

  async scan(source: WorkSource, signal: AbortSignal): Promise<Work | undefined> {
    const invited = this.#invited;
    const isParked = (work: Pick<Work, 'key' | 'state'>): boolean =>
      this.#guard.whyParked(work) !== undefined;
    const work = await source.scan?.({ invited, isParked, signal });
    if (work?.want && invited.includes(work.want) && !this.#fruitless.has(work.want)) {
      this.#state.set(LAST_SCAN_KEY, this.#clock.now());
    } else {
      this.skip();
    }
    return work && { ...work, isBid: true };
  }

  /** Counts as a scan that found nothing. */
  skip(): void {
    this.#fruitless = new Set(this.#invited);
    this.#state.set(LAST_SCAN_KEY, this.#clock.now());
  }
}
