import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { JournalEvent } from '../../src-shared/events/index.ts';
import { codeOf } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import { sentenceFor } from '../../src-shared/sentences/event.ts';
import { isProblem, type TimelineQuery } from '../../src-shared/timeline.ts';
import type { EventGist, JournalReader } from './journal.ts';
import { SqliteDatabase } from './sqlite.ts';

// The index is derived, so it has a file of its own: catching up never holds the journal's write
// lock, and an index that is damaged, outdated or of another journal is simply built again.
const SEARCH_FILE = 'search.sqlite3';
const FORMAT = 3;

// The filter fields are tokens in the index itself, since a join on events is far slower. First
// letters are indexed too: without that, a one-letter prefix merges thousands of words.
const SCHEMA = `
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (
  words, content = '', columnsize = 0, detail = none, prefix = 1,
  tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
);
CREATE TABLE IF NOT EXISTS cursor (id INTEGER PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL);
PRAGMA user_version = ${FORMAT}`;

const BATCH_EVENTS = 2000;
const MOST_CHARACTERS_PER_EVENT = 200_000;

/** Fields that hold hashes, ids and vendors' codes, which nobody searches for. */
const UNSEARCHED = new Set(['call_id', 'id', 'usage', 'cost', 'stop_reason', 'rail', 'agent']);

/** Scripts written without spaces are indexed by the character. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

/** A private-use character, which keeps tags apart from anything that a person writes. */
const TAG = '\ue000';

// Neighbouring events share their kinds, runs and deals.
const recentHex = new Map<string | number, string>();
const MOST_HEX_KEPT = 256;

function tag(field: string, value: string | number): string {
  let hex = recentHex.get(value);
  if (hex === undefined) {
    if (recentHex.size === MOST_HEX_KEPT) recentHex.clear();
    recentHex.set(value, (hex = Buffer.from(String(value)).toString('hex')));
  }
  return TAG + field + hex;
}

function spaced(text: string): string {
  return /^[ -~\s]*$/.test(text) ? text : text.replaceAll(TAG, ' ').replace(UNSPACED, ' $& ');
}

function collectWords(value: unknown, words: string[]): string[] {
  if (typeof value === 'string') words.push(value);
  else if (typeof value === 'object' && value !== null) {
    for (const key in value)
      if (!UNSEARCHED.has(key)) collectWords((value as JsonObject)[key], words);
  }
  return words;
}

/** The sentence that its row shows, and every text in it. */
function documentOf(event: EventGist, journal: JournalReader): string {
  const { kind } = event;
  const payload = JSON.parse(event.payload) as JsonObject;
  const callArguments =
    kind === 'tool.result' ? journal.argumentsOf(event, String(payload.call_id)) : undefined;
  const sentence = sentenceFor({ kind, payload, callArguments });
  const words = collectWords(kind === 'model.request' ? {} : payload, [sentence]).join(' ');
  let document = `${tag('k', event.kind)} ${spaced(words.slice(0, MOST_CHARACTERS_PER_EVENT))}`;
  if (event.run !== null) document += ` ${tag('r', event.run)}`;
  if (event.parent_run !== null) document += ` ${tag('r', event.parent_run)}`;
  if (event.want !== null)
    document += ` ${tag('w', event.want)} ${tag('d', `${event.want}:${event.round}`)}`;
  return isProblem({ kind: event.kind, payload } as JournalEvent)
    ? `${document} ${tag('p', 1)}`
    : document;
}

/** Only letters and digits reach FTS5, always quoted, so a query is never read as its syntax. */
function matchOf(query: TimelineQuery, lastIsPrefix: boolean): string {
  const { text = '', kinds, problems, run, want, round } = query;
  const words = spaced(text).match(/[\p{L}\p{N}\p{M}]+\*?/gu) ?? [];
  const terms = words.map((word, index) => {
    const prefix = word.endsWith('*') || (lastIsPrefix && index === words.length - 1);
    return `"${word.replace('*', '')}"${prefix ? '*' : ''}`;
  });
  if (kinds?.length) terms.push(`(${kinds.map((kind) => `"${tag('k', kind)}"`).join(' OR ')})`);
  if (problems) terms.push(`"${tag('p', 1)}"`);
  if (run !== undefined) terms.push(`"${tag('r', run)}"`);
  if (want !== undefined)
    terms.push(`"${round === undefined ? tag('w', want) : tag('d', `${want}:${round}`)}"`);
  return terms.join(' AND ');
}

export function discardSearchIndex(dataDirectory: string): void {
  for (const suffix of ['', '-wal', '-shm'])
    rmSync(join(dataDirectory, SEARCH_FILE + suffix), { force: true });
}

/** Full-text search over a journal. It blocks while it works, so keep it off the main thread. */
export class SearchIndex {
  readonly #journal: JournalReader;
  readonly #database: SqliteDatabase;

  constructor(dataDirectory: string, journal: JournalReader) {
    this.#journal = journal;
    const path = join(dataDirectory, SEARCH_FILE);
    let database = new SqliteDatabase(path);
    if (!this.#isUsable(database)) {
      database.close();
      discardSearchIndex(dataDirectory);
      database = new SqliteDatabase(path);
      database.useWriteAheadLog();
      database.exec(SCHEMA);
    }
    database.useWriteAheadLog();
    this.#database = database;
  }

  /** Indexes one batch from the stored cursor. Returns the last sequence indexed, if any was. */
  catchUpOnce(): number | undefined {
    const database = this.#database;
    if (this.#journal.head().seq <= this.#cursor(database).seq) return undefined;
    return database.transaction(() => {
      const events = this.#journal.gists(this.#cursor(database).seq, BATCH_EVENTS);
      for (const event of events)
        database.run(
          'INSERT INTO search (rowid, words) VALUES (?, ?)',
          BigInt(event.seq),
          documentOf(event, this.#journal),
        );
      const last = this.#journal.get(events.at(-1)?.seq ?? 0);
      if (last)
        database.run('REPLACE INTO cursor (id, seq, hash) VALUES (1, ?, ?)', last.seq, last.hash);
      return last?.seq;
    });
  }

  /** Journal sequences, newest first. */
  find(query: TimelineQuery, limit: number): number[] {
    const whole = matchOf(query, false);
    if (!whole) return [];
    const found = this.#rows(whole, query, limit);
    const foundWhole = found.length > 0 || !query.text || this.#rows(whole, {}, 1).length > 0;
    return foundWhole ? found : this.#rows(matchOf(query, true), query, limit);
  }

  close(): void {
    this.#database.close();
  }

  #rows(
    match: string,
    { after = 0, before = Number.MAX_SAFE_INTEGER }: TimelineQuery,
    limit: number,
  ): number[] {
    // FTS5 seeks by rowid only when the bounds are integers, and a JavaScript number binds as a real.
    const sql =
      'SELECT rowid FROM search WHERE search MATCH ? AND rowid > ? AND rowid < ? ORDER BY rowid DESC LIMIT ?';
    return this.#database
      .all<{ rowid: number }>(sql, match, BigInt(after), BigInt(before), limit)
      .map(({ rowid }) => rowid);
  }

  #cursor(database: SqliteDatabase): { seq: number; hash?: string } {
    return (
      database.get<{ seq: number; hash: string }>('SELECT seq, hash FROM cursor') ?? { seq: 0 }
    );
  }

  #isUsable(database: SqliteDatabase): boolean {
    try {
      if (database.version !== FORMAT) return false;
      const { seq, hash } = this.#cursor(database);
      return this.#journal.get(seq)?.hash === hash;
    } catch (error) {
      if (codeOf(error) === 'database_damaged') return false;
      throw error;
    }
  }
}
