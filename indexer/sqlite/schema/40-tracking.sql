-- What the owner derives from its decisions in order to place new articles. Events stay here and not in
-- memory; one is read only when an article resembles one of its reports, however long it has been dormant.

CREATE TABLE identities (mark BLOB PRIMARY KEY, number INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE cells (number INTEGER PRIMARY KEY, cells BLOB NOT NULL, traits BLOB NOT NULL);
CREATE TRIGGER analysis_added AFTER INSERT ON analyses BEGIN DELETE FROM cells WHERE number = new.number; END;

-- The latest reports that have a term among their heaviest.
CREATE TABLE postings (key INTEGER PRIMARY KEY, reports BLOB NOT NULL);

CREATE TABLE bands (band INTEGER NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (band, number)) WITHOUT ROWID;

-- One row: the document frequencies of the reports up to an article number.
CREATE TABLE frequencies (counted_to INTEGER NOT NULL, counts BLOB NOT NULL);
