// An item's context changes with the agent's own writes, and its shape is not published. So only
// an item's timing shows whether it is the bench's response to an answer, or new input.
import { randomUUID } from 'node:crypto';
import type { Clock } from '../../system/clock.ts';
import type { State } from '../../runtime/storage.ts';

/** Longer than a bench takes to send an item back, and shorter than a person takes to respond. */
const STRAIGHT_BACK_MS = 10_000;

interface LastWorked {
  chain: string | undefined;
  /** Absent while the item is being worked. */
  endedAt?: number;
  /** How many items have come since it was begun. */
  arrivals?: number;
}

const keyOf = (topic: string): string => `items.last-worked:${topic}`;

/** A chain is an item and all that came straight back after the agent's answers, under any id. */
export class Chains {
  readonly #state: State;
  readonly #clock: Clock;

  constructor(state: State, clock: Clock) {
    this.#state = state;
    this.#clock = clock;
  }

  /**
   * The chain of an item that arrives now. Items that follow the same answer are no responses to
   * each other, so each takes its own branch. The branches are numbered, so a loop stays on them.
   */
  ofArrival(topic: string): string {
    const now = this.#clock.now();
    const last = this.#state.get<LastWorked>(keyOf(topic));
    const { chain, endedAt = now, arrivals = 0 } = last ?? {};
    if (!chain || now - endedAt >= STRAIGHT_BACK_MS) return randomUUID();
    this.#state.set(keyOf(topic), { ...last, arrivals: arrivals + 1 });
    const trunk = chain.replace(/#\d+$/, '');
    return arrivals === 0 ? trunk : `${trunk}#${arrivals}`;
  }

  noteBegun(topic: string, chain: string | undefined): void {
    this.#state.set(keyOf(topic), { chain } satisfies LastWorked);
  }

  noteEnded(topic: string, chain: string | undefined): void {
    const { arrivals } = this.#state.get<LastWorked>(keyOf(topic)) ?? {};
    const endedAt = this.#clock.now();
    this.#state.set(keyOf(topic), { chain, endedAt, arrivals } satisfies LastWorked);
  }
}
