import { closeSync, fdatasync, openSync } from 'node:fs';

/** About a sixth of the commits that fill the log. */
const COMMITS_PER_FLUSH = 24;

/**
 * A checkpoint begins by syncing the whole write-ahead log, in the middle of some commit. Flushing
 * the log in the background as it fills leaves that commit little to wait for. Nothing relies on a
 * flush: the checkpoint syncs anyway, and it is the one that reports a disk's fault.
 *
 * SQLite takes no lock on the log, so this one of its files may be opened through `fs`.
 */
export class LogFlusher {
  readonly #path: string;
  #commits = 0;
  #log: number | undefined;
  #flushesUnderWay = 0;
  #isClosed = false;

  constructor(databasePath: string) {
    this.#path = `${databasePath}-wal`;
  }

  countCommit(): void {
    if (++this.#commits % COMMITS_PER_FLUSH !== 0) return;
    try {
      this.#log ??= openSync(this.#path, 'r+');
    } catch {
      return;
    }
    this.#flushesUnderWay += 1;
    fdatasync(this.#log, () => {
      this.#flushesUnderWay -= 1;
      if (this.#isClosed) this.close();
    });
  }

  close(): void {
    this.#isClosed = true;
    if (this.#log === undefined || this.#flushesUnderWay > 0) return;
    closeSync(this.#log);
    this.#log = undefined;
  }
}
