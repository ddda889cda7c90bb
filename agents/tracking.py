"""The owner's two speeds: a report joins a known event at once; clustering finds and repairs events."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from agents.tracking_changes import apply_regrouping
from agents.tracking_plan import Plan, find_matches, plan_clustering
from indexer.sqlite import corrections, membership
from indexer.sqlite import profiles as stored
from indexer.sqlite.articles import load_analyses
from indexer.sqlite.reports import (
    clustered_numbers,
    load_reports,
    mark_clustered,
    report_numbers,
    unclustered_numbers,
)
from indexer.sqlite.reprints import index_report
from shimai.events.frequencies import Frequencies
from shimai.events.matrices import mean_rows
from shimai.events.profiles import Profile, pack, unpack
from shimai.events.reasons import reasons_for
from shimai.events.regrouping import Regrouped, Regrouping
from shimai.events.rows import Report, count_terms, rows_of

# A backlog is clustered this many articles at a time, which bounds a job's memory.
MOST_FRESH = 2000
# The mean of this many reports, spread over an event's life, stands for all of them.
PROFILE_SAMPLE = 500


class Tracker:
    """Every method writes, so call it inside a transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._counted_to, self._frequencies = stored.load_frequencies(db)

    def place_at_once(self, numbers: Sequence[int]) -> None:
        """Profiles change only at a clustering, so one report's place does not depend on the others'."""
        reports = load_reports(self._db, numbers)
        if not reports:
            return
        rows = rows_of(reports, self._frequencies)
        by_id, matches = find_matches(self._db, rows)
        profiles = list(by_id.values())
        is_event = np.array([profile.event_id is not None for profile in profiles], np.bool_)[
            matches.profiles
        ]
        best = matches.only(np.flatnonzero(is_event)).best(1, 0)
        placed = [reports[at].number for at in best.reports]
        events, none_yet = unpack([profile.row for profile in profiles]), np.zeros(len(placed), np.float32)
        reasons = reasons_for(
            load_analyses(self._db, placed), rows[best.reports], events, best.profiles, none_yet
        )
        homes = [profiles[at].event_id for at in best.profiles]
        membership.place(self._db, list(map(membership.Placement, homes, reasons, placed)))

    def plan(self) -> Plan | None:
        fresh = unclustered_numbers(self._db, MOST_FRESH)
        if not fresh:
            return None
        reports, seen_to = load_reports(self._db, fresh), self._counted_to
        count_terms([report for report in reports if report.number > seen_to], self._frequencies)
        self._counted_to = max(seen_to, fresh[-1])
        return plan_clustering(self._db, fresh, reports, self._frequencies, seen_to)

    def apply(self, plan: Plan, result: Regrouped) -> None:
        mark_clustered(self._db, plan.fresh)
        stored.save_frequencies(self._db, self._counted_to, self._frequencies)
        apply_regrouping(self._db, plan, result)
        touched = {membership.resolve(self._db, held.event_id) for held in plan.held if held.event_id}
        self.refresh(corrections.enforce_detachments(self._db) | (corrections.kept_whole(self._db) & touched))

    def refresh(self, event_ids: Collection[str]) -> None:
        """Makes profiles again for events whose members an analyst changed, and for detached reports."""
        if not event_ids:
            return
        whole = corrections.kept_whole(self._db)
        stored.delete_profiles(self._db, event_ids)
        for event_id in sorted(event_ids):
            stored.save_profiles(self._db, self._profiles_of(event_id, in_strands=event_id in whole))
        self._let_wait(load_reports(self._db, corrections.barred_events(self._db)))

    def _profiles_of(self, event_id: str, in_strands: bool) -> list[Profile]:
        """What an analyst merged looks like several events to us, and news of each must still find it."""
        numbers = report_numbers(self._db, event_id)
        reports = load_reports(self._db, numbers[:: 1 + len(numbers) // PROFILE_SAMPLE])
        if not reports:
            return []
        rows, ones = rows_of(reports, self._frequencies), np.ones(len(reports), np.intp)
        labels = Regrouping(rows, ones, len(reports))().labels if in_strands else 0 * ones
        sizes = (np.bincount(labels) * len(numbers) // len(reports)).tolist()
        last_at = max(report.moment for report in reports)
        means = pack(mean_rows(rows, ones, labels))
        return [Profile(event_id, None, n, n, last_at, row) for n, row in zip(sizes, means, strict=True)]

    def rebuild(self) -> None:
        db = self._db
        stored.forget_derived(db)
        for batch in _in_batches(membership.all_numbers(db)):
            numbers = [report.number for report in load_reports(db, batch)]
            for number, analysis in zip(numbers, load_analyses(db, numbers), strict=True):
                index_report(db, number, analysis)
        seen = clustered_numbers(db)
        self._frequencies, self._counted_to = Frequencies(), max(seen, default=0)
        for batch in _in_batches(seen):
            count_terms(load_reports(db, batch), self._frequencies)
        stored.save_frequencies(db, self._counted_to, self._frequencies)
        for batch in _in_batches(seen):
            self._let_wait(load_reports(db, batch))
        self.refresh(membership.current_event_ids(db))

    def _let_wait(self, reports: Sequence[Report]) -> None:
        """Files those that are in no event, so that a later report can find them."""
        homes = membership.homes_of(self._db, [report.number for report in reports])
        alone = [report for report in reports if homes[report.number] is None]
        stored.delete_profiles(self._db, numbers=[report.number for report in alone])
        rows = pack(rows_of(alone, self._frequencies))
        stored.save_profiles(
            self._db,
            [Profile(None, r.number, 1, 1, r.moment, row) for r, row in zip(alone, rows, strict=True)],
        )


def _in_batches(numbers: Sequence[int]) -> Iterable[Sequence[int]]:
    return (numbers[start : start + MOST_FRESH] for start in range(0, len(numbers), MOST_FRESH))
