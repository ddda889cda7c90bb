-- What the owner derives from its decisions in order to place new articles. Events stay here and not in
-- memory; one is read only when an article resembles one of its reports, however long it has been dormant.

CREATE TABLE identities (mark BLOB PRIMARY KEY, number INTEGER NOT NULL) WITHOUT ROWID;

-- A cache, in the order of making.
CREATE TABLE cells (
    made INTEGER PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    cells BLOB NOT NULL,
    traits BLOB NOT NULL
);

-- The latest reports that have a term among their heaviest.
CREATE TABLE postings (key INTEGER PRIMARY KEY, reports BLOB NOT NULL);

CREATE TABLE bands (band INTEGER NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (band, number)) WITHOUT ROWID;

-- One row: the document frequencies of the reports up to an article number.
CREATE TABLE frequencies (counted_to INTEGER NOT NULL, counts BLOB NOT NULL);
