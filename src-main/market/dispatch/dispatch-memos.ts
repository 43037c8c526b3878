import type { Database } from '../../runtime/database.ts';

/** The JSON values that one dispatch keeps by label until it is settled. */
export class DispatchMemos {
  readonly #database: Database;
  readonly #dispatch: string;

  constructor(database: Database, dispatch: string) {
    this.#database = database;
    this.#dispatch = dispatch;
  }

  has(label: string): boolean {
    return this.#json(label) !== undefined;
  }

  keep(label: string, value: unknown): void {
    const database = this.#database;
    const sql = 'REPLACE INTO dispatch_memos VALUES (?, ?, ?)';
    database.transaction(() => database.run(sql, this.#dispatch, label, JSON.stringify({ value })));
  }

  kept<Value>(label: string): Value | undefined {
    const json = this.#json(label);
    return json === undefined ? undefined : (JSON.parse(json) as { value: Value }).value;
  }

  #json(label: string): string | undefined {
    const sql = 'SELECT value FROM dispatch_memos WHERE dispatch = ? AND label = ?';
    return this.#database.get<{ value: string }>(sql, this.#dispatch, label)?.value;
  }
}
