-- Where each character stands, for finding a term as it was typed.
CREATE VIRTUAL TABLE exact USING fts5 (
    tokens,
    content = '',
    tokenize = "ascii tokenchars '!""#$%&''()*+,-./:;<=>?@[\]^_`{|}~'"
);
INSERT INTO exact (exact, rank) VALUES ('hashsize', 16777216), ('automerge', 8);

CREATE INDEX events_with_names ON events (id) WHERE name IS NOT NULL;
CREATE INDEX stories_with_names ON stories (id) WHERE name IS NOT NULL;
