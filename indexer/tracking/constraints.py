"""Making a clustering respect analysts' corrections: in its job, and when its result is applied."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from indexer.sqlite import membership
from indexer.sqlite.correction_log import Rules
from indexer.sqlite.correction_steps import DETACHED
from indexer.sqlite.levels import STORIES
from indexer.sqlite.report_store import Homes
from shimai.events.columns import Indices
from shimai.events.linkage import Pairs
from shimai.events.regrouping import LevelName, Regrouped, Regrouping


@dataclass(frozen=True, kw_only=True)
class CorrectedRegrouping(Regrouping):
    homes: Sequence[Homes]
    rules: Rules

    def linked_events(self) -> Indices:
        homes = [home.event for home in self.homes]
        return self._guarded("event", super().linked_events(), self.events.held, homes)

    def stories_of(self, events: Indices) -> Regrouped:
        found = super().stories_of(events)
        if self.rules.guarded.isdisjoint(home.story for home in self.homes):
            return found
        votes: dict[int, Counter[str]] = defaultdict(Counter)
        for row in np.flatnonzero(self.stories.is_offered).tolist():
            votes[events[row]].update(filter(None, [self.homes[row].story]))
        homes = [max(votes[event], key=votes[event].__getitem__, default=None) for event in events.tolist()]
        # A routine story takes its members by their headlines, unless they are in one that is kept whole.
        in_series = np.isin(found.stories, list(found.series))
        stays = in_series & ~np.array([home in self.rules.whole for home in homes])
        homes = [None if its else home for home, its in zip(homes, stays, strict=True)]
        labels = self._guarded("story", np.where(in_series, -1 - events, found.stories), events, homes)
        series = {label: found.series[label] for label in np.unique(found.stories[stays]).tolist()}
        return Regrouped(events, np.where(stays, found.stories, _first_rows(labels)), series)

    def _guarded(
        self, level: LevelName, labels: Indices, units: Indices, homes: Sequence[str | None]
    ) -> Indices:
        """Where guarded groups were linked, each gets its rows back, and the other units go to the likest."""
        rows_of, claims = defaultdict(list), defaultdict(set)
        for row, (label, home) in enumerate(zip(labels.tolist(), homes, strict=True)):
            if home in self.rules.guarded:
                rows_of[home].append(row)
                claims[label].add(home)
        contested = {label: groups for label, groups in claims.items() if len(groups) > 1}
        tied = set().union(*contested.values(), rows_of.keys() & self.rules.whole)
        if not tied:
            return labels
        parts, is_free = _first_rows(labels), np.isin(labels, list(contested))
        parts[is_free] = _first_rows(units)[is_free]
        for group in tied:
            rows = rows_of[group]
            parts[np.isin(parts, parts[rows])] = rows[0]
            is_free[rows] = False
        choices = [
            pair
            for label, groups in contested.items()
            for pair in product(
                np.unique(parts[is_free & (labels == label)]), sorted(rows_of[g][0] for g in groups)
            )
        ]
        pairs = Pairs(*np.array(choices, np.intp).reshape(-1, 2).T)
        scores, step = self.linker(level).scores(parts, pairs), np.arange(len(parts))
        for at in np.argsort(scores, kind="stable"):
            if np.isfinite(scores[at]):
                step[pairs.one[at]] = pairs.other[at]
        return step[parts]


def _first_rows(keys: Indices) -> Indices:
    """Labels each row with the first that has its key."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def may_be_told(db: sqlite3.Connection, rules: Rules, unit: str | int, story_id: str | None) -> bool:
    """Whether clustering may put an event, or a lone report by its number, in that story."""
    return isinstance(unit, int) or not (unit in rules.placed or _has_left(db, rules, unit, story_id))


def _has_left(db: sqlite3.Connection, rules: Rules, event_id: str, story_id: str | None) -> bool:
    left = (membership.resolve(db, each, STORIES) for each in rules.left.get(event_id, ()))
    return story_id is not None and story_id in left


def enforce_detachments(db: sqlite3.Connection, rules: Rules) -> None:
    """Takes detached reports out of the events that they left, and of those that split from them."""
    reports = membership.reports_among(db, rules.detached)
    now, strays = membership.homes_of(db, reports.values()), []
    query = "SELECT 1 FROM events WHERE (id = ?1 OR merged_into = ?1) AND ?2 IN (id, split_from)"
    for article_id, number in reports.items():
        if any(db.execute(query, (now[number], left)).fetchone() for left in rules.detached[article_id]):
            strays.append(membership.Placement(None, DETACHED, number))
    membership.place(db, strays)


def enforce_partings(db: sqlite3.Connection, rules: Rules) -> None:
    """A merger may bring an event back to a story that it left. If it is all that the story has, it stays."""
    query = "SELECT 1 FROM articles WHERE story_id = ? AND event_id IS NOT ?"
    for event_id in rules.left:
        story_id = membership.story_of(db, event_id)
        if _has_left(db, rules, event_id, story_id) and db.execute(query, (story_id, event_id)).fetchone():
            membership.tell(db, {event_id: None})
