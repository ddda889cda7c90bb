-- From format 1 to format 2. It must leave exactly the tables and triggers of a new folder.

ALTER TABLE publication ADD COLUMN migrated_at INTEGER NOT NULL DEFAULT 0;
UPDATE publication SET migrated_at = (SELECT coalesce(max(sequence), 0) FROM changes);

CREATE TABLE cursors (sink TEXT PRIMARY KEY, sequence INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO cursors SELECT 'kafka', sequence FROM publication WHERE archive != '';
ALTER TABLE publication DROP COLUMN sequence;

-- Originals and retention.
DROP TRIGGER article_updated;
ALTER TABLE articles ADD COLUMN follows TEXT;
ALTER TABLE articles ADD COLUMN undated_at REAL;
ALTER TABLE rejects ADD COLUMN refused_at REAL;
UPDATE articles SET follows = copy_of WHERE copy_of NOT NULL;
UPDATE articles SET undated_at = undated_at(article) FROM texts WHERE texts.number = articles.number;
UPDATE events SET stale = 1 WHERE id IN (SELECT event_id FROM articles WHERE undated_at NOT NULL);
DROP INDEX articles_by_original;
CREATE INDEX articles_by_report ON articles (follows) WHERE follows IS NOT NULL;
CREATE INDEX articles_by_age ON articles (coalesce(undated_at, moment));

-- Stories.
CREATE TABLE stories (
    id TEXT PRIMARY KEY,
    merged_into TEXT,
    series TEXT,
    stale INTEGER NOT NULL DEFAULT 1,
    first_at REAL,
    last_at REAL,
    record BLOB,
    name TEXT
);
CREATE INDEX stories_by_successor ON stories (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX stories_to_describe ON stories (id) WHERE stale;

ALTER TABLE events ADD COLUMN story_id TEXT;
ALTER TABLE articles ADD COLUMN story_id TEXT;
CREATE INDEX events_by_story ON events (story_id) WHERE story_id IS NOT NULL;
CREATE INDEX articles_by_story ON articles (story_id, moment) WHERE story_id IS NOT NULL;

CREATE TRIGGER article_moved AFTER UPDATE OF event_id ON articles WHEN new.event_id IS NOT old.event_id BEGIN
    UPDATE articles SET story_id = (SELECT story_id FROM events WHERE id = new.event_id)
    WHERE number = new.number AND story_id IS NOT (SELECT story_id FROM events WHERE id = new.event_id);
END;
CREATE TRIGGER event_moved AFTER UPDATE OF story_id ON events WHEN new.story_id IS NOT old.story_id BEGIN
    UPDATE articles SET story_id = new.story_id WHERE event_id = new.id;
    UPDATE events SET stale = 1 WHERE id = new.id AND merged_into IS NULL;
    UPDATE stories SET stale = 1 WHERE id IN (old.story_id, new.story_id) AND merged_into IS NULL;
END;
CREATE TRIGGER story_changed AFTER UPDATE OF story_id, event_id, copy_of, digests ON articles
WHEN coalesce(old.story_id, new.story_id) IS NOT NULL BEGIN
    UPDATE stories SET stale = 1 WHERE id IN (old.story_id, new.story_id) AND merged_into IS NULL AND stale != 1;
END;

CREATE TRIGGER story_added AFTER INSERT ON stories
BEGIN INSERT INTO changed VALUES ('story', new.id); END;
CREATE TRIGGER story_updated AFTER UPDATE OF merged_into, name, record ON stories
BEGIN INSERT INTO changed VALUES ('story', new.id); END;
CREATE TRIGGER story_deleted AFTER DELETE ON stories
BEGIN INSERT INTO changed VALUES ('story', old.id); END;
CREATE TRIGGER article_updated AFTER UPDATE OF digests, moment, copy_of, follows, event_id, story_id, reason ON articles
BEGIN INSERT INTO changed VALUES ('article', new.id); END;
DROP TRIGGER event_updated;
CREATE TRIGGER event_updated AFTER UPDATE OF merged_into, name, story_id, record ON events
BEGIN INSERT INTO changed VALUES ('event', new.id); END;

-- Packed texts and analyses, which the step then moves over and indexes.
DROP TRIGGER text_added;
DROP TRIGGER text_deleted;
DROP TRIGGER text_cut_again;
DROP TRIGGER analysis_added;
DROP TABLE fulltext;
ALTER TABLE texts RENAME TO plain_texts;
ALTER TABLE analyses RENAME TO plain_analyses;
CREATE TABLE texts (number INTEGER PRIMARY KEY, text BLOB NOT NULL);
CREATE TABLE analyses (number INTEGER PRIMARY KEY, analysis BLOB NOT NULL);
CREATE VIRTUAL TABLE fulltext USING fts5 (
    tokens,
    content = '',
    tokenize = "ascii tokenchars '!""#$%&''()*+,-./:;<=>?@[\]^_`{|}~'"
);
INSERT INTO fulltext (fulltext, rank) VALUES ('hashsize', 16777216), ('automerge', 8);

-- Terms as typed, and names that analysts gave.
CREATE VIRTUAL TABLE exact USING fts5 (
    tokens,
    content = '',
    tokenize = "ascii tokenchars '!""#$%&''()*+,-./:;<=>?@[\]^_`{|}~'"
);
INSERT INTO exact (exact, rank) VALUES ('hashsize', 16777216), ('automerge', 8);

CREATE INDEX events_with_names ON events (id) WHERE name IS NOT NULL;
CREATE INDEX stories_with_names ON stories (id) WHERE name IS NOT NULL;

-- Topics go, and look-alikes stay.
CREATE INDEX look_alikes_by_event ON look_alikes (event_id);
CREATE TABLE outdated (event_id TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO outdated SELECT event_id FROM described WHERE outdated;
DROP TRIGGER forget_ended;
CREATE TRIGGER forget_ended INSTEAD OF INSERT ON ended BEGIN
    INSERT OR IGNORE INTO outdated SELECT event_id FROM look_alikes WHERE other_id = new.event_id;
    DELETE FROM look_alikes WHERE event_id = new.event_id;
    DELETE FROM outdated WHERE event_id = new.event_id;
END;
DROP TABLE described;
DROP TABLE event_features;

-- What the tracker derives. The next owner finds no frequencies, and derives it all again.
DROP TABLE profiles;
DROP TABLE profile_keys;
DROP TABLE cells;
DELETE FROM frequencies;
CREATE TABLE cells (
    made INTEGER PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    cells BLOB NOT NULL,
    traits BLOB NOT NULL
);
CREATE TABLE postings (key INTEGER PRIMARY KEY, reports BLOB NOT NULL);
