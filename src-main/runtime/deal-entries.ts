import type { WantRound } from '../../src-shared/market.ts';
import type { SavedKind } from '../../src-shared/apart.ts';
import type { Database } from './database.ts';

const OF_DEAL = 'want = ? AND round = ? AND kind = ?';

/** One deal's changes to the owner's knowledge or memory, which no other deal and no goal sees. */
export class DealEntries {
  readonly #database: Database;
  readonly #place: [want: string, round: number, kind: SavedKind];

  constructor(database: Database, { want, round }: WantRound, kind: SavedKind) {
    this.#database = database;
    this.#place = [want, round, kind];
  }

  /** The owner's entries with the deal's changes made to them. */
  over(owners: Iterable<readonly [key: string, value: string]>): Map<string, string> {
    const entries = new Map(owners);
    const changes = this.#database.all<{ key: string; value: string | null }>(
      `SELECT key, value FROM deal_entries WHERE ${OF_DEAL} ORDER BY key`,
      ...this.#place,
    );
    for (const { key, value } of changes) {
      if (value === null) entries.delete(key);
      else entries.set(key, value);
    }
    return entries;
  }

  /** Null hides the owner's entry of this key from the deal. */
  set(key: string, value: string | null): void {
    const sql = 'REPLACE INTO deal_entries VALUES (?, ?, ?, ?, ?)';
    this.#database.run(sql, ...this.#place, key, value);
  }

  /** The deal has the owner's entry again, or none. */
  undo(key: string): void {
    const sql = `DELETE FROM deal_entries WHERE ${OF_DEAL} AND key = ?`;
    this.#database.run(sql, ...this.#place, key);
  }

  undoAll(): void {
    this.#database.run(`DELETE FROM deal_entries WHERE ${OF_DEAL}`, ...this.#place);
  }
}
