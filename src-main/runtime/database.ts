export type SqlValue = string | number | bigint | Uint8Array | null;

/** The agent's database, as lent to features for their own tables. Statements are cached. */
export interface Database {
  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined;
  all<Row>(sql: string, ...values: SqlValue[]): Row[];
  /** Returns how many rows changed. */
  run(sql: string, ...values: SqlValue[]): number;
  /**
   * One write transaction, shared with the journal; a nested call joins the outer one. `durable`
   * syncs the commit to disk, as one that precedes an outside effect must be, and has to be asked
   * for by the outermost call. A full, locked or damaged database throws a suspending `Failure`.
   */
  transaction<Result>(work: () => Result, options?: { durable?: boolean }): Result;
}
