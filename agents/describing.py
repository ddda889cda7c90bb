"""Choosing which events and stories to describe next, and sharing that work out as jobs."""

import sqlite3
import time
from collections.abc import Collection
from functools import partial

from agents.pool import Work
from indexer.sqlite import event_store as stored
from indexer.sqlite.completions import heat_shares
from indexer.sqlite.correction_log import mark_shown, read_progress
from indexer.sqlite.database import transaction
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.record_writer import outdated_event_ids, write_events, write_stories
from indexer.sqlite.summaries import summarise_stored
from shimai.folder import DataFolder

# The hottest event, or a new one, goes before a cold one until that has waited this many times as long.
HOT_URGENCY = 4
# Fewer than this do not earn back a process's opening of the folder.
FEWEST_SHARED = 20
# So that a process that is busy elsewhere holds up little.
SHARES_EACH = 5


class Describer:
    def __init__(self, db: sqlite3.Connection, folder: DataFolder) -> None:
        self.db, self.folder = db, folder
        self.is_behind = False  # whether the last turn left any waiting
        self.is_void = False  # a correction came while a job ran; its groups stay stale
        self._waiting_since: dict[str, dict[str, float]] = {}

    def describing(self, limit: int | None = None, processes: int = 1) -> Work:
        """Events whose members changed, then those whose look-alikes did, then stories: `limit` of each.

        Those that were corrected come on top of that, since an analyst is waiting to see them.
        """
        self.is_behind = False
        db, progress, is_all_written = self.db, read_progress(self.db), True
        for kind, level, waiting, write in (
            ("changed", EVENTS, stored.stale_ids, partial(write_events, members_changed=True)),
            ("outdated", EVENTS, outdated_event_ids, partial(write_events, members_changed=False)),
            ("stories", STORIES, partial(stored.stale_ids, level=STORIES), write_stories),
        ):
            if ids := self._most_urgent(kind, waiting(db), limit, set(progress.waiting)):
                with transaction(db):
                    stored.mark_taken(db, ids if kind != "outdated" else [], level)
                shares = (
                    max(min(SHARES_EACH * processes, len(ids) // FEWEST_SHARED), 1) if processes > 1 else 1
                )
                self.is_void = False
                found = yield [
                    partial(summarise_stored, self.folder, level, ids[at::shares]) for at in range(shares)
                ]
                if not self.is_void:
                    write(db, ids, {its_id: each for share in found for its_id, each in share.items()})
                is_all_written &= not self.is_void
        if is_all_written:
            mark_shown(db, progress)

    def _most_urgent(self, kind: str, ids: list[str], limit: int | None, first: Collection[str]) -> list[str]:
        now, known = time.monotonic(), self._waiting_since.get(kind, {})
        since = {its_id: known.get(its_id, now) for its_id in ids}
        if limit is not None and len(ids) > limit:
            self.is_behind = True
            heat = heat_shares(self.db, ids)
            haste = {each: 1 + (HOT_URGENCY - 1) * heat.get(each, 1) for each in ids}
            ids = sorted(ids, key=lambda each: ((since[each] - now) * haste[each], -haste[each]))
            ids = [each for at, each in enumerate(ids) if at < limit or each in first]
        self._waiting_since[kind] = {its_id: since[its_id] for its_id in since.keys() - ids}
        return ids
