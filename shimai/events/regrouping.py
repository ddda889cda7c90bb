"""The periodic step, as a pure job: co-cluster reports, link them into events, and those into stories."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from shimai.events.biclusters import Biclusters, cocluster
from shimai.events.clock import DAY_SECONDS
from shimai.events.columns import Indices
from shimai.events.evidence import Chances, Evidence
from shimai.events.linkage import Linker, Pairs
from shimai.events.matrices import row_numbers
from shimai.events.neighbours import features_in
from shimai.events.records import Group
from shimai.events.reports import Report
from shimai.events.series import routine_stories
from shimai.events.weights import Weights
from shimai.suggest.lots import sampling_lots

Flags = NDArray[np.bool_]
LevelName = Literal["event", "story"]
# A large group has many sides, so its reports resemble each other less. Past these sizes, that stops growing.
LARGE = {"event": 20, "story": 100}


class Standing(NamedTuple):
    """Where each row stands at one level. A row is a report."""

    homes: Indices  # a number for its group, or -1 if it is new or alone
    is_held: Flags  # its group takes part as one, and so cannot split
    stands_for: NDArray[np.float64]  # how many reports, where the rows are a sample of their group
    seeks: Flags  # it looks for company
    is_offered: Flags  # it may be found

    @property
    def held(self) -> Indices:
        """The labels that linking starts from."""
        return _bound(np.arange(len(self.homes)), np.where(self.is_held, self.homes, -1))

    @classmethod
    def of_new(cls, count: int) -> "Standing":
        ones = np.ones(count, np.bool_)
        return cls(np.full(count, -1), ~ones, np.ones(count), ones, ones)


class Regrouped(NamedTuple):
    """Rows with one label are together."""

    events: Indices
    stories: Indices
    series: dict[int, Group]  # the routine stories, by label


@dataclass(frozen=True)
class Regrouping:
    weights: Weights
    rows: sparse.csr_array
    reports: Sequence[Report]
    near: sparse.csr_array  # each row's cosines with its neighbours; the last column has all that are no row
    events: Standing
    stories: Standing
    running_series: Collection[str] = ()
    kept_whole: Indices | None = None  # rows with one number here, but for -1, must end in one event
    coclusters: bool = True  # without it, what is found for a report does not depend on the other rows

    def __call__(self) -> Regrouped:
        return self.stories_of(self.linked_events())

    def linked_events(self) -> Indices:
        labels = self.linker("event").link(self.events.held, self._candidates(self.events))
        return labels if self.kept_whole is None else _bound(labels, self.kept_whole)

    def stories_of(self, events: Indices) -> Regrouped:
        routine = self._routine(events)
        is_routine = np.isin(events, list(routine))
        stories = self.stories
        held = _plurality(
            events, np.where(stories.is_held & ~is_routine, stories.homes, -1), stories.stands_for
        )
        candidates = self._candidates(
            stories._replace(seeks=stories.seeks & ~is_routine, is_offered=~is_routine)
        )
        labels = self.linker("story").link(_bound(events, held), candidates)
        first = {series.id: (len(labels) + event, series) for event, series in routine.items()}
        labels[is_routine] = [first[routine[event].id][0] for event in events[is_routine].tolist()]
        return Regrouped(events, labels, dict(first.values()))

    def best_homes(self, level: LevelName) -> dict[int, int]:
        """For each new report that fits a known group as it stands, the label in `held` of the best."""
        standing = self.events if level == "event" else self.stories
        labels = standing.held
        candidates = self._candidates(standing)
        is_new, is_known = standing.homes[candidates.one] < 0, standing.homes[candidates.other] >= 0
        pairs = candidates.only(is_new & is_known).under(labels)
        scores = self.linker(level).scores(labels, pairs)
        seekers, homes = np.where(standing.homes[pairs.one] < 0, pairs, pairs[::-1]).tolist()
        return {seekers[at]: homes[at] for at in np.argsort(scores, kind="stable") if scores[at] > 0}

    def linker(self, level: LevelName) -> Linker:
        standing, column = (self.events, 0) if level == "event" else (self.stories, 1)
        return Linker(
            chance=lambda one, other: self.chances(one, other)[:, column],
            rule=getattr(self.weights, level).rule,
            large=LARGE[level],
            lots=self.lots,
            days_apart=self.evidence.days_apart,
            near=self.near,
            homes=standing.homes,
            stands_for=standing.stands_for,
        )

    @cached_property
    def chances(self) -> Chances:
        return Chances(self.evidence, self.reports, self.weights)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.rows, self.reports, self.biclusters)

    @cached_property
    def lots(self) -> NDArray[np.float64]:
        return sampling_lots(np.array([report.number for report in self.reports], np.intp))

    @cached_property
    def biclusters(self) -> Biclusters | None:
        return cocluster(features_in(self.rows)) if self.coclusters else None

    def _candidates(self, standing: Standing) -> Pairs:
        """Neighbours, and reports drawn from one bicluster: in a crowd, all neighbours may be near twins."""
        pairs = Pairs(row_numbers(self.near), self.near.indices.astype(np.intp))
        if self.biclusters:
            labels = self.biclusters.labels
            order = np.argsort(labels + self.lots)
            drawn = Pairs(order[1:], order[:-1]).only(labels[order[1:]] == labels[order[:-1]])
            pairs = Pairs(*np.hstack([pairs, drawn]))
        return pairs.only(standing.seeks[pairs.one] & np.append(standing.is_offered, False)[pairs.other])

    def _routine(self, events: Indices) -> dict[int, Group]:
        units = defaultdict(list)
        for row in np.flatnonzero(self.events.is_offered).tolist():
            units[int(events[row])].append(row)
        series = [report.traits.series for report in self.reports]
        days = [int(report.moment // DAY_SECONDS) for report in self.reports]
        return routine_stories(units, series, days, self.running_series)


def _bound(labels: Indices, ties: Indices) -> Indices:
    """Joins the groups whose rows share a tie, other than -1. Each group's label is its first row."""
    count, tied = len(labels), np.flatnonzero(ties >= 0)
    size = count + ties.max(initial=0) + 1
    links = sparse.csr_array((np.ones(len(tied)), (labels[tied], count + ties[tied])), shape=(size, size))
    _, first, joined = np.unique(connected_components(links, directed=False)[1][labels], True, True)
    return first[joined]


def _plurality(labels: Indices, votes: Indices, weights: NDArray[np.float64]) -> Indices:
    """For each row, what most of its group votes for. A vote of -1 is none."""
    cast = votes >= 0
    shape = len(labels), votes.max(initial=0) + 2
    tally = sparse.csr_array((weights[cast], (labels[cast], votes[cast] + 1)), shape=shape)
    return np.asarray(tally.argmax(axis=1) - 1)[labels]
