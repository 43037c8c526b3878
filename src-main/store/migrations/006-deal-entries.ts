export const dealEntries = `
-- Where a deal's knowledge or memory differs from the owner's. A null value hides the owner's entry.
CREATE TABLE deal_entries (
  want TEXT NOT NULL,
  round INTEGER NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('knowledge', 'memory')),
  key TEXT NOT NULL,
  value TEXT,
  UNIQUE (want, round, kind, key)
) STRICT;
`;
