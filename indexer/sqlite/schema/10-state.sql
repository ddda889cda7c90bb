-- The owner's decisions. Every other table can be rebuilt from these.

-- Texts and analyses lie apart, so that moving an article between events rewrites one short row.
CREATE TABLE articles (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    given_id TEXT NOT NULL,  -- the id that it came with, which another article may have taken
    digests BLOB NOT NULL,   -- of every version seen, so that a replay cannot undo a correction
    moment REAL NOT NULL,
    stored_at REAL NOT NULL,
    outlet TEXT NOT NULL,
    copy_of TEXT,            -- the earliest published article with the same text
    event_id TEXT,
    reason TEXT NOT NULL DEFAULT '',
    clustered INTEGER NOT NULL DEFAULT 0,  -- whether co-clustering has seen it
    follows TEXT,            -- the first stored article with the same text, which clustering goes by
    undated_at REAL          -- when it arrived, if it has no believable date
);
CREATE INDEX articles_by_event ON articles (event_id, moment);
CREATE INDEX articles_by_report ON articles (follows) WHERE follows IS NOT NULL;
CREATE INDEX articles_by_age ON articles (coalesce(undated_at, moment));
CREATE INDEX articles_to_cluster ON articles (number) WHERE NOT clustered;

-- `packing.py` has the forms of these two.
CREATE TABLE texts (number INTEGER PRIMARY KEY, text BLOB NOT NULL);
CREATE TABLE analyses (number INTEGER PRIMARY KEY, analysis BLOB NOT NULL);

CREATE TABLE events (
    id TEXT PRIMARY KEY,
    merged_into TEXT,  -- always a current event
    split_from TEXT,
    name TEXT,         -- the title that an analyst gave
    stale INTEGER NOT NULL DEFAULT 1,  -- 1: its members changed since it was described; 2: a job is describing it
    first_at REAL,
    last_at REAL,
    record BLOB        -- null until described, and once merged away
);
CREATE INDEX events_by_successor ON events (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX events_by_end ON events (last_at);
CREATE INDEX events_to_describe ON events (id) WHERE stale;

CREATE TABLE rejects (
    key TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    reason TEXT NOT NULL,
    payload BLOB NOT NULL,
    refused_at REAL  -- format 1 did not note it; the first pruning does
);

-- Small state as JSON: the clock, the input position, corrections, alerts sent.
CREATE TABLE entries (key TEXT PRIMARY KEY, value BLOB NOT NULL);
