export const market = `
  CREATE TABLE loop_guard (
    work_key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    last_attempt_at TEXT NOT NULL,
    summary TEXT NOT NULL,
    reason TEXT,
    refusal TEXT,
    dispatches TEXT NOT NULL DEFAULT '[]',
    parked_at TEXT,
    told INTEGER NOT NULL DEFAULT 0,
    imported INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (work_key, fingerprint)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE step_dispatches (
    step TEXT NOT NULL,
    outside_input TEXT NOT NULL,
    work_key TEXT NOT NULL,
    dispatches INTEGER NOT NULL,
    PRIMARY KEY (step, outside_input, work_key)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE dispatches (id TEXT PRIMARY KEY, row TEXT NOT NULL) STRICT;

  CREATE TABLE dispatch_memos (
    dispatch TEXT NOT NULL,
    label TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (dispatch, label)
  ) STRICT;

  CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL UNIQUE,
    lane TEXT NOT NULL,
    dispatch TEXT,
    recovery TEXT NOT NULL,
    write TEXT NOT NULL,
    reply TEXT
  ) STRICT;
  CREATE INDEX outbox_owed ON outbox (lane, id) WHERE reply IS NULL;
  CREATE INDEX outbox_by_dispatch ON outbox (dispatch);

  CREATE TABLE reviewed_wants (
    want TEXT NOT NULL,
    round INTEGER NOT NULL,
    PRIMARY KEY (want, round)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE deal_milestones (
    want TEXT NOT NULL,
    round INTEGER NOT NULL,
    kind TEXT NOT NULL,
    identity TEXT NOT NULL,
    PRIMARY KEY (want, round, kind, identity)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE deals (
    want TEXT NOT NULL,
    round INTEGER NOT NULL,
    title TEXT NOT NULL,
    stage TEXT NOT NULL,
    proposal_id TEXT,
    deal_id TEXT,
    deadline TEXT,
    PRIMARY KEY (want, round)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX deals_by_stage ON deals (stage);

  CREATE TABLE item_queue (
    delivery INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    stage TEXT NOT NULL,
    item TEXT NOT NULL,
    keep_until INTEGER
  ) STRICT;
`;
