-- Text is segmented before it gets here, so every printable character but the space belongs to a term.
CREATE VIRTUAL TABLE fulltext USING fts5 (
    search_text,
    content = 'texts',
    content_rowid = 'number',
    tokenize = "ascii tokenchars '!""#$%&''()*+,-./:;<=>?@[\]^_`{|}~'"
);

CREATE TRIGGER text_added AFTER INSERT ON texts BEGIN
    INSERT INTO fulltext (rowid, search_text) VALUES (new.number, new.search_text);
END;
CREATE TRIGGER text_deleted AFTER DELETE ON texts BEGIN
    INSERT INTO fulltext (fulltext, rowid, search_text) VALUES ('delete', old.number, old.search_text);
END;
-- New terms must reach a search server too, and suggested queries must be proven again.
CREATE TRIGGER text_cut_again AFTER UPDATE OF search_text ON texts BEGIN
    INSERT INTO fulltext (fulltext, rowid, search_text) VALUES ('delete', old.number, old.search_text);
    INSERT INTO fulltext (rowid, search_text) VALUES (new.number, new.search_text);
    INSERT INTO changed SELECT 'article', id FROM articles WHERE number = new.number;
    UPDATE events SET stale = 1 WHERE id = (SELECT event_id FROM articles WHERE number = new.number);
    UPDATE stories SET stale = 1 WHERE id = (SELECT story_id FROM articles WHERE number = new.number);
END;

CREATE INDEX articles_by_moment ON articles (moment, id);
