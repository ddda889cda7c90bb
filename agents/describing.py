"""Keeping the records of events and stories up to date with their members and look-alikes."""

import math
import sqlite3
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import asdict, replace

from agents.pool import Pool
from agents.summarising import Summariser
from indexer.sqlite import events as stored
from indexer.sqlite import relations
from indexer.sqlite.completions import rebuild_completions, store_completions
from indexer.sqlite.database import transaction
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.membership import mark_changed
from shimai.events.records import Event, Story
from shimai.events.summary.look_alikes import look_alikes_of
from shimai.events.summary.record import Summary
from shimai.folder import DataFolder
from shimai.suggest.completion import Completion, completions_of

# Keeps the inbox's wait for the file to a few hundredths of a second.
RECORDS_PER_TRANSACTION = 50
# An event's look-alikes are refreshed each time it grows or shrinks by this factor, not at every report.
NOTABLE_GROWTH = 1.2


class Draft(NamedTuple):
    event: Event  # without its look-alikes
    look_alike_ids: list[str]
    before: Event | None
    completions: list[Completion]


class Describer:
    def __init__(self, db: sqlite3.Connection, folder: DataFolder) -> None:
        self.db = db
        self.folder = folder

    def describe(self, limit: int | None = None, pool: Pool | None = None) -> int:
        """Describes events whose members changed, then those whose look-alikes did, then stories.

        Returns how many.
        """
        if not waiting_descriptions(self.db):
            return 0
        summarise = Summariser(self.db, self.folder, pool)
        done = 0
        for waiting, describe in (
            (stored.stale_ids, partial(self._describe_events, members_changed=True)),
            (relations.outdated_event_ids, partial(self._describe_events, members_changed=False)),
            (partial(stored.stale_ids, level=STORIES), self._describe_stories),
        ):
            ids = waiting(self.db, None if limit is None else limit - done)
            describe(ids, summarise)
            done += len(ids)
        return done

    def rebuild(self) -> None:
        """Derives relations and completions from the stored records, which it does not change."""
        with transaction(self.db):
            relations.forget_relations(self.db)
            for event in stored.load_records(self.db):
                relations.store_relations(self.db, event)
            rebuild_completions(self.db)

    def _describe_events(self, ids: Sequence[str], summarise: Summariser, *, members_changed: bool) -> None:
        """Only a change of members makes others outdated, so refreshes never set off more of them."""
        draft_of = partial(self._draft, keeps_title=not members_changed)
        drafted = {event_id: draft_of(event_id, summary) for event_id, summary in summarise(EVENTS, ids)}
        drafted |= {event_id: draft_of(event_id, None) for event_id in ids if event_id not in drafted}
        drafts = {event_id: draft for event_id, draft in drafted.items() if draft}
        for start in range(0, len(ids), RECORDS_PER_TRANSACTION):
            with transaction(self.db):
                for event_id in ids[start : start + RECORDS_PER_TRANSACTION]:
                    stored.mark_described(self.db, event_id)
                    relations.set_outdated(self.db, [event_id], outdated=False)
                    if event_id in drafts:
                        affected = self._publish(drafts[event_id], drafts)
                        relations.set_outdated(self.db, affected if members_changed else [], outdated=True)

    def _draft(self, event_id: str, summary: Summary | None, *, keeps_title: bool) -> Draft | None:
        """An event whose members were all pruned keeps what was said of it."""
        kept = stored.load_record(self.db, event_id)
        if summary:
            event, look_alike_ids = Event(**asdict(summary.account)), summary.look_alike_ids
        elif kept:
            event, look_alike_ids = kept, [other.event_id for other in kept.look_alikes]
        else:
            return None
        name, split_from, story_id = stored.load_lineage(self.db, event_id)
        event = replace(
            event,
            # A refresh keeps the title that other records quote.
            title=name or (kept if kept and keeps_title else event).title,
            merged_ids=stored.merged_ids(self.db, event_id, EVENTS),
            split_from=split_from,
            story_id=story_id,
            series=stored.load_series(self.db, story_id),
        )
        return Draft(event, look_alike_ids, kept, completions_of(event))

    def _publish(self, draft: Draft, drafts: Mapping[str, Draft]) -> list[str]:
        """Writes the record with its look-alikes. Returns the events that this makes outdated."""
        db, before = self.db, draft.before
        others = [
            drafts[other].event if other in drafts else stored.load_record(db, other)
            for other in draft.look_alike_ids
        ]
        event = replace(draft.event, look_alikes=look_alikes_of(draft.event, filter(None, others)))
        if stored.write_record(db, event):
            relations.store_relations(db, event)
            store_completions(db, event, draft.completions)
            if before is None or before.first_at != event.first_at:
                mark_changed(db, [event.story_id], STORIES)  # it lists its events in time order
        affected = [] if all(others) else [event.id]  # one of them waits to be described
        if before is None or _outline(before) != _outline(event):
            alike = (*(other.event_id for other in event.look_alikes), *relations.resembled_by(db, event.id))
            affected += [other for other in alike if other not in drafts]
        return affected

    def _describe_stories(self, ids: Sequence[str], summarise: Summariser) -> None:
        summaries = dict(summarise(STORIES, ids))
        for start in range(0, len(ids), RECORDS_PER_TRANSACTION):
            batch = ids[start : start + RECORDS_PER_TRANSACTION]
            stories = [self._story(story_id, summaries.get(story_id)) for story_id in batch]
            with transaction(self.db):
                for story_id, story in zip(batch, stories, strict=True):
                    stored.mark_described(self.db, story_id, STORIES)
                    if story:
                        stored.write_record(self.db, story)

    def _story(self, story_id: str, summary: Summary | None) -> Story | None:
        if summary:
            story = Story(**asdict(summary.account))
        elif kept := stored.load_account(self.db, story_id, STORIES):
            story = kept
        else:
            return None
        series = stored.load_series(self.db, story_id)
        return replace(
            story,
            title=series.title if series else story.title,
            merged_ids=stored.merged_ids(self.db, story_id, STORIES),
            event_ids=stored.event_ids_in(self.db, story_id),
            routine=series is not None,
        )


def waiting_descriptions(db: sqlite3.Connection) -> int:
    stale = (stored.stale_ids(db, level=level) for level in (EVENTS, STORIES))
    return sum(map(len, stale)) + len(relations.outdated_event_ids(db, None))


def _outline(event: Event) -> tuple[str, int]:
    """What others notice of an event."""
    return event.title, int(math.log(max(event.reports, 1), NOTABLE_GROWTH))
