import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Failure, suspends } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { Subject } from '../../src-shared/run.ts';
import type { Storage } from '../runtime/storage.ts';
import {
  type Bench,
  type BenchReply,
  type BenchRequest,
  type HttpMethod,
  UnreadableReply,
  type Upload,
} from './bench.ts';

/** What happens to a write whose reply never came. */
export type Recovery =
  /** It carries an idempotency key, so it is sent again as it was. */
  | 'resend'
  /** It is only a courtesy: it is tried once, and an outage comes back as a reply with status 0. */
  | 'drop'
  /** `landed` reads the bench and returns what stands for the reply, or nothing to send it again. */
  | { landed(): Promise<BenchReply | undefined> };

export interface Write {
  /** A name for the timeline, such as `file_proposal` or a form's own action. */
  action: string;
  recovery: Recovery;
  /** Defaults to POST. */
  method?: Exclude<HttpMethod, 'GET'>;
  path: string;
  query?: BenchRequest['query'];
  body?: JsonObject;
  /** A multipart file, whose bytes `artifacts.keep` already holds. */
  upload?: Omit<Upload, 'bytes'> & { sha256: string };
  /** Kept files whose bytes go into `body.files` when the write leaves: in the entry `at`, or a new one. */
  inlineFiles?: { filename: string; sha256: string; at?: number }[];
  /** The idempotency key. A `resend` write without one is given a new one. */
  key?: string;
  timeoutMs?: number;
  mayBeMissing?: BenchRequest['mayBeMissing'];
  /** The run whose tool call this is. */
  run?: string;
}

export interface PlacedWrite extends Write {
  /** What caused it. One origin is one write, however often it is asked for. */
  origin: string;
  lane: string;
  subject?: Subject;
}

export interface WriteReply extends BenchReply {
  key: string | undefined;
}

type StoredWrite = Omit<PlacedWrite, 'recovery'>;

interface Row {
  id: number;
  recovery: 'resend' | 'drop' | 'read-first';
  write: string;
  reply: string | null;
}

const COLUMNS = 'id, recovery, write, reply';
const LEFT_BEHIND = `reply IS NULL AND recovery = 'resend'
  AND NOT EXISTS (SELECT 1 FROM dispatches WHERE id = outbox.dispatch)`;

export function mintKey(prefix: string): string {
  return `${prefix}-${randomBytes(20).toString('hex')}`;
}

function unanswered(code: string, sentence: string): BenchReply {
  return { ok: false, status: 0, body: {}, code, sentence };
}

/** Commits a write without sending it. False when its origin already has one. */
export function enqueueWrite(store: Storage, { recovery, ...placed }: PlacedWrite): boolean {
  const { database, journal, redactor } = store;
  const write: StoredWrite = {
    ...placed,
    body: redactor.scrub(placed.body),
    key: placed.key ?? (recovery === 'resend' ? mintKey('write') : undefined),
  };
  const insert = (): boolean => {
    const added = database.run(
      `INSERT INTO outbox (origin, lane, dispatch, recovery, write) VALUES (?, ?, ?, ?, ?)
       ON CONFLICT (origin) DO NOTHING`,
      write.origin,
      write.lane,
      write.subject?.dispatch ?? null,
      typeof recovery === 'string' ? recovery : 'read-first',
      JSON.stringify(write),
    );
    if (added === 0) return false;
    const { origin, action, method = 'POST', path, upload, inlineFiles } = write;
    const body = upload ?? (inlineFiles ? { ...write.body, inlineFiles } : (write.body ?? {}));
    journal.append({
      ...write.subject,
      run: write.run,
      kind: 'bench.write',
      payload: { write_id: origin, action, method, path, body },
    });
    return true;
  };
  return database.transaction(insert, { durable: recovery !== 'drop' });
}

/** Every write to the bench: on disk before it leaves, in its lane's order, and in effect once. */
export class Outbox {
  readonly #store: Storage;
  readonly #bench: Bench;
  readonly #lanes = new Map<string, Promise<unknown>>();

  constructor(store: Storage, bench: Bench) {
    this.#store = store;
    this.#bench = bench;
  }

  /**
   * Asking again for the same origin returns the stored reply, or finishes the stored write with
   * its first key and bytes. A refusal is a reply. An outage or a refused token is thrown, and the
   * write stays owed.
   */
  send(write: PlacedWrite, signal?: AbortSignal): Promise<WriteReply> {
    return this.#inTurn(write.lane, async () => {
      signal?.throwIfAborted();
      const isNew = enqueueWrite(this.#store, write);
      const row = this.#row(write.origin);
      if (!row) throw new Error(`The outbox lost the write of ${write.origin}.`);
      if (row.reply) return JSON.parse(row.reply) as WriteReply;
      if (write.recovery === 'drop') return this.#sendOnce(row, isNew, signal);
      await this.#sendOwed(write.lane, row.id, signal);
      const landed = isNew || write.recovery === 'resend' ? null : await write.recovery.landed();
      return this.#settle(row, landed ?? (await this.#deliver(row, signal)));
    });
  }

  /** True once a write of this origin is committed, answered or not. */
  has(origin: string): boolean {
    return this.#row(origin) !== undefined;
  }

  /** True while a keyed write of this dispatch has no reply. */
  isOwedBy(dispatch: string): boolean {
    const sql = `SELECT 1 FROM outbox WHERE dispatch = ? AND reply IS NULL AND recovery = 'resend'`;
    return this.#store.database.get(sql, dispatch) !== undefined;
  }

  /** The lanes that owe a keyed write which no open dispatch will ask for again. */
  lanesLeftBehind(): string[] {
    return this.#store.database
      .all<{ lane: string }>(`SELECT DISTINCT lane FROM outbox WHERE ${LEFT_BEHIND}`)
      .map(({ lane }) => lane);
  }

  /** Stops owing a lane's left-behind writes that are of no more use. Returns the others' subjects. */
  giveUp(lane: string, isOfNoUse: (subject: Subject) => boolean): Subject[] {
    const sql = `SELECT ${COLUMNS} FROM outbox WHERE lane = ? AND ${LEFT_BEHIND} ORDER BY id`;
    return this.#store.database.all<Row>(sql, lane).flatMap((row) => {
      const { subject = {} } = JSON.parse(row.write) as StoredWrite;
      if (!isOfNoUse(subject)) return [subject];
      // As with a lost courtesy, the bench refused nothing.
      this.#settle({ ...row, recovery: 'drop' }, unanswered('dropped', 'It was given up.'));
      return [];
    });
  }

  /** Sends the keyed writes that a lane still owes. */
  flush(lane: string, signal?: AbortSignal): Promise<void> {
    return this.#inTurn(lane, () => this.#sendOwed(lane, Number.MAX_SAFE_INTEGER, signal));
  }

  #row(origin: string): Row | undefined {
    return this.#store.database.get<Row>(`SELECT ${COLUMNS} FROM outbox WHERE origin = ?`, origin);
  }

  #inTurn<Result>(lane: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#lanes.get(lane) ?? Promise.resolve()).then(work, work);
    const forget = (): void => {
      if (this.#lanes.get(lane) === result) this.#lanes.delete(lane);
    };
    this.#lanes.set(lane, result);
    result.then(forget, forget);
    return result;
  }

  async #sendOwed(lane: string, before: number, signal?: AbortSignal): Promise<void> {
    const owed = this.#store.database.all<Row>(
      `SELECT ${COLUMNS} FROM outbox
       WHERE reply IS NULL AND lane = ? AND id < ? AND recovery = 'resend' ORDER BY id`,
      lane,
      before,
    );
    for (const row of owed) this.#settle(row, await this.#deliver(row, signal));
  }

  async #sendOnce(row: Row, isNew: boolean, signal?: AbortSignal): Promise<WriteReply> {
    if (!isNew) return this.#settle(row, unanswered('dropped', 'It was cut off and not repeated.'));
    try {
      return this.#settle(row, await this.#deliver(row, signal));
    } catch (error) {
      if (!suspends(error)) throw error;
      return this.#settle(row, unanswered('dropped', error.message));
    }
  }

  async #deliver(row: Row, signal?: AbortSignal): Promise<BenchReply> {
    const write = JSON.parse(row.write) as StoredWrite;
    try {
      return await this.#bench.request({ ...(await this.#toRequest(write)), signal });
    } catch (error) {
      if (error instanceof UnreadableReply) return this.#goByStatus(write, error);
      // Sending it again would fail in the same way, and would hold up its lane for good.
      if (error instanceof Failure && error.kind === 'attempt')
        return unanswered(error.code, error.message);
      throw error;
    }
  }

  /** An accepted write must not look refused, or the model would make it again under a new key. */
  #goByStatus(
    { lane, subject }: StoredWrite,
    { status, code, message }: UnreadableReply,
  ): BenchReply {
    const ok = status < 300;
    this.#store.inbox.raise({
      key: `unreadable:${lane}`,
      kind: 'bench',
      title: 'A reply from the bench could not be read',
      body: `${message} By its status (${status}) the bench ${ok ? 'took' : 'refused'} what was sent, so that is not sent again. Other work goes on.`,
      needsOwner: false,
      want: subject?.want,
      round: subject?.round,
    });
    return { ok, status, body: {}, code: ok ? '' : code, sentence: ok ? '' : message };
  }

  async #toRequest(write: StoredWrite): Promise<BenchRequest> {
    const { method = 'POST', path, query, upload, inlineFiles = [], timeoutMs } = write;
    const request = {
      method,
      path,
      query,
      timeoutMs,
      mayBeMissing: write.mayBeMissing,
      idempotencyKey: write.key,
    };
    if (upload) return { ...request, upload: { ...upload, bytes: await this.#bytesOf(upload) } };
    if (inlineFiles.length === 0) return { ...request, body: write.body };
    const files: unknown[] = Array.isArray(write.body?.files) ? [...write.body.files] : [];
    for (const file of inlineFiles) {
      const bytes = await this.#bytesOf(file);
      const { filename, at = files.length } = file;
      files[at] = { ...(files[at] ?? { filename }), content_base64: bytes.toString('base64') };
    }
    return { ...request, body: { ...write.body, files } };
  }

  async #bytesOf({ filename, sha256 }: { filename: string; sha256: string }): Promise<Buffer> {
    try {
      return await readFile(this.#store.artifacts.pathOf(sha256));
    } catch (cause) {
      const message = `The kept copy of ${filename} can no longer be read, so it was not sent.`;
      throw new Failure('attempt', 'file_missing', message, { cause });
    }
  }

  #settle(row: Row, answer: BenchReply): WriteReply {
    const { database, journal, redactor } = this.#store;
    const { origin, action, key, subject, run } = JSON.parse(row.write) as StoredWrite;
    const reply: WriteReply = { ...redactor.scrub(answer), key };
    const { ok, status, body, code, sentence } = reply;
    const header = { ...subject, run, source: 'bench' } as const;
    database.transaction(() => {
      database.run('UPDATE outbox SET reply = ? WHERE id = ?', JSON.stringify(reply), row.id);
      const payload = { write_id: origin, action, status, ok, body };
      journal.append({ ...header, kind: 'bench.reply', payload });
      if (ok || row.recovery === 'drop') return;
      const refusal = { action, code, message: sentence, detail: body };
      journal.append({ ...header, kind: 'bench.refusal', payload: refusal });
    });
    return reply;
  }
}
