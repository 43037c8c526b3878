import { randomBytes } from 'node:crypto';
import {
  EVENT_FORMAT,
  type EventHeader,
  type EventKind,
  type EventMark,
  type JournalEvent,
} from '../../src-shared/events/index.ts';
import { type JsonObject, object, parseJson } from '../../src-shared/json.ts';
import { type Clock, isoTime } from '../system/clock.ts';
import { CHAIN_START, hashHeader, hashPayload, sha256 } from '../runtime/event-hash.ts';
import type { EventQuery, Journal, MessageToRun, NewEvent } from '../runtime/journal.ts';
import type { Redactor } from '../runtime/storage.ts';
import { isSpendEvent } from '../../src-shared/spend.ts';
import { addModelCall } from './spend.ts';
import { oneOf, type SqliteDatabase, whereAll } from './sqlite.ts';

/** A row of `events`: `marks` is joined by commas, and `payload` is the JSON text that was hashed. */
export type EventRow = Omit<EventHeader, 'marks'> & {
  marks: string;
  salt: string;
  hash: string;
  payload: string;
};

function eventOf<Kind extends EventKind>(row: EventRow): JournalEvent<Kind> {
  const marks = row.marks ? row.marks.split(',') : [];
  return { ...row, marks, payload: JSON.parse(row.payload) as unknown } as JournalEvent<Kind>;
}

/** What the search index needs of an event, which is read in half the time of the whole. */
export type EventGist = Pick<
  EventRow,
  'seq' | 'kind' | 'run' | 'parent_run' | 'want' | 'round' | 'payload'
>;

const HEAD = `SELECT
  (SELECT seq FROM sqlite_sequence WHERE name = 'events') AS seq,
  (SELECT hash FROM events ORDER BY seq DESC LIMIT 1) AS hash,
  (SELECT max(run_seq) FROM events WHERE run = ?) AS run_seq`;

// SQLite uses a partial index only for a query that repeats its condition.
const MESSAGES = `SELECT seq FROM events INDEXED BY messages_by_run
  WHERE (kind = 'human.message' OR kind = 'operator.message') AND run = ? AND run_seq > ?
  ORDER BY run_seq`;

const INSERT = `INSERT INTO events (seq, format, run, run_seq, parent_run, dispatch, want, round, kind,
  source, marks, time, salt, payload_hash, prev_hash, hash, payload)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;

/** Reads a journal through any connection, a read-only one included. */
export class JournalReader {
  protected readonly database: SqliteDatabase;

  constructor(database: SqliteDatabase) {
    this.database = database;
  }

  read<Kind extends EventKind = EventKind>(query: EventQuery<Kind>): JournalEvent<Kind>[] {
    const { run, want, round, kinds, after, before, newestFirst, limit = -1 } = query;
    const order = run === undefined ? 'seq' : 'run_seq';
    const ofDeals = run === undefined && kinds?.every((kind) => kind.startsWith('deal.'));
    const where = whereAll({
      'run = ?': run,
      'want = ?': want,
      'round = ?': round,
      "kind GLOB 'deal.*'": ofDeals ? [] : undefined,
      [oneOf('kind', kinds)]: kinds,
      [`${order} > ?`]: after,
      [`${order} < ?`]: before,
    });
    const dealIndex = want === undefined ? 'events_of_deals_in_order' : 'events_of_deals';
    const table = ofDeals ? `events INDEXED BY ${dealIndex}` : 'events';
    const sql = `SELECT * FROM ${table} ${where.sql} ORDER BY ${order} ${newestFirst ? 'DESC' : ''} LIMIT ?`;
    return this.database.all<EventRow>(sql, ...where.values, limit).map(eventOf<Kind>);
  }

  messagesTo(run: string, after = 0): MessageToRun[] {
    return this.database
      .all<{ seq: number }>(MESSAGES, run, after)
      .map(({ seq }) => this.get(seq) as MessageToRun);
  }

  /** The arguments of the call that an event is the result of. A model may use an id again, so the newest. */
  argumentsOf(result: Pick<EventGist, 'seq' | 'run'>, callId: string): JsonObject | undefined {
    const sql = `SELECT payload -> 'arguments' AS json FROM events
                 WHERE run = ? AND run_seq < (SELECT run_seq FROM events WHERE seq = ?)
                   AND kind = 'tool.called' AND payload ->> 'call_id' = ?
                 ORDER BY run_seq DESC LIMIT 1`;
    const json = this.database.get<{ json: string | null }>(
      sql,
      result.run,
      result.seq,
      callId,
    )?.json;
    return json ? object(parseJson(json)) : undefined;
  }

  gists(after: number, limit: number): EventGist[] {
    return this.database.all(
      'SELECT seq, kind, run, parent_run, want, round, payload FROM events WHERE seq > ? ORDER BY seq LIMIT ?',
      after,
      limit,
    );
  }

  get(seq: number): JournalEvent | undefined {
    const row = this.database.get<EventRow>('SELECT * FROM events WHERE seq = ?', seq);
    return row && eventOf(row);
  }

  head(run: string | null = null): { seq: number; hash: string; run_seq: number } {
    const row = this.database.get<{
      seq: number | null;
      hash: string | null;
      run_seq: number | null;
    }>(HEAD, run);
    return { seq: row?.seq ?? 0, hash: row?.hash ?? CHAIN_START, run_seq: row?.run_seq ?? 0 };
  }

  part(hash: string): string | undefined {
    return this.database.get<{ text: string }>('SELECT text FROM parts WHERE hash = ?', hash)?.text;
  }
}

const SALT_BYTES = 16;

function joinMarks(
  some: readonly EventMark[] = [],
  others: readonly EventMark[] = [],
): EventMark[] {
  return some.length + others.length === 0 ? [] : [...new Set([...some, ...others])].sort();
}

export interface JournalOptions {
  clock: Clock;
  redactor: Redactor;
  /** The marks that every event of this agent carries now. */
  marks?: () => readonly EventMark[];
}

export class SqliteJournal extends JournalReader implements Journal {
  readonly #options: JournalOptions;

  constructor(database: SqliteDatabase, options: JournalOptions) {
    super(database);
    this.#options = options;
  }

  append(event: NewEvent): JournalEvent {
    // The head is read under the write lock, so that several processes extend one chain.
    return this.database.inTransaction
      ? this.#extend(event)
      : this.database.transaction(() => this.#extend(event));
  }

  putPart(given: string): string {
    const text = this.#options.redactor.redact(given).toWellFormed();
    const hash = sha256(text);
    this.database.run('INSERT OR IGNORE INTO parts (hash, text) VALUES (?, ?)', hash, text);
    return hash;
  }

  #extend(event: NewEvent): JournalEvent {
    const { clock, redactor, marks } = this.#options;
    const payload = redactor.redact(event.payload);
    const payloadJson = JSON.stringify(payload);
    const salt = randomBytes(SALT_BYTES).toString('hex');
    const run = event.run ?? null;
    const head = this.head(run);
    const header: EventHeader = {
      format: EVENT_FORMAT,
      seq: head.seq + 1,
      run,
      run_seq: run === null ? null : (head.run_seq ?? 0) + 1,
      parent_run: event.parentRun ?? null,
      dispatch: event.dispatch ?? null,
      // The bench chooses these two, and SQLite must give back exactly what was hashed.
      want: event.want === undefined ? null : String(event.want).toWellFormed(),
      round: Number.isSafeInteger(event.round) ? (event.round ?? null) : null,
      kind: event.kind,
      source: event.source ?? 'harness',
      marks: joinMarks(marks?.(), event.marks),
      time: event.time ?? isoTime(clock.now()),
      payload_hash: hashPayload(salt, payloadJson),
      prev_hash: head.hash,
    };
    const hash = hashHeader(header);
    this.database.run(
      INSERT,
      header.seq,
      header.format,
      header.run,
      header.run_seq,
      header.parent_run,
      header.dispatch,
      header.want,
      header.round,
      header.kind,
      header.source,
      header.marks.join(','),
      header.time,
      salt,
      header.payload_hash,
      header.prev_hash,
      hash,
      payloadJson,
    );
    const stored = Object.assign(header, { payload, salt, hash }) as JournalEvent;
    if (isSpendEvent(stored)) addModelCall(this.database, stored);
    return stored;
  }
}
