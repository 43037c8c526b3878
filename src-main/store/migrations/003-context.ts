export const context = `
CREATE TABLE memories (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

-- The stamp is the file's size and time of change. It is null until every passage is in.
CREATE TABLE documents (name TEXT PRIMARY KEY, stamp TEXT, problem TEXT) STRICT;

CREATE TABLE passages (
  id INTEGER PRIMARY KEY,
  document TEXT NOT NULL,
  position INTEGER NOT NULL,
  page INTEGER,
  text TEXT NOT NULL,
  UNIQUE (document, position)
) STRICT;

CREATE VIRTUAL TABLE passage_words USING fts5(
  words,
  content = '',
  contentless_delete = 1,
  tokenize = 'porter unicode61 remove_diacritics 2'
);

CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
  DELETE FROM passage_words WHERE rowid = old.id;
END;
`;
