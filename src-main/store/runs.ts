import type { JsonObject } from '../../src-shared/json.ts';
import type { Checkpoint, RunRecord } from '../../src-shared/run.ts';
import { type Clock, isoTime } from '../system/clock.ts';
import type { Database, SqlValue } from '../runtime/database.ts';
import type { RunChange, RunQuery, RunStore } from '../runtime/storage.ts';
import { oneOf, whereAll } from './sqlite.ts';

type JsonField = 'result' | 'usage' | 'suspension';

type RunRow = Omit<RunRecord, JsonField | 'subject'> &
  Record<JsonField | 'want' | 'dispatch', string | null> & { round: number | null };

const SELECT = `SELECT id, purpose, title, goal, status, requested_mode AS requestedMode, model, want,
  round, dispatch, parent_run AS parentRun, folder, result, usage, iterations, suspension,
  due_at AS dueAt, timer_note AS timerNote, created_at AS createdAt, updated_at AS updatedAt FROM runs`;

const COLUMNS: Record<keyof RunChange, string> = {
  status: 'status',
  result: 'result',
  usage: 'usage',
  iterations: 'iterations',
  suspension: 'suspension',
  dueAt: 'due_at',
  timerNote: 'timer_note',
};

function stored(value: object | string | number | null): SqlValue {
  if (typeof value === 'number') return Math.round(value);
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : value;
}

function parsed<Value>(json: string | null): Value | null {
  return json === null ? null : (JSON.parse(json) as Value);
}

function recordOf({ want, round, dispatch, ...row }: RunRow): RunRecord {
  return {
    ...row,
    subject: {
      want: want ?? undefined,
      round: round ?? undefined,
      dispatch: dispatch ?? undefined,
    },
    result: parsed(row.result),
    usage: parsed(row.usage),
    suspension: parsed(row.suspension),
  };
}

export class SqliteRunStore implements RunStore {
  readonly #database: Database;
  readonly #clock: Clock;

  constructor(database: Database, clock: Clock) {
    this.#database = database;
    this.#clock = clock;
  }

  create(run: RunRecord): void {
    const { want = null, round = null, dispatch = null } = run.subject;
    this.#database.run(
      `INSERT INTO runs (id, purpose, title, goal, status, requested_mode, model, want, round, dispatch,
         parent_run, folder, result, usage, iterations, suspension, due_at, timer_note, created_at,
         updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[run.id, run.purpose, run.title, run.goal, run.status, run.requestedMode, run.model],
      ...[want, round, dispatch, run.parentRun, run.folder].map(stored),
      ...[run.result, run.usage, run.iterations, run.suspension, run.dueAt].map(stored),
      ...[run.timerNote, run.createdAt, run.updatedAt],
    );
  }

  get(id: string): RunRecord | undefined {
    const row = this.#database.get<RunRow>(`${SELECT} WHERE id = ?`, id);
    return row && recordOf(row);
  }

  update(id: string, change: RunChange): void {
    const fields = (Object.keys(COLUMNS) as (keyof RunChange)[]).filter(
      (field) => change[field] !== undefined,
    );
    const assignments = fields.map((field) => `${COLUMNS[field]} = ?, `).join('');
    const values = fields.map((field) => stored(change[field] ?? null));
    this.#database.run(
      `UPDATE runs SET ${assignments}updated_at = ? WHERE id = ?`,
      ...values,
      this.#now(),
      id,
    );
  }

  list({ purpose, statuses, dispatch, parentRun, limit = -1 }: RunQuery = {}): RunRecord[] {
    // Few runs are open and most have completed. A plus keeps SQLite off the index that narrows less.
    const byStatus = statuses !== undefined && !statuses.includes('completed');
    const where = whereAll({
      [byStatus ? '+purpose = ?' : 'purpose = ?']: purpose,
      [oneOf(byStatus ? 'status' : '+status', statuses)]: statuses,
      'dispatch = ?': dispatch,
      'parent_run = ?': parentRun,
    });
    return this.#database
      .all<RunRow>(`${SELECT} ${where.sql} ORDER BY rowid DESC LIMIT ?`, ...where.values, limit)
      .map(recordOf);
  }

  checkpoint(id: string): Checkpoint {
    const row = this.#database.get<Omit<Checkpoint, 'data'> & { data: string }>(
      `SELECT id AS run_id, goal, coalesce(data, '{}') AS data, coalesce(event_cursor, 0) AS event_cursor,
         coalesce(revision, 0) AS revision, coalesce(checkpoints.updated_at, created_at) AS updated_at
       FROM runs LEFT JOIN checkpoints ON run = id WHERE id = ?`,
      id,
    );
    if (!row) throw new Error(`There is no run ${id}.`);
    return { ...row, data: JSON.parse(row.data) as JsonObject };
  }

  saveCheckpoint(
    id: string,
    data: JsonObject,
    eventCursor: number,
    revision = this.checkpoint(id).revision + 1,
  ): number {
    this.#database.run(
      'REPLACE INTO checkpoints (run, data, event_cursor, revision, updated_at) VALUES (?, ?, ?, ?, ?)',
      ...[id, data, eventCursor, revision, this.#now()].map(stored),
    );
    return revision;
  }

  knowledge(namespace: string): { data: JsonObject; revision: number } {
    const sql = 'SELECT data, revision FROM knowledge WHERE namespace = ?';
    const row = this.#database.get<{ data: string; revision: number }>(sql, namespace);
    return { data: parsed<JsonObject>(row?.data ?? null) ?? {}, revision: row?.revision ?? 0 };
  }

  saveKnowledge(namespace: string, data: JsonObject, readRevision: number): boolean {
    const changed = this.#database.run(
      `INSERT INTO knowledge (namespace, data, revision) VALUES (?, ?, 1)
       ON CONFLICT DO UPDATE SET data = excluded.data, revision = revision + 1 WHERE revision = ?`,
      namespace,
      JSON.stringify(data),
      readRevision,
    );
    return changed > 0;
  }

  tallies(id: string): Record<string, number> {
    const rows = this.#database.all<{ name: string; count: number }>(
      'SELECT name, count FROM tallies WHERE run = ?',
      id,
    );
    return Object.fromEntries(rows.map(({ name, count }) => [name, count]));
  }

  saveTally(id: string, name: string, count: number): void {
    this.#database.run('REPLACE INTO tallies (run, name, count) VALUES (?, ?, ?)', id, name, count);
  }

  wakeEntries(id: string): unknown[] {
    return this.#database
      .all<{ entry: string }>('SELECT entry FROM wake_entries WHERE run = ? ORDER BY position', id)
      .map(({ entry }) => parsed(entry));
  }

  addWakeEntry(id: string, index: number, entry: unknown): void {
    this.#database.run(
      'INSERT INTO wake_entries (run, position, entry) VALUES (?, ?, ?)',
      id,
      index,
      JSON.stringify(entry),
    );
  }

  clearWake(id: string): void {
    this.#database.run('DELETE FROM wake_entries WHERE run = ?', id);
  }

  #now(): string {
    return isoTime(this.#clock.now());
  }
}
