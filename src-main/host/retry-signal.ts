import type { Storage } from '../runtime/storage.ts';

const COUNT_KEY = 'owner.nudges';

/** Announces that the owner changed or fixed something, so that held work is worth trying again. */
export class RetrySignal {
  readonly #store: Storage;
  readonly #listeners = new Set<() => void>();

  constructor(store: Storage) {
    this.#store = store;
  }

  /** How many times it has been sent. */
  count(): number {
    return this.#store.state.get<number>(COUNT_KEY) ?? 0;
  }

  /** Reaches every process that has the agent open. */
  send(): void {
    const { database, state } = this.#store;
    database.transaction(() => state.set(COUNT_KEY, this.count() + 1));
  }

  /** For a change that each process sees by itself, such as a saved settings file. */
  tellThisProcess(): void {
    for (const listener of [...this.#listeners]) listener();
  }

  subscribe(listener: () => void): () => void {
    let seen = this.#store.state.get(COUNT_KEY);
    const unsubscribe = this.#store.onChange(() => {
      const count = this.#store.state.get(COUNT_KEY);
      if (count !== seen) listener();
      seen = count;
    });
    this.#listeners.add(listener);
    return () => {
      unsubscribe();
      this.#listeners.delete(listener);
    };
  }
}
