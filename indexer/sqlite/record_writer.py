"""Writing the records of events and stories from their summaries, with look-alikes and completions."""

import math
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import asdict, replace

from indexer.sqlite import event_store as stored
from indexer.sqlite import record_writer
from indexer.sqlite.completions import store_completions
from indexer.sqlite.database import in_slices, transaction
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.membership import mark_changed
from shimai.events.records import Event, Group, Story
from shimai.events.summary.look_alikes import look_alikes_of
from shimai.events.summary.record import Summary
from shimai.suggest.completion import Completion, completions_of

# An event's look-alikes are refreshed each time it grows or shrinks by this factor, not at every report.
NOTABLE_GROWTH = 1.2


def store_relations(db: sqlite3.Connection, event: Event) -> None:
    """Call it in the transaction that writes the event's record."""
    db.execute("DELETE FROM look_alikes WHERE event_id = ?", (event.id,))
    db.executemany(
        "INSERT INTO look_alikes VALUES (?, ?)", [(other.event_id, event.id) for other in event.look_alikes]
    )


def resembled_by(db: sqlite3.Connection, event_id: str) -> list[str]:
    """The events that list this one as a look-alike."""
    return [
        other for (other,) in db.execute("SELECT event_id FROM look_alikes WHERE other_id = ?", (event_id,))
    ]


def set_outdated(db: sqlite3.Connection, event_ids: Iterable[str], *, outdated: bool) -> None:
    add = "INSERT OR IGNORE INTO outdated SELECT id FROM events WHERE id = ? AND record NOT NULL"
    db.executemany(add if outdated else "DELETE FROM outdated WHERE event_id = ?", zip(event_ids))


def outdated_event_ids(db: sqlite3.Connection) -> list[str]:
    return [event_id for (event_id,) in db.execute("SELECT event_id FROM outdated ORDER BY event_id")]


class Draft(NamedTuple):
    event: Event  # without its look-alikes
    look_alike_ids: list[str]
    before: Event | None
    completions: list[Completion]


def rebuild_relations(db: sqlite3.Connection) -> None:
    """Derives look-alikes' links and completions from the stored records, which it does not change."""
    titles, quoted = {}, []
    for ids in in_slices(db, stored.described_ids(db)):
        for event in filter(None, map(partial(stored.load_record, db), ids)):
            record_writer.store_relations(db, event)
            store_completions(db, event, completions_of(event))
            titles[event.id] = event.title
            quoted += [(event.id, other.event_id, other.title) for other in event.look_alikes]
    with transaction(db):  # what was outdated is not published, and may still quote an old title
        misquoting = [its_id for its_id, other, title in quoted if titles.get(other, title) != title]
        record_writer.set_outdated(db, misquoting, outdated=True)


def write_events(
    db: sqlite3.Connection, ids: Sequence[str], summaries: Mapping[str, Summary], *, members_changed: bool
) -> None:
    """Only a change of members or of name makes others outdated, so refreshes come to an end."""
    drafted = (_draft(db, each, summaries.get(each), keeps_title=not members_changed) for each in ids)
    drafts = {draft.event.id: draft for draft in drafted if draft}
    for batch in in_slices(db, ids):
        for event_id in batch:
            if members_changed:
                stored.mark_described(db, event_id, EVENTS)
            set_outdated(db, [event_id], outdated=False)
            if draft := drafts.get(event_id):
                affected = _write_event(db, draft, drafts)
                if members_changed or (draft.before and draft.before.title != draft.event.title):
                    set_outdated(db, affected, outdated=True)


def _draft(
    db: sqlite3.Connection, event_id: str, summary: Summary | None, *, keeps_title: bool
) -> Draft | None:
    """An event that format 1 kept when its members were pruned keeps what was said of it."""
    kept = stored.load_record(db, event_id)
    if summary:
        event, look_alike_ids = Event(**asdict(summary.account)), summary.look_alike_ids
    elif kept:
        event, look_alike_ids = kept, [other.event_id for other in kept.look_alikes]
    else:
        return None
    name, split_from, story_id = stored.load_lineage(db, event_id)
    event = replace(
        event,
        # A refresh keeps the title that other records quote.
        title=name or (kept if kept and keeps_title else event).title,
        is_named=name is not None,
        merged_ids=stored.merged_ids(db, event_id, EVENTS),
        split_from=split_from,
        story_id=story_id,
        series=stored.load_series(db, story_id),
    )
    return Draft(event, look_alike_ids, kept, summary.completions if summary else completions_of(event))


def _write_event(db: sqlite3.Connection, draft: Draft, drafts: Mapping[str, Draft]) -> list[str]:
    """Writes the record with its look-alikes. Returns the events that this makes outdated."""
    before = draft.before
    others = [
        drafts[other].event if other in drafts else stored.load_record(db, other)
        for other in draft.look_alike_ids
    ]
    event = replace(draft.event, look_alikes=look_alikes_of(draft.event, filter(None, others)))
    if stored.write_record(db, event):
        record_writer.store_relations(db, event)
        store_completions(db, event, draft.completions)
        if before is None or before.first_at != event.first_at:
            mark_changed(db, [event.story_id], STORIES)  # it lists its events in time order
    affected = [] if all(others) else [event.id]  # one of them waits to be described
    if before is None or _outline(before) != _outline(event):
        alike = (*(other.event_id for other in event.look_alikes), *record_writer.resembled_by(db, event.id))
        affected += [other for other in alike if other not in drafts]
    return affected


def write_stories(db: sqlite3.Connection, ids: Sequence[str], summaries: Mapping[str, Summary]) -> None:
    for batch in in_slices(db, ids):
        for story_id in batch:
            stored.mark_described(db, story_id, STORIES)
            if story := _story(db, story_id, summaries.get(story_id)):
                before = stored.load_account(db, story_id, STORIES) if story.routine else story
                if not before or before.title != story.title:
                    _retitle_series(db, story)
                stored.write_record(db, story)


def _retitle_series(db: sqlite3.Connection, story: Story) -> None:
    """Its events quote its title, and there may be too many to describe them all again."""
    for event_id in story.event_ids:
        if (event := stored.load_record(db, event_id)) and event.story_id == story.id:
            stored.write_record(db, replace(event, series=Group(story.id, story.title)))


def _story(db: sqlite3.Connection, story_id: str, summary: Summary | None) -> Story | None:
    if summary:
        story = Story(**asdict(summary.account))
    elif kept := stored.load_account(db, story_id, STORIES):
        story = kept
    else:
        return None
    series = stored.load_series(db, story_id)
    [(name,)] = db.execute("SELECT name FROM stories WHERE id = ?", (story_id,))
    return replace(
        story,
        title=name or (series or story).title,
        is_named=name is not None,
        merged_ids=stored.merged_ids(db, story_id, STORIES),
        event_ids=stored.event_ids_in(db, story_id),
        routine=series is not None,
    )


def _outline(event: Event) -> tuple[str, int]:
    """What others notice of an event."""
    return event.title, int(math.log(max(event.reports, 1), NOTABLE_GROWTH))
