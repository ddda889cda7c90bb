"""The log of corrections, and the rules for clustering that follow from those that stand."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from indexer.correction_checks import Listed, Progress, Receipt
from indexer.sqlite import membership
from indexer.sqlite.membership import LEVELS
from indexer.sqlite.state_entries import (
    CORRECTION,
    CORRECTIONS,
    PROGRESS,
    RECEIPT,
    delete_entry,
    read_entries,
    read_entry,
    write_entry,
)
from shimai.events.corrections import LogLine

_RULES = "correction-rules"


class Home(Struct, frozen=True, array_like=True):
    event_id: str | None
    story_id: str | None
    reason: str


class Ruling(LogLine, frozen=True, kw_only=True):
    """A line with all that it takes to carry it out, and to take it back. Readers pass over the rest."""

    digest: str
    number: int = 0  # these two count corrections and undos alike
    undone_number: int = 0
    story_id: str | None = None  # of a target event that it merged or made
    # How things stood before it.
    homes: dict[str, Home] = field(default_factory=dict)  # of the articles that it placed, reprints too
    stories: dict[str, str | None] = field(default_factory=dict)  # of the events that it moved or merged
    aliases: dict[str, list[str]] = field(default_factory=dict)  # of the events and stories that it may end
    series: dict[str, str] = field(default_factory=dict)  # the titles of those stories that are routine
    last_article: int = 0


class Rules(Struct, frozen=True):
    """What clustering must respect. Events and stories are together here, as their ids differ."""

    guarded: set[str] = set()  # each keeps its id, and no two of them merge
    whole: set[str] = set()  # those of them that lose no member
    merged: set[str] = set()  # those of them that look like several events, so that each part takes news
    placed: set[str] = set()  # events that stay in their story
    # Articles that stay where they were moved. They take no part, or they would draw their likes there too.
    moved: set[str] = set()
    detached: dict[str, set[str]] = {}  # an article, and the events that it may not be in
    left: dict[str, set[str]] = {}  # an event, and the stories that it may not be in


def read_log(db: sqlite3.Connection) -> list[Ruling]:
    """Oldest first."""
    return sorted(read_entries(db, CORRECTION, Ruling).values(), key=lambda ruling: ruling.number)


def write_ruling(db: sqlite3.Connection, ruling: Ruling) -> None:
    write_entry(db, CORRECTION + ruling.id, ruling)


def read_rules(db: sqlite3.Connection) -> Rules:
    """A migrated folder has its rules written with its next correction."""
    rules = read_entry(db, _RULES, Rules) or _rules_of(read_log(db))
    for level in LEVELS.values():
        rules.guarded.update(
            its for (its,) in db.execute(f"SELECT id FROM {level.table} WHERE name NOT NULL")
        )
    return rules


def derive_from_log(db: sqlite3.Connection) -> list[Ruling]:
    """Brings the index and the rules up to date. Returns the log."""
    if log := read_log(db):
        write_entry(db, CORRECTIONS, _index_of(log))
        write_entry(db, _RULES, msgspec.to_builtins(_rules_of(log), order="sorted"))
    else:
        for key in (CORRECTIONS, _RULES, PROGRESS):
            delete_entry(db, key)
    return log


def _rules_of(log: Sequence[Ruling]) -> Rules:
    """Where two disagree on an article or event, the later one holds."""
    rules, in_events = Rules(), set[str]()
    for ruling in (each for each in log if not each.undone_at):
        target = ruling.target
        if ruling.only_names:
            continue
        if target:
            rules.guarded.add(target.id)
            rules.whole.add(target.id)
        if target and target.kind == "event":
            in_events.update(ruling.homes)
        else:
            in_events.difference_update(ruling.homes)
        if ruling.type == "move_article":
            rules.moved.update(ruling.homes)
        elif ruling.type != "merge":
            rules.moved.difference_update(ruling.homes)

        if ruling.type == "detach":
            for article_id in ruling.homes:
                rules.detached.setdefault(article_id, set()).add(ruling.sources[0].id)
        elif target and ruling.type == "merge":
            rules.merged.add(target.id)
            rules.guarded.update(story.id for story in ruling.sources)
            if ruling.story_id and any(event.id in rules.placed for event in ruling.events):
                rules.placed.add(target.id)
        else:
            rules.guarded.update(each.id for each in ruling.mentions)
            for event_id, story_id in ruling.stories.items():
                if target:
                    rules.placed.add(event_id)
                elif story_id:
                    rules.placed.discard(event_id)
                    rules.left.setdefault(event_id, set()).add(story_id)
    return replace(
        rules,
        detached={key: ids for key, ids in rules.detached.items() if key not in in_events},
        left={key: ids for key, ids in rules.left.items() if key not in rules.placed},
    )


def _index_of(log: Sequence[Ruling]) -> list[Listed]:
    """A correction cannot be undone under a later one that moved the same article or event again, is about
    what it made, or merged away an event that it regrouped.
    """
    index, later = [], dict[tuple[str, str], str]()
    for ruling in reversed(log):
        ids = [each.id for each in ruling.mentions]
        moved = [*(("article", each) for each in ruling.homes), *(("event", each) for each in ruling.stories)]
        needs = [
            *moved,
            *(("merged", each) for each in ids if not ruling.only_names),
            ("about", ruling.made.id if ruling.made else ""),
        ]
        blocker = None if ruling.undone_at else next(filter(None, map(later.get, needs)), None)
        index.append(Listed(ruling.id, ruling.digest, ids, ruling.undone_at is not None, blocker))
        if not ruling.undone_at:
            claims = [*moved, *(("merged", each.id) for each in ruling.merged), *(("about", e) for e in ids)]
            for claim in claims:
                later.setdefault(claim, ruling.id)
    return index[::-1]


def spread_to_reprints(db: sqlite3.Connection, report_ids: Iterable[str]) -> None:
    """Before the articles of one text may part: a rule for one of them is noted for those that came later."""
    rules = read_rules(db)
    ruled = rules.moved | rules.detached.keys()
    for report_id in report_ids if ruled else ():
        rows = db.execute("SELECT id FROM articles WHERE id = ?1 OR follows = ?1 ORDER BY id", (report_id,))
        copies = [article_id for (article_id,) in rows]
        if not ruled.isdisjoint(copies) and not ruled.issuperset(copies):
            for ruling in read_log(db):
                if home := next(filter(None, map(ruling.homes.get, copies)), None):
                    write_ruling(db, replace(ruling, homes=dict.fromkeys(copies, home) | ruling.homes))
            derive_from_log(db)


def forget_moot_corrections(db: sqlite3.Connection, before: float) -> None:
    """Those of which all has been pruned, and refusals from before that time."""
    kept = set()
    for ruling in read_log(db):
        groups = (membership.resolve(db, each.id, LEVELS[each.kind]) for each in ruling.mentions)
        if any(groups) or membership.reports_among(db, ruling.homes):
            kept.add(ruling.id)
        else:
            delete_entry(db, CORRECTION + ruling.id)
    for key, receipt in read_entries(db, RECEIPT, Receipt).items():
        if receipt.refusal.at.timestamp() < before if receipt.refusal else receipt.line_id not in kept:
            delete_entry(db, key)
    derive_from_log(db)


def read_progress(db: sqlite3.Connection) -> Progress:
    return read_entry(db, PROGRESS, Progress) or Progress()


def mark_shown(db: sqlite3.Connection, progress: Progress) -> None:
    """Once what was waiting at that `progress` has been described. After a newer correction, it waits on."""
    if progress.shown < progress.applied and read_progress(db) == progress:
        write_entry(db, PROGRESS, Progress(progress.applied, progress.applied))
