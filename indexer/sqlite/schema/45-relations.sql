-- Which events quote which as look-alikes. It is derived from their records.
CREATE TABLE look_alikes (other_id TEXT NOT NULL, event_id TEXT NOT NULL, PRIMARY KEY (other_id, event_id)) WITHOUT ROWID;
CREATE INDEX look_alikes_by_event ON look_alikes (event_id);
-- Events to describe again because a look-alike changed.
CREATE TABLE outdated (event_id TEXT PRIMARY KEY) WITHOUT ROWID;

-- When an event is merged away or pruned, those that pointed to it are redone.
CREATE VIEW ended (event_id) AS SELECT NULL;
CREATE TRIGGER forget_ended INSTEAD OF INSERT ON ended BEGIN
    INSERT OR IGNORE INTO outdated SELECT event_id FROM look_alikes WHERE other_id = new.event_id;
    DELETE FROM look_alikes WHERE event_id = new.event_id;
    DELETE FROM outdated WHERE event_id = new.event_id;
END;
CREATE TRIGGER record_withdrawn AFTER UPDATE OF record ON events WHEN new.record IS NULL
BEGIN INSERT INTO ended VALUES (new.id); END;
CREATE TRIGGER record_deleted AFTER DELETE ON events
BEGIN INSERT INTO ended VALUES (old.id); END;
