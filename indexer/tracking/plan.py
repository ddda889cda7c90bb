"""Choosing what a clustering works on: the new reports and what they touch, never the whole archive."""

import math
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer.sqlite import membership
from indexer.sqlite.correction_log import read_rules
from indexer.sqlite.levels import EVENTS, STORIES, Level
from indexer.sqlite.postings import load_postings, save_postings
from indexer.sqlite.report_store import Homes, latest_reports, load_homes, load_moments, load_reports
from indexer.tracking.constraints import CorrectedRegrouping
from shimai.events.clock import DAY_SECONDS, MOST_DAYS_APART
from shimai.events.columns import Indices
from shimai.events.frequencies import Frequencies
from shimai.events.linkage import SAMPLE
from shimai.events.matrices import from_values, heaviest, row_numbers, select
from shimai.events.neighbours import Lookup
from shimai.events.records import Account
from shimai.events.regrouping import Standing
from shimai.events.reports import Report
from shimai.events.rows import rows_of
from shimai.events.weights import Weights
from shimai.suggest.lots import sampling_lots

# A group's reports are linked afresh each time it grows past a power of this, which repairs early
# mistakes at a constant cost for each report. The very large are only added to.
REVIEW_GROWTH, MOST_REVIEWED = 2, 2000
# A new report is expected to join the group of its nearest older one, if their cosine passes this.
JOINING_COSINE = 0.1


class Plan(NamedTuple):
    fresh: list[int]  # the articles that it takes off the waiting list, reprints too
    homes: list[Homes]  # of each row of the job, when it was planned
    job: CorrectedRegrouping

    def involves(self, numbers: Iterable[int]) -> bool:
        return not {*self.fresh, *(report.number for report in self.job.reports)}.isdisjoint(numbers)


@dataclass
class _Touched:
    """The events, or the stories, that take part."""

    held: dict[str, int] = field(default_factory=dict)  # whole, by a sample; with their sizes
    opened: set[str] = field(default_factory=set)
    numbers: set[int] = field(default_factory=set)  # the reports to read


@dataclass(frozen=True)
class Planner:
    db: sqlite3.Connection
    frequencies: Frequencies
    weights: Weights

    def plan(self, fresh: list[int], new: Sequence[Report], *, clustering: bool) -> Plan:
        """`new` are the reports among `fresh`. Unless `clustering`, they see only what is settled."""
        db, rules = self.db, read_rules(self.db)
        moved = set(membership.reports_among(db, rules.moved).values())
        new = [report for report in new if report.number not in moved]
        rows = rows_of(new, self.frequencies)
        lookup = Lookup(rows, new)
        postings = load_postings(db, lookup.keys)
        if clustering:
            save_postings(db, postings := lookup.posted(postings))
        near = lookup.nearest(postings)
        homes = load_homes(db, self._within_reach(near, new), only_clustered=True)
        joining = _likely_homes(near, homes) if clustering else []
        homes |= load_homes(db, [report.number for report in new])

        whole, merged = rules.whole, rules.merged
        routine = membership.running_series(db, {home.story for home in homes.values() if home.story})
        events = self._touch(
            EVENTS,
            {home.event for home in homes.values()},
            Counter(h.event for h in joining if h.event not in whole),
        )
        stories = self._touch(
            STORIES,
            {home.story for home in homes.values()} - routine,
            Counter(h.story for h in joining if h.story not in whole),
        )
        unsampled = {number for number, home in homes.items() if home.event is None or home.event in merged}
        older = load_reports(db, (events.numbers | stories.numbers | unsampled) - {*fresh, *moved})
        older_rows = rows_of(older, self.frequencies)
        lookup = Lookup(older_rows, older)
        older_near = lookup.nearest(load_postings(db, lookup.keys) if clustering else {})
        unknown = {
            *(report.number for report in older),
            *np.unique(older_near.indices).tolist(),
        } - homes.keys()
        homes |= load_homes(db, unknown)

        reports = [*new, *older]
        its_homes = [homes[report.number] for report in reports]
        settled = [Homes(None, None)] * len(new) + its_homes[len(new) :]
        # What an analyst merged looks like several events to us, and news of each must still find it.
        events.opened |= merged & events.held.keys()
        at_events, at_stories = _standings(settled, len(new), events, stories, routine)
        series = {report.traits.series.story.id for report in reports if report.traits.series}
        job = CorrectedRegrouping(
            self.weights,
            sparse.vstack([rows, older_rows], format="csr"),
            reports,
            _among_rows([near, older_near], reports, settled, homes),
            at_events,
            at_stories,
            membership.running_series(db, series),
            _numbered([home.event if home.event in whole else None for home in its_homes]),
            coclusters=clustering,
            homes=its_homes,
            rules=rules,
        )
        return Plan(fresh, its_homes, job)

    def _within_reach(self, near: sparse.csr_array, new: Sequence[Report]) -> list[int]:
        """The neighbours close enough in time to be linked. A long archive has ever more of the others."""
        numbers, columns = np.unique(near.indices, return_inverse=True)
        theirs = load_moments(self.db, numbers.tolist())
        apart = np.array(theirs)[columns] - np.array([report.moment for report in new])[row_numbers(near)]
        is_near = np.abs(apart) <= MOST_DAYS_APART * DAY_SECONDS
        return list(numbers[np.bincount(columns, is_near) > 0].tolist())

    def _touch(self, level: Level[Account], ids: set[str | None], joining: Counter[str | None]) -> _Touched:
        touched = _Touched()
        for group_id in filter(None, ids):
            numbers = latest_reports(self.db, group_id, level, MOST_REVIEWED + 1)
            if _is_due(len(numbers), joining[group_id]):
                touched.opened.add(group_id)
            else:
                touched.held[group_id] = len(numbers)
                if len(numbers) > SAMPLE:
                    numbers = [numbers[at] for at in sampling_lots(np.array(numbers)).argsort()[:SAMPLE]]
            touched.numbers.update(numbers)
        return touched


def _likely_homes(near: sparse.csr_array, older: Mapping[int, Homes]) -> list[Homes]:
    likely = select(near, np.isin(near.indices, list(older)) & (near.data >= JOINING_COSINE))
    return [older[number] for number in heaviest(likely, 1).indices.tolist()]


def _is_due(size: int, joining: int) -> bool:
    before, after = (int(math.log(max(count, 1), REVIEW_GROWTH)) for count in (size, size + joining))
    return size <= MOST_REVIEWED and after > before


def _standings(
    homes: Sequence[Homes], new: int, events: _Touched, stories: _Touched, routine: set[str]
) -> tuple[Standing, Standing]:
    """The first `new` rows are new. An event that is read only for its story's sake stays as it is."""
    in_events, in_stories = [home.event for home in homes], [home.story for home in homes]
    is_open = _among(in_events, events.opened)
    seeks = is_open | (np.arange(len(homes)) < new)
    at_events = Standing(
        _numbered(in_events),
        is_held=~is_open & ~_among(in_events, {None}),
        stands_for=_shares(in_events, events.held),
        seeks=seeks,
        is_offered=_among(in_events, {None, *events.held, *events.opened}),
    )
    is_held = _among(in_stories, stories.held)
    at_stories = Standing(
        _numbered(in_stories),
        is_held=is_held,
        stands_for=np.where(is_held, _shares(in_stories, stories.held), at_events.stands_for),
        seeks=seeks | _among(in_stories, stories.opened),
        is_offered=~_among(in_stories, routine),
    )
    return at_events, at_stories


def _among(ids: Sequence[str | None], chosen: Collection[str | None]) -> NDArray[np.bool_]:
    return np.array([each in chosen for each in ids], np.bool_)


def _numbered(ids: Sequence[str | None]) -> Indices:
    numbers: dict[str | None, int] = {None: -1}
    return np.array([numbers.setdefault(each, len(numbers)) for each in ids], np.intp)


def _shares(ids: Sequence[str | None], sizes: Mapping[str, int]) -> NDArray[np.float64]:
    read = Counter(ids)
    return np.array([max(sizes.get(each or "", 0) / read[each], 1) for each in ids], np.float64)


def _among_rows(
    nears: Sequence[sparse.csr_array],
    reports: Sequence[Report],
    settled: Sequence[Homes],
    homes: Mapping[int, Homes],
) -> sparse.csr_array:
    """Turns article numbers into rows. For a neighbour that was not read, a row of its group stands in."""
    rows: dict[int | str | None, int] = {
        group: row for row, home in enumerate(settled) for group in home if group
    }
    rows |= {report.number: row for row, report in enumerate(reports)}
    outside = len(reports)
    columns = {
        number: rows.get(number, rows.get(event, rows.get(story, outside)))
        for number, (event, story) in homes.items()
    }
    found = np.concatenate([near.indices for near in nears]).tolist()
    ends = np.cumsum(np.concatenate([[0], *(np.diff(near.indptr) for near in nears)]))
    indices = np.array([columns.get(number, outside) for number in found], np.intp)
    return from_values(np.concatenate([near.data for near in nears]), indices, ends, outside + 1)
