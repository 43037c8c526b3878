import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { EventMark } from '../../src-shared/events/index.ts';
import { Failure, InputError } from '../../src-shared/failure.ts';
import type { Clock } from '../system/clock.ts';
import { createRedactor } from '../runtime/redactor.ts';
import type { Storage } from '../runtime/storage.ts';
import { createArtifacts } from './artifacts.ts';
import { ChangeWatcher } from './changes.ts';
import { createInbox } from './inbox.ts';
import { SqliteJournal } from './journal.ts';
import { takeLease } from './lease.ts';
import { JOURNAL_MIGRATIONS, migrate, needsMigration } from './migrations/index.ts';
import { SqliteRunStore } from './runs.ts';
import { createSpend } from './spend.ts';
import { JOURNAL_FILE, SqliteDatabase, storageFailure, wayOutOfDamage } from './sqlite.ts';
import { createState } from './state.ts';
import { renameSync } from '../system/rename.ts';

export { JOURNAL_FILE };

/** Its presence says that a journal was begun here, so that a lost one is not replaced in silence. */
const BEGUN_FILE = 'journal.begun';

const MIGRATION_TRIES = 25;

export interface AgentStore extends Storage {
  database: SqliteDatabase;
  close(): void;
}

export interface StoreOptions {
  clock: Clock;
  marks?: () => readonly EventMark[];
}

export async function openAgentStore(
  dataDirectory: string,
  options: StoreOptions,
): Promise<AgentStore> {
  return storeOver(await openJournalDatabase(dataDirectory), dataDirectory, options);
}

/** A store that lasts until it is closed: its journal is in memory, and its files are temporary. */
export function openPassingStore(options: StoreOptions): AgentStore {
  const database = new SqliteDatabase(':memory:');
  migrate(database, JOURNAL_MIGRATIONS);
  const files = join(tmpdir(), `toll-harness-${randomUUID()}`);
  const store = storeOver(database, files, options);
  return {
    ...store,
    close() {
      store.close();
      rmSync(files, { recursive: true, force: true });
    },
  };
}

function storeOver(
  database: SqliteDatabase,
  dataDirectory: string,
  options: StoreOptions,
): AgentStore {
  const { clock } = options;
  const redactor = createRedactor();
  const journal = new SqliteJournal(database, { ...options, redactor });
  const changes = new ChangeWatcher(database);
  return {
    database,
    journal,
    redactor,
    runs: new SqliteRunStore(database, clock),
    artifacts: createArtifacts(dataDirectory),
    spend: createSpend(database),
    state: createState(() => database),
    inbox: createInbox({ database, journal, redactor, clock }),
    onChange: (listener) => changes.subscribe(listener),
    close() {
      changes.close();
      database.close();
    },
  };
}

async function openJournalDatabase(dataDirectory: string): Promise<SqliteDatabase> {
  const path = join(dataDirectory, JOURNAL_FILE);
  const begun = join(dataDirectory, BEGUN_FILE);
  let database: SqliteDatabase | undefined;
  try {
    if (existsSync(begun) && !statSync(path, { throwIfNoEntry: false })?.size) {
      const message = `${path} is missing or empty, though this agent had a record. ${wayOutOfDamage(path)}`;
      throw new Failure('needs-owner', 'database_damaged', message);
    }
    mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
    // SQLite gives its side files the mode of the main one. An existing file is never opened here.
    if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: 0o600 });
    database = new SqliteDatabase(path);
    await migrateUnderLease(database, dataDirectory);
    database.useWriteAheadLog();
    if (!existsSync(begun)) writeFileSync(begun, '');
    return database;
  } catch (error) {
    database?.close();
    throw storageFailure(error, path);
  }
}

async function migrateUnderLease(database: SqliteDatabase, dataDirectory: string): Promise<void> {
  for (let tries = 0; needsMigration(database, JOURNAL_MIGRATIONS); tries++) {
    if (tries === MIGRATION_TRIES) {
      const message = `An older Toll Harness is running the agent in ${dataDirectory}. Stop it, so that this one can upgrade its record.`;
      throw new Failure('needs-owner', 'older_runner', message);
    }
    const lease = await takeLease(dataDirectory);
    if (!lease) continue;
    try {
      database.useWriteAheadLog();
      migrate(database, JOURNAL_MIGRATIONS);
    } finally {
      lease.release();
    }
  }
}

/** Moves a damaged journal out of the way, whole, so that a new one can begin. Returns its new path. */
export async function setJournalAside(dataDirectory: string, now: number): Promise<string> {
  const lease = await takeLease(dataDirectory);
  if (!lease) {
    const message =
      'Another process is running this agent, and has its record open. Stop it first.';
    throw new InputError('already_running', message);
  }
  try {
    return moveJournal(dataDirectory, now);
  } finally {
    lease.release();
  }
}

function moveJournal(dataDirectory: string, now: number): string {
  const path = join(dataDirectory, JOURNAL_FILE);
  const kept = join(
    dataDirectory,
    `journal.damaged-${new Date(now).toISOString().replace(/\D/g, '')}.sqlite3`,
  );
  for (const suffix of ['', '-wal', '-shm']) {
    if (existsSync(path + suffix)) renameSync(path + suffix, kept + suffix);
  }
  rmSync(join(dataDirectory, BEGUN_FILE), { force: true });
  return kept;
}
