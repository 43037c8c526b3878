import Database from 'better-sqlite3';

/** Only ever added to. Each commits together with its version. */
const migrations = [
  {
    version: 1,
    sql: `
      CREATE TABLE agents (id TEXT PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, document TEXT NOT NULL);
      CREATE TABLE wants (
        id TEXT PRIMARY KEY, live INTEGER NOT NULL, due_at INTEGER,
        summary TEXT NOT NULL, document TEXT NOT NULL);
      CREATE INDEX wants_live ON wants (live) WHERE live = 1;
      CREATE INDEX wants_due ON wants (due_at) WHERE due_at IS NOT NULL;
      CREATE TABLE proposals (
        id TEXT PRIMARY KEY, want_id TEXT NOT NULL, agent_id TEXT NOT NULL, deal_id TEXT UNIQUE,
        version INTEGER NOT NULL, listing TEXT NOT NULL);
      CREATE INDEX proposals_by_agent ON proposals (agent_id, version);
      CREATE TABLE replays (
        scope TEXT NOT NULL, key TEXT NOT NULL, request_hash TEXT NOT NULL,
        status INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (scope, key));
      CREATE TABLE blobs (sha256 TEXT PRIMARY KEY, bytes BLOB NOT NULL);
      CREATE TABLE receipts (deal_id TEXT PRIMARY KEY, agent_id TEXT NOT NULL, want TEXT NOT NULL, line TEXT NOT NULL);
      CREATE INDEX receipts_by_agent ON receipts (agent_id);
      CREATE TABLE ledger (seq INTEGER PRIMARY KEY, deal_id TEXT NOT NULL, hash TEXT NOT NULL, line TEXT NOT NULL);
      CREATE INDEX ledger_by_deal ON ledger (deal_id);
      CREATE TABLE deliveries (
        cursor INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        open INTEGER NOT NULL, document TEXT NOT NULL);
      CREATE INDEX deliveries_open ON deliveries (agent_id) WHERE open = 1;`,
  },
];

export function openDatabase(file: string): Database.Database {
  const database = new Database(file);
  try {
    migrate(database, file);
    return database;
  } catch (error) {
    database.close();
    if (!(error instanceof Database.SqliteError)) throw error;
    throw new Error(
      `The Practice Bench cannot read ${file} (${error.message}). Move that file away to start afresh.`,
      { cause: error },
    );
  }
}

function migrate(database: Database.Database, file: string): void {
  const current = database.pragma('user_version', { simple: true }) as number;
  if (current > migrations.length) {
    throw new Error(`${file} was written by a newer Toll Harness. Update the app to open it.`);
  }
  database.pragma('journal_mode = WAL');
  database.pragma('synchronous = NORMAL');
  for (const { version, sql } of migrations.slice(current)) {
    database.transaction(() => {
      database.exec(sql);
      database.pragma(`user_version = ${version}`);
    })();
  }
}
