import { InputError } from '../../../src-shared/failure.ts';
import type { SqliteDatabase } from '../sqlite.ts';
import { journalAndRuns } from './001-journal.ts';
import { market } from './002-market.ts';
import { context } from './003-context.ts';
import { learning } from './004-learning.ts';
import { messages } from './005-messages.ts';
import { dealEntries } from './006-deal-entries.ts';
import { itemQueue } from './007-item-queue.ts';
import { guessedSpend } from './008-guessed-spend.ts';
import { dealIds } from './009-deal-ids.ts';

/** Numbered by position from 1. Only ever add to the end: users' databases hold the others. */
export const JOURNAL_MIGRATIONS: readonly string[] = [
  journalAndRuns,
  market,
  context,
  learning,
  messages,
  dealEntries,
  itemQueue,
  guessedSpend,
  dealIds,
];

/** True when migrations are due. A database from a newer release is refused, untouched. */
export function needsMigration(database: SqliteDatabase, migrations: readonly string[]): boolean {
  const { version } = database;
  if (version > migrations.length) {
    throw new InputError(
      'database_too_new',
      `${database.path} was written by a newer Toll Harness, and has been left as it is. Update this one to open it.`,
    );
  }
  return version < migrations.length;
}

/** Each migration commits together with its number. */
export function migrate(database: SqliteDatabase, migrations: readonly string[]): void {
  while (needsMigration(database, migrations)) {
    database.transaction(() => {
      const { version } = database;
      const next = migrations[version];
      if (next !== undefined) database.exec(`${next};\nPRAGMA user_version = ${version + 1}`);
    });
  }
}
