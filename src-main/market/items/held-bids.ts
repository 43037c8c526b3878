const RECHECKED_EACH_POLL = 5;

/** The queued bids that a poll passes over, so that it costs no more however many there are. */
export class HeldBids {
  /** A dry run leaves its bids in the queue, so it remembers for itself. */
  readonly #rehearsed = new Set<number>();
  /** Those whose want this machine's other agents have filled, the longest unchecked first. */
  readonly #crowded = new Set<number>();

  noteRehearsed(delivery: number): void {
    this.#rehearsed.add(delivery);
  }

  noteCrowded(delivery: number): void {
    this.#crowded.add(delivery);
  }

  isRehearsed(delivery: number): boolean {
    return this.#rehearsed.has(delivery);
  }

  /** The deliveries to leave out of this poll. A few crowded ones are let in, in case there is room. */
  passOver(): number[] {
    for (const delivery of [...this.#crowded].slice(0, RECHECKED_EACH_POLL))
      this.#crowded.delete(delivery);
    return [...this.#rehearsed, ...this.#crowded];
  }
}
