"""Format 2 has stories. A routine series, which was a note in its events' records, becomes one.
It also has a log of corrections, in which those of format 1 get their lines.

Records are handled as plain maps, so that this step still works when today's types have changed.
Texts and analyses are the exception: a format that packs them otherwise must keep `packing.py` for this step.
"""

import sqlite3
from collections import defaultdict
from datetime import timedelta
from hashlib import blake2b
from pathlib import Path
from typing import Any

from msgspec import json, msgpack

from indexer.sqlite.packing import pack_analysis, pack_text, unpack_analysis
from indexer.sqlite.scripts import run_script
from indexer.sqlite.texts import TEXTS_AT_ONCE, index_afresh
from shimai.analysis import Analysis
from shimai.articles import Article

Record = dict[str, Any]


def migrate(db: sqlite3.Connection) -> None:
    db.create_function("undated_at", 1, _undated_at)
    run_script(db, Path(__file__).with_suffix(".sql"))
    _pack_and_index(db)
    upgrade_records(db)
    # Without ids, a title that was given, changed and given again would be taken for a replay.
    for number, body in db.execute("SELECT number, body FROM inbox WHERE kind = 'command'").fetchall():
        command = msgpack.encode(msgpack.decode(body) | {"id": f"waiting-{number}"})
        db.execute("UPDATE inbox SET body = ? WHERE number = ?", (command, number))


def _pack_and_index(db: sqlite3.Connection) -> None:
    """What has been moved is deleted at once, so that the new rows take its pages."""
    query = "SELECT * FROM plain_texts JOIN plain_analyses USING (number) ORDER BY number LIMIT ?"
    while rows := db.execute(query, (TEXTS_AT_ONCE,)).fetchall():
        for table in ("plain_texts", "plain_analyses"):
            db.execute(f"DELETE FROM {table} WHERE number <= ?", rows[-1][:1])
        for number, article, search_text, analysis in rows:
            text = pack_text(msgpack.decode(article, type=Article), search_text)
            db.execute("INSERT INTO texts VALUES (?, ?)", (number, text))
            packed = pack_analysis(msgpack.decode(analysis, type=Analysis))
            db.execute("INSERT INTO analyses VALUES (?, ?)", (number, packed))
    db.execute("DROP TABLE plain_texts")
    db.execute("DROP TABLE plain_analyses")
    index_afresh(db)


def upgrade_article_row(row: Record, article: bytes) -> Record:
    """For a row on a topic. One that format 2 wrote stays as it is."""
    return row if "follows" in row else row | {"follows": row["copy_of"], "undated_at": _undated_at(article)}


def upgrade_records(db: sqlite3.Connection) -> None:
    """For what format 1 wrote, in a folder or on a topic. It leaves later records alone."""
    db.execute(
        "UPDATE articles SET reason = report.reason FROM articles AS report "
        "WHERE report.id = articles.follows AND articles.reason LIKE 'reprint of %'"
    )
    _turn_series_into_stories(db)
    _log_corrections(db)
    named = db.execute("SELECT id, record FROM events WHERE name NOT NULL AND record NOT NULL").fetchall()
    for event_id, record in named:
        if not (event := msgpack.decode(record)).get("is_named"):
            marked = msgpack.encode(event | {"is_named": True})
            db.execute("UPDATE events SET record = ? WHERE id = ?", (marked, event_id))


def _undated_at(encoded: bytes) -> float | None:
    article = msgpack.decode(encoded)
    date, arrival = article["published_at"], article["arrived_at"]
    return None if date and date <= arrival + timedelta(days=1) else float(arrival.timestamp())


def _turn_series_into_stories(db: sqlite3.Connection) -> None:
    by_series: dict[str, list[Record]] = defaultdict(list)
    for (record,) in db.execute("SELECT record FROM events WHERE record NOT NULL ORDER BY first_at, id"):
        event = msgpack.decode(record)
        if event["series"] and not event.get("story_id"):
            by_series[event["series"]["id"]].append(event)
    for story_id, events in by_series.items():
        story = _first_record(events)
        db.execute("INSERT OR IGNORE INTO stories (id, series) VALUES (?, ?)", (story_id, story["title"]))
        db.execute(
            "UPDATE stories SET first_at = ?, last_at = ?, record = ? "
            "WHERE id = ? AND record IS NULL AND merged_into IS NULL",
            (story["first_at"].timestamp(), story["last_at"].timestamp(), msgpack.encode(story), story_id),
        )
        db.executemany(
            "UPDATE events SET story_id = ?, record = ? WHERE id = ?",
            [(story_id, msgpack.encode(event | {"story_id": story_id}), event["id"]) for event in events],
        )


def _first_record(events: list[Record]) -> Record:
    """What readers see until an owner describes the story, and for good if its articles were pruned."""
    largest = max(events, key=lambda event: event["reports"])
    hours: dict[int, list[list[float]]] = defaultdict(list)
    for event in events:
        for hour, *figures in event["activity"]:
            hours[hour].append(figures)
    return {
        **events[0]["series"],
        **{name: largest[name] for name in ("key_elements", "features", "keyphrases")},
        **{name: sum(event[name] for event in events) for name in ("reports", "copies")},
        "outlets": max(event["outlets"] for event in events),
        "first_at": events[0]["first_at"],
        "last_at": max(event["last_at"] for event in events),
        "activity": [[hour, *map(sum, zip(*hours[hour], strict=True))] for hour in sorted(hours)],
        "event_ids": [event["id"] for event in events],
        "routine": True,
    }


def _log_corrections(db: sqlite3.Connection) -> None:
    """A line's id is the digest of its command, so a replay of that command finds it."""
    lines: dict[bytes, Record] = {}
    rows = db.execute("SELECT value FROM entries WHERE key GLOB 'correction/*'")
    logged = {line["target"]["id"] for (value,) in rows if (line := json.decode(value)).get("name")}
    query = "SELECT id, name FROM events WHERE name NOT NULL AND merged_into IS NULL"
    for event_id, name in db.execute(query).fetchall():
        if event_id not in logged:
            command = {"type": "rename", "event_id": event_id, "title": name}
            named = {"kind": "event", "id": event_id, "title": ""}
            lines[json.encode(command)] = {"type": "rename", "target": named, "name": name}
    query = "SELECT key, value FROM entries WHERE key GLOB 'kept-whole/*' OR key GLOB 'detached/*'"
    old = dict(db.execute(query))
    for key, value in old.items():
        stored = json.decode(value)
        if key.startswith("detached/"):
            if detachment := _detachment(db, stored["event_id"], stored["article_id"]):
                lines[value] = detachment
        elif target := _mention(db, stored):
            merged = db.execute("SELECT id FROM events WHERE merged_into = ? ORDER BY id", (target["id"],))
            command = {"type": "merge", "event_ids": [target["id"], *(each for (each,) in merged)]}
            lines[json.encode(command)] = {"type": "merge", "target": target, "can_be_undone": False}
    index = []
    for asked, line in lines.items():
        its_id = f"c{blake2b(asked, digest_size=6).hexdigest()}"
        entry = f"correction/{its_id}", json.encode({"id": its_id, "digest": its_id, **line})
        db.execute("INSERT OR IGNORE INTO entries VALUES (?, ?)", entry)
        index.append([its_id, its_id, [(line.get("target") or line["sources"][0])["id"]]])
    if index:
        db.execute("INSERT OR IGNORE INTO entries VALUES ('corrections', ?)", (json.encode(sorted(index)),))
    db.executemany("DELETE FROM entries WHERE key = ?", zip(old))


def _detachment(db: sqlite3.Connection, event_id: str, article_id: str) -> Record | None:
    query = "SELECT coalesce(follows, id), analysis FROM articles JOIN analyses USING (number) WHERE id = ?"
    source, found = _mention(db, event_id), db.execute(query, (article_id,)).fetchone()
    if not (source and found):
        return None
    copies = db.execute("SELECT id FROM articles WHERE id = ?1 OR follows = ?1 ORDER BY id", found[:1])
    return {
        "type": "detach",
        "articles": [{"id": article_id, "headline": unpack_analysis(found[1]).headline}],
        "sources": [source | {"id": event_id}],
        "homes": {each: [event_id, None, "returned by an analyst"] for (each,) in copies},
    }


def _mention(db: sqlite3.Connection, event_id: str) -> Record | None:
    query = (
        "SELECT id, record FROM events WHERE id = (SELECT coalesce(merged_into, id) FROM events WHERE id = ?)"
    )
    for its_id, record in db.execute(query, (event_id,)).fetchall():
        return {"kind": "event", "id": its_id, "title": msgpack.decode(record)["title"] if record else ""}
    return None
