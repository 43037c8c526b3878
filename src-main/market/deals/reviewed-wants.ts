import type { WantRound } from '../../../src-shared/market.ts';
import type { Database } from '../../runtime/database.ts';

/** The rounds of wants that the agent has proposed on, passed on or found closed. */
export class ReviewedWants {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  has({ want, round }: WantRound): boolean {
    const sql = 'SELECT 1 FROM reviewed_wants WHERE want = ? AND round = ?';
    return this.#database.get(sql, want, round) !== undefined;
  }

  /** False when it was there already. */
  add({ want, round }: WantRound): boolean {
    const sql = 'INSERT OR IGNORE INTO reviewed_wants (want, round) VALUES (?, ?)';
    return this.#database.transaction(() => this.#database.run(sql, want, round) > 0);
  }
}
