-- An index in SQLite. Its version is in database.py.

-- Ids are never used twice, since `terms` keeps those of deleted results: taking a row out of a contentless FTS5
-- table needs its exact terms again, and those may change with Python's version of Unicode.
CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    head TEXT NOT NULL, -- a record of JSON Lines, but for the words, lines and blocks
    letters TEXT,       -- the page's letters, run together
    text TEXT           -- JSON: its lines, their boxes and its signs
);

-- JSON: a page's words, lines and blocks. They are most of the bytes, and a search reads none of them.
CREATE TABLE bodies (id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE, body TEXT NOT NULL);

-- In metres from the Earth's centre.
CREATE TABLE points (id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE, x REAL, y REAL, z REAL);

-- A row for each sign: see page_text.py. Its rowid is the result's id, followed by 8 bits for the sign.
CREATE VIRTUAL TABLE terms USING fts5(sign, content='', columnsize=0, tokenize="ascii tokenchars '#=_@'");

-- The words that a query may have a slip in.
CREATE TABLE vocabulary (word TEXT PRIMARY KEY) WITHOUT ROWID;
