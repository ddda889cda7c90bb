"""Carrying out analysts' corrections, and taking them back.

A line is written before what it changes, so it is published first, and a replacement owner can finish it.
"""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec.structs import asdict, replace

from indexer.catalog import StoredArticle
from indexer.correction_checks import Progress, Receipt, Refusal, T, check
from indexer.sqlite import event_store as stored
from indexer.sqlite import membership
from indexer.sqlite.correction_log import (
    Home,
    Ruling,
    derive_from_log,
    read_log,
    read_progress,
    read_rules,
    write_ruling,
)
from indexer.sqlite.levels import EVENTS, STORIES, Level, Record_co
from indexer.sqlite.membership import LEVELS, Placement, resolve
from indexer.sqlite.state_entries import CORRECTION, PROGRESS, RECEIPT, read_entry, write_entry
from indexer.sqlite.stored_articles import select_articles
from shimai.errors import ConflictError, RequestError
from shimai.events.corrections import Correction, LogLine, Undo, digest_of
from shimai.events.records import Event, Story

DETACHED, MOVED = "detached by an analyst", "moved by an analyst"


@dataclass(frozen=True)
class _Store:
    """The archive as it stands, which may be ahead of its records."""

    db: sqlite3.Connection

    def event(self, event_id: str) -> Event | None:
        event = self._account(event_id, EVENTS)
        return event and replace(
            event, story_id=membership.story_of(self.db, event.id), reports=_count_reports(self.db, event.id)
        )

    def story(self, story_id: str) -> Story | None:
        return self._account(story_id, STORIES)

    def article(self, article_id: str) -> StoredArticle | None:
        return next(select_articles(self.db, "WHERE id = ?", (article_id,)), None)

    def entry(self, key: str, kind: type[T]) -> T | None:
        return read_entry(self.db, key, kind)

    def _account(self, any_id: str, level: Level[Record_co]) -> Record_co | None:
        if not (its_id := resolve(self.db, any_id, level)):
            return None
        [(name,)] = self.db.execute(f"SELECT name FROM {level.table} WHERE id = ?", (its_id,))
        record, now = stored.load_account(self.db, its_id, level), datetime.now(UTC)
        title = name or (record.title if record and not record.is_named else "")
        return level.record(
            id=its_id,
            title=title,
            is_named=bool(name),
            reports=0,
            copies=0,
            outlets=0,
            first_at=now,
            last_at=now,
        )


def check_correction(db: sqlite3.Connection, correction: Correction) -> LogLine:
    """Raises RequestError if it cannot be applied."""
    line = check(_Store(db), correction)
    if isinstance(correction, Undo) and not line.undone_at:
        _check_nothing_is_emptied(db, line.id)
    return line


def apply_correction(db: sqlite3.Connection, correction: Correction) -> bool:
    """Whether it changed anything. Raises RequestError, but not for a replay, if it cannot be applied."""
    digest, now = digest_of(correction), datetime.now(UTC)
    key = RECEIPT + (correction.id or digest)
    if (receipt := read_entry(db, key, Receipt)) and receipt.digest == digest:
        return False
    try:
        line = check_correction(db, correction)
    except RequestError as error:
        if not receipt:
            write_entry(db, key, Receipt(digest, refusal=Refusal.of(error, now)))
        raise
    ruling, number = read_entry(db, CORRECTION + line.id, Ruling), read_progress(db).applied + 1
    if ruling is None:
        ruling = _ruling_on(db, replace(line, at=now), digest, number)
    elif isinstance(correction, Undo) and not ruling.undone_at:
        ruling = replace(ruling, undone_at=now, undone_number=number)
    else:
        write_entry(db, key, Receipt(digest, line.id, number - 1))
        return False
    write_ruling(db, ruling)
    write_entry(db, key, Receipt(digest, line.id, number))
    _put_in_effect(db, ruling, derive_from_log(db))
    return True


def finish_corrections(db: sqlite3.Connection, after: int) -> None:
    """For a restored folder: those past that number may have been published only in part."""
    log = derive_from_log(db)
    for ruling in sorted(log, key=_last_number):
        if _last_number(ruling) > after:
            _put_in_effect(db, ruling, log)


def _last_number(ruling: Ruling) -> int:
    return ruling.undone_number or ruling.number


def _ruling_on(db: sqlite3.Connection, line: LogLine, digest: str, number: int) -> Ruling:
    """Notes how things stand, and changes nothing."""
    if made := line.made:
        line = replace(line, target=replace(made, id=membership.unused_id(db, line.id, LEVELS[made.kind])))
    stories = {event.id: membership.story_of(db, event.id) for event in line.events}
    homes: dict[str, Home] = {}
    story_id = None
    for article in line.articles:
        homes |= _homes(db, _OF_ONE_TEXT, article.id)
    if line.type == "split":
        story_id = membership.story_of(db, line.sources[0].id)
    elif line.type == "merge" and line.target:
        survivor, rules = line.target.id, read_rules(db)
        for event in line.events:
            homes |= _homes(db, "event_id = ?", event.id)
        # Detached from one of the others, and yet chosen with this one.
        homes |= {
            key: home for key, home in _homes(db, "event_id = ?", survivor).items() if key in rules.detached
        }
        if not (story_id := membership.story_of(db, survivor)):
            barred = {resolve(db, each, STORIES) for each in rules.left.get(survivor, ())}
            story_id = next((each for each in stories.values() if each and each not in barred), None)
            stories |= {survivor: None} if story_id else {}
    left = sorted(filter(None, {*stories.values(), *(h.story_id for h in homes.values() if not h.event_id)}))
    query = "SELECT id, series FROM stories WHERE id = ? AND series NOT NULL"
    return Ruling(
        **asdict(line),
        digest=digest,
        number=number,
        story_id=story_id,
        homes=homes,
        stories=stories,
        aliases={event.id: stored.merged_ids(db, event.id, EVENTS) for event in line.merged}
        | {each: stored.merged_ids(db, each, STORIES) for each in left},
        series=dict(row for each in left for row in db.execute(query, (each,))),
        last_article=membership.last_number(db),
    )


_OF_ONE_TEXT = (
    "id = (SELECT coalesce(follows, id) FROM articles WHERE id = ?1) "
    "OR follows = (SELECT coalesce(follows, id) FROM articles WHERE id = ?1)"
)


def _homes(db: sqlite3.Connection, condition: str, value: str) -> dict[str, Home]:
    rows = db.execute(f"SELECT id, event_id, story_id, reason FROM articles WHERE {condition}", (value,))
    return {article_id: Home(*home) for article_id, *home in rows}


def _count_reports(db: sqlite3.Connection, event_id: str) -> int:
    query = "SELECT count(*) FROM articles WHERE event_id = ? AND follows IS NULL"
    return int(db.execute(query, (event_id,)).fetchone()[0])


def _check_nothing_is_emptied(db: sqlite3.Connection, line_id: str) -> None:
    """An event that an undo empties is ended, which one that later corrections are about must not be."""
    log = read_log(db)
    [ruling] = [each for each in log if each.id == line_id]
    reports = membership.reports_among(db, ruling.homes)
    now = membership.homes_of(db, reports.values())
    leaving = Counter(
        now[number] for key, number in reports.items() if ruling.homes[key].event_id != now[number]
    )
    for other in (each for each in log if each.number > ruling.number and not each.undone_at):
        for group in other.mentions:
            if leaving[group.id] and leaving[group.id] == _count_reports(db, group.id):
                raise ConflictError(
                    f"event {group.id} would be left with no report; undo the correction {other.id} first",
                    "would_empty",
                )


def _put_in_effect(db: sqlite3.Connection, ruling: Ruling, log: Sequence[Ruling]) -> None:
    """Doing it again changes nothing, and what has been pruned is passed over."""
    touched = _groups_about(db, ruling)
    if ruling.undone_at:
        _take_back(db, ruling, log)
    else:
        _carry_out(db, ruling)
    if named := ruling.named:
        level, name = LEVELS[named.kind], _name_in(log, named.id)
        membership.give_name(db, named.id, name, level)
        # A story that ended has handed its name on.
        if ruling.undone_at and level == STORIES:
            query = "SELECT id FROM stories WHERE id = ? AND name = ?"
            for (heir,) in db.execute(query, (resolve(db, named.id, level), ruling.name)).fetchall():
                membership.give_name(db, heir, _name_in(log, heir) or name, level)
    progress = read_progress(db)
    waiting = sorted({*progress.waiting, *touched, *_groups_about(db, ruling)})
    write_entry(db, PROGRESS, Progress(max(progress.applied, _last_number(ruling)), progress.shown, waiting))


def _groups_about(db: sqlite3.Connection, ruling: Ruling) -> set[str]:
    """Those that it names, and where its events and articles are now."""
    ids = {resolve(db, each.id, LEVELS[each.kind]) for each in ruling.mentions}
    ids |= {membership.story_of(db, each) for each in filter(None, ids)}
    numbers = membership.reports_among(db, ruling.homes).values()
    for level in LEVELS.values():
        ids.update(membership.homes_of(db, numbers, level).values())
    return set(filter(None, ids))


def _name_in(log: Sequence[Ruling], its_id: str) -> str | None:
    """The latest that stands, so names can be undone in any order; else the one that it had before all."""
    namings = [(each, each.named) for each in log if each.named and each.named.id == its_id]
    names = [group.title if group.is_named else None for _, group in namings[:1]]
    return [None, *names, *(each.name for each, _ in namings if not each.undone_at)][-1]


def _carry_out(db: sqlite3.Connection, ruling: Ruling) -> None:
    numbers = list(membership.reports_among(db, ruling.homes).values())
    events = [each for each in ruling.stories if resolve(db, each) == each]
    story_id = ruling.story_id and resolve(db, ruling.story_id, STORIES)
    if (made := ruling.made) and (numbers or events):
        membership.revive(db, made.id, [], LEVELS[made.kind])
        if made.kind == "event":
            membership.note_split(db, made.id, ruling.sources[0].id)
            membership.tell(db, {made.id: story_id})
    target = ruling.target
    target_id = resolve(db, target.id, LEVELS[target.kind]) if target else None
    if ruling.type == "detach":
        source, now = resolve(db, ruling.sources[0].id), membership.homes_of(db, numbers)
        _rearrange(
            db, {n: Home(None, None, DETACHED) for n in numbers if source and now[n] == source}, {}, {}
        )
    elif not target or (target_id and target.kind == "story"):
        home = Home(None, target_id, MOVED)
        _rearrange(db, dict.fromkeys(numbers, home), dict.fromkeys(events, target_id), {})
    elif target_id and ruling.type == "merge":
        merged = {each: target_id for each in events if each != target_id}
        _rearrange(db, {}, dict.fromkeys(events, story_id), merged)
    elif target_id:
        _rearrange(db, dict.fromkeys(numbers, Home(target_id, None, MOVED)), {}, {})


def _take_back(db: sqlite3.Connection, ruling: Ruling, log: Sequence[Ruling]) -> None:
    corrected = {group.id for each in log for group in each.mentions}
    left = {source.id for source in ruling.sources}
    parent_was_pruned = ruling.type == "split" and not resolve(db, ruling.sources[0].id)

    def event_for(event_id: str) -> str:
        if event_id not in ruling.aliases and (current := resolve(db, event_id)):
            return current
        membership.revive(db, event_id, ruling.aliases.get(event_id, []), EVENTS)
        return event_id

    def story_for(story_id: str | None) -> str | None:
        """One that clustering has merged stays so. One that a correction may have ended comes back."""
        current = story_id and resolve(db, story_id, STORIES)
        if (
            story_id is None
            or current == story_id
            or (current and story_id not in left and current not in corrected)
        ):
            return current
        membership.revive(db, story_id, ruling.aliases.get(story_id, []), STORIES)
        db.execute("UPDATE stories SET series = ? WHERE id = ?", (ruling.series.get(story_id), story_id))
        if not current:
            membership.give_name(db, story_id, _name_in(log, story_id), STORIES)
        return story_id

    were = {number: ruling.homes[key] for key, number in membership.reports_among(db, ruling.homes).items()}
    events = {each: event_for(each) for each in {home.event_id for home in were.values()} if each}
    homes = {
        number: Home(events[home.event_id], None, home.reason)
        if home.event_id
        else Home(None, story_for(home.story_id), home.reason)
        for number, home in were.items()
    }
    stories = {each: story_for(story) for each, story in ruling.stories.items() if resolve(db, each) == each}
    merged = {}
    if ruling.type == "split" and ruling.target and resolve(db, ruling.target.id) == ruling.target.id:
        merged = {ruling.target.id: event_for(ruling.sources[0].id)}
        if parent_was_pruned:
            stories[ruling.sources[0].id] = membership.story_of(db, ruling.target.id)
    _rearrange(db, homes, stories, merged)
    if ruling.merged and ruling.target:  # what came in meanwhile may be news of any part
        query = "UPDATE articles SET clustered = 0 WHERE event_id = ? AND number > ?"
        db.execute(query, (ruling.target.id, ruling.last_article))


def _rearrange(
    db: sqlite3.Connection,
    homes: Mapping[int, Home],
    stories: Mapping[str, str | None],
    merged: Mapping[str, str],
) -> None:
    """Moves reports by number, moves events to stories, and merges events.

    An event or story that is left empty leads to where its members went, without handing on its name. If
    they went nowhere, it is gone.
    """
    events_left, stories_left = (membership.homes_of(db, homes, level) for level in (EVENTS, STORIES))
    told_in = {event_id: membership.story_of(db, event_id) for event_id in (*stories, *merged)}
    membership.tell(db, dict(stories.items()))
    membership.place(db, [Placement(home.event_id, home.reason, number) for number, home in homes.items()])
    membership.tell(db, {number: home.story_id for number, home in homes.items()})

    heirs = {left: homes[number].event_id for number, left in events_left.items() if left}
    ended = {left: heir for left, heir in heirs.items() if not membership.has_articles(db, left)}
    for event_id, heir in {**ended, **merged}.items():
        membership.tell(db, {event_id: None})
        membership.end(db, event_id, heir, EVENTS)

    now = membership.homes_of(db, homes, STORIES)
    heirs = {left: now[number] for number, left in stories_left.items() if left}
    heirs |= {left: membership.story_of(db, merged.get(each, each)) for each, left in told_in.items() if left}
    for story_id, heir in heirs.items():
        if membership.is_deserted(db, story_id):
            membership.end(db, story_id, heir, STORIES)
