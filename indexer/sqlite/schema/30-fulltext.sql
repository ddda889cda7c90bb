-- Text is segmented before it gets here, so every printable character but the space belongs to a term.
-- A batch is written as one segment, and eight are merged at a time, so a posting is rewritten seldom.
CREATE VIRTUAL TABLE fulltext USING fts5 (
    tokens,
    content = '',
    tokenize = "ascii tokenchars '!""#$%&''()*+,-./:;<=>?@[\]^_`{|}~'"
);
INSERT INTO fulltext (fulltext, rank) VALUES ('hashsize', 16777216), ('automerge', 8);

CREATE INDEX articles_by_moment ON articles (moment, id);
