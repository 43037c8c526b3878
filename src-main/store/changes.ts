import type { SqliteDatabase } from './sqlite.ts';
import { logFault } from '../system/log.ts';
import { onTick } from '../system/tick.ts';

/** Another process's first commit is noticed at the next tick, and those that follow it sooner. */
const FOLLOW_MS = 200;
const FOLLOW_LOOKS = 25;
/** A burst of this process's commits is told as one change. */
const GATHER_MS = 15;

/** Tells listeners that a database changed, whichever process changed it. */
export class ChangeWatcher {
  readonly #database: SqliteDatabase;
  readonly #listeners = new Set<() => void>();
  #stopTicking: (() => void) | undefined;
  #following: NodeJS.Timeout | undefined;
  #gathering: NodeJS.Timeout | undefined;
  #dataVersion: number | undefined;

  constructor(database: SqliteDatabase) {
    this.#database = database;
    database.onCommit = () => this.#changed();
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    if (!this.#stopTicking) {
      this.#dataVersion = this.#readDataVersion();
      this.#stopTicking = onTick(() => this.#look());
    }
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.close();
    };
  }

  close(): void {
    this.#listeners.clear();
    this.#stopTicking?.();
    clearTimeout(this.#following);
    clearTimeout(this.#gathering);
    this.#stopTicking = this.#gathering = undefined;
  }

  #look(looksLeft = 0): void {
    const version = this.#readDataVersion();
    const isNew = version !== this.#dataVersion;
    this.#dataVersion = version;
    if (isNew) this.#changed();
    const left = isNew ? FOLLOW_LOOKS : looksLeft;
    if (left === 0) return;
    clearTimeout(this.#following);
    this.#following = setTimeout(() => this.#look(left - 1), FOLLOW_MS).unref();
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
