"""The owner's two speeds: a report joins a known event or story at once; clustering finds and mends them."""

import sqlite3
from collections.abc import Iterable, Sequence

from agents.tracking_changes import apply_regrouping, place_new_reports
from agents.tracking_plan import Plan, Planner
from indexer.sqlite import membership
from indexer.sqlite import postings as stored
from indexer.sqlite.articles import load_analyses
from indexer.sqlite.reports import (
    any_clustered,
    clustered_numbers,
    load_reports,
    mark_clustered,
    unclustered_numbers,
)
from indexer.sqlite.reprints import index_report
from shimai.events.frequencies import Frequencies
from shimai.events.neighbours import Lookup
from shimai.events.regrouping import Regrouped
from shimai.events.rows import count_terms, rows_of
from shimai.events.weights import Weights

# A backlog is clustered this many articles at a time, which bounds a job's memory.
MOST_FRESH = 2000


class Tracker:
    """Every method writes, so call it inside a transaction."""

    def __init__(self, db: sqlite3.Connection, weights: Weights) -> None:
        self._db, self._weights = db, weights
        self._counted_to, self._frequencies = stored.load_frequencies(db)

    @property
    def is_underived(self) -> bool:
        """Whether a migration has left it to `rebuild`."""
        return not self._counted_to and any_clustered(self._db)

    def place_at_once(self, numbers: list[int]) -> None:
        """A report is compared only with what clustering has seen, so batches change nothing."""
        if reports := load_reports(self._db, numbers):
            planner = Planner(self._db, self._frequencies, self._weights)
            place_new_reports(self._db, planner.plan(numbers, reports, clustering=False), len(reports))

    def plan(self) -> Plan | None:
        fresh = unclustered_numbers(self._db, MOST_FRESH)
        if not fresh:
            return None
        reports = load_reports(self._db, fresh)
        count_terms([report for report in reports if report.number > self._counted_to], self._frequencies)
        self._counted_to = max(self._counted_to, fresh[-1])
        return Planner(self._db, self._frequencies, self._weights).plan(fresh, reports, clustering=True)

    def apply(self, plan: Plan, result: Regrouped) -> None:
        mark_clustered(self._db, plan.fresh)
        stored.save_frequencies(self._db, self._counted_to, self._frequencies)
        apply_regrouping(self._db, plan, result)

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
            reports = load_reports(db, batch)
            lookup = Lookup(rows_of(reports, self._frequencies), reports)
            stored.save_postings(db, lookup.posted(stored.load_postings(db, lookup.keys)))


def _in_batches(numbers: Sequence[int]) -> Iterable[Sequence[int]]:
    return (numbers[start : start + MOST_FRESH] for start in range(0, len(numbers), MOST_FRESH))
