import { basename } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, Failure } from '../../src-shared/failure.ts';
import type { Database, SqlValue } from '../runtime/database.ts';
import { LogFlusher } from './log-flusher.ts';

// Writers hold the lock for well under a millisecond, and waiting for it blocks the whole process.
const BUSY_TIMEOUT_MS = 2000;

// The default is 16 MB a connection, which an agent fills over time. The system caches the file too.
const PAGE_CACHE_KIB = 1024;

export const JOURNAL_FILE = 'journal.sqlite3';

export function wayOutOfDamage(path: string): string {
  return basename(path) === JOURNAL_FILE
    ? 'Restore a backup, or set it aside to start a new record: in the app, or with `toll-harness set-aside`.'
    : 'Stop Toll Harness and move the file out of its folder; a new one is then begun.';
}

/** Sorts SQLite's faults into the kinds that suspend work. Anything else is a bug, and stays as is. */
export function storageFailure(error: unknown, path: string): unknown {
  const code = codeOf(error) ?? '';
  const failure = (kind: 'outage' | 'needs-owner', name: string, message: string): Failure =>
    new Failure(kind, name, message, { cause: error });
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(code)) {
    return failure(
      'needs-owner',
      'disk_full',
      `The disk that holds ${path} is full. Free some space, and the work goes on.`,
    );
  }
  if (/^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(code)) {
    return failure(
      'outage',
      'database_locked',
      `Another program has locked ${path}. Close it, and the work goes on.`,
    );
  }
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return failure(
      'needs-owner',
      'database_damaged',
      `${path} is damaged, and has been left as it is. ${wayOutOfDamage(path)}`,
    );
  }
  if (/^(SQLITE_(IOERR|READONLY|CANTOPEN|PERM)|EACCES|EROFS|ENOTDIR|EEXIST|EPERM)/.test(code)) {
    return failure(
      'needs-owner',
      'database_unwritable',
      `${path} cannot be read or written. Check that its disk is there, has room, and is yours to write.`,
    );
  }
  return error;
}

/**
 * SQLite plans a statement anew at every use if a bare parameter could decide for a partial index
 * or sets a limit, which costs ten times the query. A unary plus hides it and changes no value.
 */
function plannedOnce(sql: string): string {
  return sql.replace(/([=<>]|LIMIT) \?/g, '$1 +?');
}

/** One connection. Opening writes nothing, so that a file can be refused untouched. */
export class SqliteDatabase implements Database {
  readonly path: string;
  /** Called after each commit of this connection. */
  onCommit: (() => void) | undefined;
  readonly #connection: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement<SqlValue[]>>();
  #flusher: LogFlusher | undefined;
  #openBrackets = 0;

  constructor(path: string, { readonly = false } = {}) {
    this.path = path;
    this.#connection = this.#guard(() => new Sqlite(path, { readonly, timeout: BUSY_TIMEOUT_MS }));
  }

  get isOpen(): boolean {
    return this.#connection.open;
  }

  get inTransaction(): boolean {
    return this.#connection.inTransaction;
  }

  /** The number of the last migration applied. */
  get version(): number {
    return this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  }

  /** Readies the connection for writing. */
  useWriteAheadLog(): void {
    this.exec(
      `PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;
       PRAGMA cache_size = -${PAGE_CACHE_KIB}`,
    );
    this.#flusher ??= new LogFlusher(this.path);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.#perform('get', sql, values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#perform('all', sql, values) as Row[];
  }

  run(sql: string, ...values: SqlValue[]): number {
    const { changes } = this.#perform('run', sql, values) as Sqlite.RunResult;
    if (changes > 0 && this.#openBrackets === 0) this.#committed();
    return changes;
  }

  exec(sql: string): void {
    this.#guard(() => this.#connection.exec(sql));
  }

  transaction<Result>(work: () => Result, { durable = false } = {}): Result {
    if (this.inTransaction) {
      if (durable && !this.#synchronousIsFull())
        throw new Error('Only the outermost transaction can ask to be durable.');
      return this.#bracket(
        work,
        'SAVEPOINT nested',
        'RELEASE nested',
        'ROLLBACK TO nested; RELEASE nested',
      );
    }
    if (durable) this.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
    try {
      const result = this.#bracket(work, 'BEGIN IMMEDIATE', 'COMMIT', 'ROLLBACK');
      this.#committed();
      return result;
    } finally {
      if (durable) this.exec('PRAGMA synchronous = NORMAL');
    }
  }

  /** Copies a consistent snapshot without holding up writers or the event loop. */
  async backUpTo(path: string): Promise<void> {
    await this.#connection.backup(path);
  }

  close(): void {
    this.#flusher?.close();
    this.#connection.close();
  }

  #committed(): void {
    this.#flusher?.countCommit();
    this.onCommit?.();
  }

  #bracket<Result>(work: () => Result, begin: string, commit: string, rollBack: string): Result {
    this.#perform('run', begin);
    this.#openBrackets += 1;
    try {
      const result = work();
      this.#perform('run', commit);
      return result;
    } catch (error) {
      // SQLite has rolled back by itself after some faults.
      if (this.inTransaction) this.exec(rollBack);
      throw error;
    } finally {
      this.#openBrackets -= 1;
    }
  }

  #synchronousIsFull(): boolean {
    return this.#connection.pragma('synchronous', { simple: true }) === 2;
  }

  #perform(method: 'get' | 'all' | 'run', sql: string, values: SqlValue[] = []): unknown {
    try {
      return this.#statement(sql)[method](...values);
    } catch (error) {
      throw storageFailure(error, this.path);
    }
  }

  #statement(sql: string): Sqlite.Statement<SqlValue[]> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare<SqlValue[]>(plannedOnce(sql));
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  #guard<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw storageFailure(error, this.path);
    }
  }
}

/** A `WHERE` clause and its values, from the conditions whose value is given. */
export function whereAll(conditions: Record<string, SqlValue | readonly SqlValue[] | undefined>): {
  sql: string;
  values: SqlValue[];
} {
  let sql = '';
  let values: SqlValue[] = [];
  for (const condition in conditions) {
    const value = conditions[condition];
    if (value === undefined) continue;
    sql += `${sql ? ' AND' : 'WHERE'} ${condition}`;
    values = values.concat(value);
  }
  return { sql, values };
}

export function oneOf(column: string, values: readonly unknown[] = []): string {
  return `${column} IN (${values.map(() => '?').join(', ')})`;
}
