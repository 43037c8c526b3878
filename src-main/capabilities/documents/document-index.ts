import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Database } from '../../runtime/database.ts';
import { wordsOf } from '../text/words.ts';
import type { Passage } from './passages.ts';

export interface FoundPassage extends Passage {
  document: string;
}

export interface IndexedDocument {
  name: string;
  stamp: string | null;
  problem: string | null;
  passages: number;
}

/** Few enough rows for one transaction to go unnoticed by the window. */
const BATCH = 100;
const MOST_QUERY_WORDS = 24;

/** FTS5 splits at spaces, so scripts that have none are indexed a character at a time. */
function spaced(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, ' $& ');
}

/** The searchable copy of the documents. Writes go in small batches, with pauses between. */
export class DocumentIndex {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  documents(): IndexedDocument[] {
    return this.database.all(
      `SELECT name, stamp, problem, (SELECT count(*) FROM passages WHERE document = name) AS passages
       FROM documents ORDER BY name`,
    );
  }

  /** Empties a document's entry and leaves it unstamped, so that a crash here is made up for. */
  async reset(name: string, signal: AbortSignal): Promise<void> {
    this.stamp(name, null);
    const removeSome = `DELETE FROM passages WHERE id IN (SELECT id FROM passages WHERE document = ? LIMIT ${BATCH})`;
    while (this.database.run(removeSome, name) > 0) await yieldToOthers(undefined, { signal });
  }

  async remove(name: string, signal: AbortSignal): Promise<void> {
    await this.reset(name, signal);
    this.database.run('DELETE FROM documents WHERE name = ?', name);
  }

  async add(name: string, passages: Iterable<Passage>, signal: AbortSignal): Promise<void> {
    let position = 0;
    let batch: Passage[] = [];
    const write = (): void =>
      this.database.transaction(() => {
        for (const passage of batch) this.insert(name, position++, passage);
      });
    for (const passage of passages) {
      if (batch.push(passage) < BATCH) continue;
      write();
      batch = [];
      await yieldToOthers(undefined, { signal });
    }
    write();
  }

  stamp(name: string, stamp: string | null, problem: string | null = null): void {
    const sql = 'INSERT OR REPLACE INTO documents (name, stamp, problem) VALUES (?, ?, ?)';
    this.database.run(sql, name, stamp, problem);
  }

  /** Best first. The query is only ever words, never FTS5 syntax. */
  search(query: string, limit: number): FoundPassage[] {
    const phrases = wordsOf(query)
      .slice(0, MOST_QUERY_WORDS)
      .map((word) => `"${spaced(word).replaceAll('"', '""')}"`);
    if (phrases.length === 0) return [];
    return this.database.all(
      `SELECT document, page, text FROM passages JOIN (
         SELECT rowid AS id, rank FROM passage_words WHERE passage_words MATCH ? ORDER BY rank LIMIT ?
       ) AS best USING (id) ORDER BY best.rank`,
      phrases.join(' OR '),
      limit,
    );
  }

  private insert(name: string, position: number, { page, text }: Passage): void {
    // Another process may be indexing the same file.
    const added = this.database.run(
      'INSERT OR IGNORE INTO passages (document, position, page, text) VALUES (?, ?, ?, ?)',
      name,
      position,
      page,
      text,
    );
    if (added === 0) return;
    const sql = 'INSERT INTO passage_words (rowid, words) VALUES (last_insert_rowid(), ?)';
    this.database.run(sql, spaced(position === 0 ? `${name}\n${text}` : text));
  }
}
