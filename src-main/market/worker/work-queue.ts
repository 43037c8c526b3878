import type { Clock } from '../../system/clock.ts';
import type { Capacity, Dispatcher, Pass } from '../dispatch/dispatcher.ts';
import type { Pace } from './pace.ts';
import { remainingMs, type Wait, waitFor } from '../../system/wait.ts';
import type { Work, WorkSource } from '../work.ts';

/** The work that the last poll listed and that has not been dispatched, in the order it will be. */
export class WorkQueue {
  readonly #clock: Clock;
  readonly #pace: Pace;
  #queue: Work[] = [];
  /** The wait before each failed state's next try, so that its three tries are not spent at once. */
  readonly #resting = new Map<string, Wait>();

  constructor(clock: Clock, pace: Pace) {
    this.#clock = clock;
    this.#pace = pace;
  }

  get queue(): readonly Work[] {
    return this.#queue;
  }

  replace(work: readonly Work[]): void {
    this.#queue = work.toSorted((a, b) => a.rank - b.rank);
    for (const [id, wait] of this.#resting)
      if (remainingMs(wait, this.#clock.now()) === 0) this.#resting.delete(id);
  }

  isResting(work: Work): boolean {
    return remainingMs(this.#resting.get(`${work.key}:${work.state}`), this.#clock.now()) > 0;
  }

  /** What was listed for a lane is out of date once the agent has acted there. */
  notePass(pass: Pass, source: WorkSource | undefined): void {
    const { key, state, lane } = pass.row.work;
    const isStale = (work: Work): boolean =>
      source?.keepsQueue ? work.key === key : work.lane === lane;
    this.#queue = this.#queue.filter((work) => !isStale(work));
    if (!('settlement' in pass)) return;
    const { afterFailureMs, intervalMs } = this.#pace;
    const restMs = pass.settlement.outcome === 'failed' ? afterFailureMs : intervalMs;
    this.#resting.set(`${key}:${state}`, waitFor(restMs, this.#clock.now()));
  }

  /** Starts all that has a free lane and a slot. Work that cannot start holds back its lane. */
  startNext(dispatcher: Dispatcher, source: WorkSource, capacity: Capacity): void {
    const closed = dispatcher.busyLanes();
    for (const work of this.#queue) {
      // Its dispatch is open and waiting, and is never made twice.
      if (dispatcher.open.some((row) => row.work.key === work.key)) continue;
      if (closed.has(work.lane)) continue;
      closed.add(work.lane);
      if (this.isResting(work) || !dispatcher.hasSlotFor(work, capacity)) continue;
      dispatcher.start(work, source);
      this.#queue = this.#queue.filter((other) => other !== work);
    }
  }
}
