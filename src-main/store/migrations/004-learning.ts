export const learning = `
-- One row per scored piece of work. \`seq\` is the event that closed it.
CREATE TABLE learning_tasks (
  seq INTEGER PRIMARY KEY,
  session TEXT NOT NULL,
  kind TEXT NOT NULL,
  record TEXT NOT NULL
) STRICT;
CREATE INDEX learning_tasks_by_session ON learning_tasks (session);
CREATE INDEX learning_tasks_by_kind ON learning_tasks (kind);

CREATE TABLE learning_reads (
  task INTEGER NOT NULL,
  rule TEXT NOT NULL,
  PRIMARY KEY (task, rule)
) STRICT, WITHOUT ROWID;
CREATE INDEX learning_reads_by_rule ON learning_reads (rule, task);

CREATE TABLE learning_notices (
  id TEXT PRIMARY KEY,
  status TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  record TEXT NOT NULL
) STRICT;
CREATE INDEX learning_notices_by_status ON learning_notices (status);
CREATE INDEX learning_notices_by_fingerprint ON learning_notices (fingerprint);

CREATE TABLE learning_rules (id TEXT PRIMARY KEY, status TEXT NOT NULL, record TEXT NOT NULL) STRICT;

CREATE TABLE learning_cases (id TEXT PRIMARY KEY, kind TEXT NOT NULL, record TEXT NOT NULL) STRICT;

-- Where the journal holds learning's own entries, so that listing them scans nothing else.
CREATE TABLE learning_entries (seq INTEGER PRIMARY KEY) STRICT;
`;
