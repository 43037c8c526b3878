export const journalAndRuns = `
-- AUTOINCREMENT remembers the highest sequence, so that a missing last event shows.
CREATE TABLE events (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  format INTEGER NOT NULL,
  run TEXT,
  run_seq INTEGER,
  parent_run TEXT,
  dispatch TEXT,
  want TEXT,
  round INTEGER,
  kind TEXT NOT NULL,
  source TEXT NOT NULL,
  marks TEXT NOT NULL,
  time TEXT NOT NULL,
  salt TEXT NOT NULL,
  payload_hash TEXT NOT NULL,
  prev_hash TEXT NOT NULL,
  hash TEXT NOT NULL,
  payload TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX events_by_run ON events (run, run_seq) WHERE run IS NOT NULL;
CREATE INDEX events_by_want ON events (want) WHERE want IS NOT NULL;
CREATE INDEX events_of_deals ON events (want, round) WHERE kind GLOB 'deal.*';
CREATE INDEX events_of_deals_in_order ON events (seq) WHERE kind GLOB 'deal.*';
CREATE TRIGGER events_refuse_update BEFORE UPDATE ON events
  BEGIN SELECT RAISE(ABORT, 'The journal is append-only.'); END;
CREATE TRIGGER events_refuse_delete BEFORE DELETE ON events
  BEGIN SELECT RAISE(ABORT, 'The journal is append-only.'); END;

CREATE TABLE parts (hash TEXT PRIMARY KEY, text TEXT NOT NULL) STRICT;
CREATE TRIGGER parts_refuse_update BEFORE UPDATE ON parts
  BEGIN SELECT RAISE(ABORT, 'The journal is append-only.'); END;
CREATE TRIGGER parts_refuse_delete BEFORE DELETE ON parts
  BEGIN SELECT RAISE(ABORT, 'The journal is append-only.'); END;

-- One row per metered event, so that a cap or a chart need not parse payloads.
CREATE TABLE model_calls (
  seq INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  run TEXT,
  want TEXT,
  round INTEGER,
  model TEXT NOT NULL,
  input_tokens INTEGER NOT NULL,
  cached_input_tokens INTEGER NOT NULL,
  output_tokens INTEGER NOT NULL,
  usd REAL,
  estimated INTEGER NOT NULL
) STRICT;
CREATE INDEX model_calls_by_time ON model_calls (at);
CREATE INDEX model_calls_by_want ON model_calls (want, round) WHERE want IS NOT NULL;

CREATE TABLE runs (
  id TEXT PRIMARY KEY,
  purpose TEXT NOT NULL,
  title TEXT NOT NULL,
  status TEXT NOT NULL,
  requested_mode TEXT NOT NULL,
  model TEXT NOT NULL,
  want TEXT,
  round INTEGER,
  dispatch TEXT,
  parent_run TEXT,
  folder TEXT NOT NULL,
  iterations INTEGER NOT NULL,
  due_at INTEGER,
  timer_note TEXT,
  created_at TEXT NOT NULL,
  updated_at TEXT NOT NULL,
  usage TEXT,
  suspension TEXT,
  result TEXT,
  goal TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_purpose ON runs (purpose);
CREATE INDEX runs_by_parent ON runs (parent_run) WHERE parent_run IS NOT NULL;
CREATE INDEX runs_by_dispatch ON runs (dispatch) WHERE dispatch IS NOT NULL;

CREATE TABLE checkpoints (
  run TEXT PRIMARY KEY,
  data TEXT NOT NULL,
  event_cursor INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  updated_at TEXT NOT NULL
) STRICT;

CREATE TABLE knowledge (namespace TEXT PRIMARY KEY, data TEXT NOT NULL, revision INTEGER NOT NULL) STRICT;

CREATE TABLE tallies (
  run TEXT NOT NULL,
  name TEXT NOT NULL,
  count REAL NOT NULL,
  PRIMARY KEY (run, name)
) STRICT, WITHOUT ROWID;

-- Private: the unredacted transcript of each open wake. Never export it.
CREATE TABLE wake_entries (
  run TEXT NOT NULL,
  position INTEGER NOT NULL,
  entry TEXT NOT NULL,
  PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE notices (
  key TEXT PRIMARY KEY,
  notice TEXT NOT NULL,
  raised_at TEXT NOT NULL,
  dismissed INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE commands (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  args TEXT NOT NULL,
  reply TEXT
) STRICT;

CREATE TABLE approvals (
  id TEXT PRIMARY KEY,
  run TEXT NOT NULL,
  tool TEXT NOT NULL,
  verdict TEXT CHECK (verdict IN ('approved', 'denied')),
  comment TEXT
) STRICT;
`;
