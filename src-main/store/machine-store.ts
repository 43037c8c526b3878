import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { migrate, needsMigration } from './migrations/index.ts';
import { SqliteDatabase } from './sqlite.ts';

const MACHINE_MIGRATIONS: readonly string[] = [
  `CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
   CREATE TABLE agents (
     id TEXT PRIMARY KEY,
     name TEXT NOT NULL,
     config_path TEXT NOT NULL UNIQUE,
     archived_at TEXT
   ) STRICT;
   CREATE TABLE daily_spend (day INTEGER NOT NULL, agent TEXT NOT NULL, usd REAL NOT NULL,
     PRIMARY KEY (day, agent)) STRICT;
   CREATE TABLE calls_in_flight (id TEXT PRIMARY KEY, pid INTEGER NOT NULL, usd REAL,
     began_at INTEGER NOT NULL) STRICT;`,
  // A restored agent keeps its id, so several removed folders can share one.
  `ALTER TABLE agents RENAME TO agents_by_id;
   CREATE TABLE agents (
     config_path TEXT PRIMARY KEY,
     id TEXT NOT NULL,
     name TEXT NOT NULL,
     archived_at TEXT
   ) STRICT;
   INSERT INTO agents SELECT config_path, id, name, archived_at FROM agents_by_id ORDER BY rowid;
   DROP TABLE agents_by_id;
   CREATE UNIQUE INDEX listed_agents ON agents (id) WHERE archived_at IS NULL;`,
  // A row with no device is a link that is not yet used.
  `CREATE TABLE sign_ins (
     secret_hash TEXT PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     device TEXT,
     made_at INTEGER NOT NULL,
     used_at INTEGER NOT NULL,
     expires_at INTEGER NOT NULL
   ) STRICT;`,
];

/** What one home keeps across its agents: their list, app settings and the shared daily spend. */
export function openMachineDatabase(home: string): SqliteDatabase {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const database = new SqliteDatabase(join(home, 'machine.sqlite3'));
  try {
    needsMigration(database, MACHINE_MIGRATIONS);
    database.useWriteAheadLog();
    migrate(database, MACHINE_MIGRATIONS);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}
