import { join } from 'node:path';
import { JOURNAL_FILE } from '../store/agent-store.ts';
import { JournalReader } from '../store/journal.ts';
import { SqliteDatabase } from '../store/sqlite.ts';

export interface OpenJournal {
  dataDirectory: string;
  journal: JournalReader;
  database: SqliteDatabase;
}

/** Reads an agent's journal through a read-only connection of its own, as a background task must. */
export async function withJournal<Result>(
  dataDirectory: string,
  read: (opened: OpenJournal) => Result | Promise<Result>,
): Promise<Result> {
  const database = new SqliteDatabase(join(dataDirectory, JOURNAL_FILE), { readonly: true });
  try {
    return await read({ dataDirectory, journal: new JournalReader(database), database });
  } finally {
    database.close();
  }
}
