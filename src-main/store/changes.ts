import type { SqliteDatabase } from './sqlite.ts';
import { logFault } from '../system/log.ts';

/** How soon another process's commit is noticed. */
const POLL_MS = 250;
/** A burst of this process's commits is told as one change. */
const GATHER_MS = 15;

/** Tells listeners that a database changed, whichever process changed it. */
export class ChangeWatcher {
  readonly #database: SqliteDatabase;
  readonly #listeners = new Set<() => void>();
  #poll: NodeJS.Timeout | undefined;
  #gathering: NodeJS.Timeout | undefined;
  #dataVersion: number | undefined;

  constructor(database: SqliteDatabase) {
    this.#database = database;
    database.onCommit = () => this.#changed();
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    if (!this.#poll) {
      this.#dataVersion = this.#readDataVersion();
      this.#poll = setInterval(() => this.#look(), POLL_MS).unref();
    }
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.close();
    };
  }

  close(): void {
    this.#listeners.clear();
    clearInterval(this.#poll);
    clearTimeout(this.#gathering);
    this.#poll = this.#gathering = undefined;
  }

  #look(): void {
    const version = this.#readDataVersion();
    if (version === this.#dataVersion) return;
    this.#dataVersion = version;
    this.#changed();
  }

  #readDataVersion(): number | undefined {
    try {
      return this.#database.get<{ data_version: number }>('PRAGMA data_version')?.data_version;
    } catch (error) {
      logFault('Looking for changes', error);
      return this.#dataVersion;
    }
  }

  #changed(): void {
    if (this.#gathering || this.#listeners.size === 0) return;
    this.#gathering = setTimeout(() => {
      this.#gathering = undefined;
      for (const listener of [...this.#listeners]) {
        try {
          if (this.#listeners.has(listener)) listener();
        } catch (error) {
          process.emitWarning(error instanceof Error ? error.message : String(error));
        }
      }
    }, GATHER_MS);
  }
}
