"""The owner's two speeds: a report joins a known event or story at once; clustering finds and mends them."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from indexer.sqlite import membership
from indexer.sqlite.article_store import load_analyses
from indexer.sqlite.database import in_slices, transaction
from indexer.sqlite.frequency_store import forget_derived, load_frequencies, save_frequencies
from indexer.sqlite.identities import remember_stored
from indexer.sqlite.levels import STORIES
from indexer.sqlite.membership import Placement
from indexer.sqlite.postings import load_postings, save_postings
from indexer.sqlite.prune import remove_articles
from indexer.sqlite.report_store import (
    clustered_numbers,
    load_homes,
    load_reports,
    mark_clustered,
    unclustered_numbers,
)
from indexer.sqlite.reprint_index import index_report, is_reprinted
from indexer.tracking.constraints import enforce_detachments, enforce_partings, may_be_told
from indexer.tracking.plan import Plan, Planner
from shimai.events.columns import PART_WIDTH, Indices, Part
from shimai.events.frequencies import Frequencies
from shimai.events.identity import Succession, succeed
from shimai.events.matrices import select
from shimai.events.neighbours import Lookup, features_in, without
from shimai.events.reasons import reasons_for
from shimai.events.regrouping import Regrouped, Regrouping, Standing
from shimai.events.reports import Report
from shimai.events.rows import count_terms, rows_of
from shimai.events.weights import Weights

# A backlog is clustered this many articles at a time, which bounds a job's memory.
MOST_FRESH = 2000


class Tracker:
    """Every method writes, so call it inside a transaction."""

    def __init__(self, db: sqlite3.Connection, weights: Weights) -> None:
        self._db, self._weights = db, weights
        self._counted_to, self._frequencies = load_frequencies(db)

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
        save_frequencies(self._db, self._counted_to, self._frequencies)
        apply_regrouping(self._db, plan, result)

    def remove(self, numbers: list[int]) -> None:
        """Deletes the articles, and takes them out of all that was derived."""
        db, reports = self._db, load_reports(self._db, numbers)
        terms = np.unique(features_in(rows_of(reports, self._frequencies)).indices).tolist()
        save_postings(db, without(load_postings(db, terms), numbers))
        heirs = load_reports(db, load_homes(db, remove_articles(db, numbers), only_clustered=True))
        count_terms([each for each in reports if each.number <= self._counted_to], self._frequencies, -1)
        count_terms(heirs, self._frequencies)
        self._post(heirs)
        save_frequencies(db, self._counted_to, self._frequencies)

    def rebuild(self) -> None:
        """It makes its own transactions."""
        db, seen = self._db, clustered_numbers(self._db)
        with transaction(db):
            forget_derived(db)
        self._frequencies, self._counted_to = Frequencies(), max(seen, default=0)
        for batch in in_slices(db, membership.all_numbers(db)):
            for number in batch:
                remember_stored(db, number)
            reports = list(load_homes(db, batch))
            for number, analysis in zip(reports, load_analyses(db, reports), strict=True):
                index_report(db, number, analysis)
        for batch in in_slices(db, seen):
            count_terms(load_reports(db, batch), self._frequencies)
        for batch in in_slices(db, seen):
            self._post(load_reports(db, batch))
        with transaction(db):
            save_frequencies(db, self._counted_to, self._frequencies)

    def _post(self, reports: Sequence[Report]) -> None:
        lookup = Lookup(rows_of(reports, self._frequencies), reports)
        save_postings(self._db, lookup.posted(load_postings(self._db, lookup.keys)))


def place_new_reports(db: sqlite3.Connection, plan: Plan, count: int) -> None:
    """Each of the plan's first `count` rows joins the event that it fits, or else the story."""
    job = plan.job
    events = job.best_homes("event")
    _move(db, job, job.events.held, {row: (label, plan.homes[label].event) for row, label in events.items()})
    stories = job.best_homes("story")
    told: dict[str | int, str | None] = {}
    for row, report in enumerate(job.reports[:count]):
        if (series := report.traits.series) and series.story.id in job.running_series:
            told[report.number] = series.story.id
        elif row in stories:
            told[report.number] = plan.homes[stories[row]].story
    membership.tell(db, told)


def apply_regrouping(db: sqlite3.Connection, plan: Plan, result: Regrouped) -> None:
    _apply_events(db, plan, result.events)
    enforce_detachments(db, plan.job.rules)
    _apply_stories(db, plan, result)
    enforce_partings(db, plan.job.rules)


def _apply_events(db: sqlite3.Connection, plan: Plan, labels: Indices) -> None:
    job, groups = plan.job, _rows_by_label(labels)
    numbers = [report.number for report in job.reports]
    favoured = job.rules.guarded
    ids, merged, parents = _succession([home.event for home in plan.homes], job.events, labels, favoured)
    for event_id, successor in merged.items():
        membership.merge(db, event_id, successor)
    has_elements = np.diff(select(job.rows, job.rows.indices // PART_WIDTH == Part.ELEMENTS).indptr) > 0
    for label, rows in groups.items():
        founder = min(numbers[row] for row in rows)
        # A page that names nobody and nowhere, served many times, is an error page and no event.
        is_news = job.events.seeks[rows[0]] and has_elements[rows[0]]
        if label not in ids and (len(rows) > 1 or (is_news and is_reprinted(db, founder))):
            ids[label] = membership.found(db, founder)
            if label in parents:
                membership.note_split(db, ids[label], parents[label])
    now = membership.homes_of(db, numbers)
    places = ((row, (label, ids.get(label))) for row, label in enumerate(labels.tolist()))
    _move(db, job, labels, {row: place for row, place in places if now[numbers[row]] != place[1]})


def _apply_stories(db: sqlite3.Connection, plan: Plan, result: Regrouped) -> None:
    job, groups = plan.job, _rows_by_label(result.stories)
    numbers = [report.number for report in job.reports]
    former = {home.story: number for home, number in zip(plan.homes, numbers, strict=True) if home.story}
    # Merging events may have merged their stories already. A routine story's id is never handed on.
    current = {story_id: membership.resolve(db, story_id, STORIES) for story_id in former}
    routine = membership.running_series(db, filter(None, current.values()))
    heritable = [
        None if label in result.series or (story := current.get(home.story or "")) in routine else story
        for home, label in zip(plan.homes, result.stories.tolist(), strict=True)
    ]
    ids, merged, _ = _succession(heritable, job.stories, result.stories, job.rules.guarded)
    for story_id, successor in merged.items():
        if story_id not in job.rules.guarded:
            membership.merge_stories(db, story_id, successor)
    ids |= {label: series.id for label, series in result.series.items()}

    now = load_homes(db, numbers)
    told: dict[str | int, str | None] = {}
    for label, rows in groups.items():
        units = {now[number].event or number: now[number].story for number in (numbers[row] for row in rows)}
        units = {
            unit: home for unit, home in units.items() if may_be_told(db, job.rules, unit, ids.get(label))
        }
        if label in result.series and units:
            membership.found_series(db, result.series[label])
        elif label not in ids and len(units) > 1:
            ids[label] = membership.found(db, min(numbers[row] for row in rows), STORIES)
        told |= {unit: ids.get(label) for unit, story_id in units.items() if story_id != ids.get(label)}
    membership.tell(db, told)
    for story_id, number in former.items():
        if membership.is_deserted(db, story_id):
            membership.merge_stories(db, story_id, _story_for(db, number))


def _story_for(db: sqlite3.Connection, number: int) -> str:
    """The story of the report, founded if need be so that an id that led to the report still does."""
    event_id, story_id = load_homes(db, [number])[number]
    if story_id is None:
        story_id = membership.found(db, number, STORIES)
        membership.tell(db, {event_id or number: story_id})
    return story_id


def _succession(
    homes: Sequence[str | None], standing: Standing, labels: Indices, favoured: Collection[str]
) -> Succession:
    """A held group goes where its sample went, whatever becomes of new reports that were placed in it."""
    held = {home for home, is_held in zip(homes, standing.is_held, strict=True) if is_held}
    overlaps: dict[tuple[str, int], float] = defaultdict(float)
    for home, label, share, is_held in zip(
        homes, labels.tolist(), standing.stands_for.tolist(), standing.is_held, strict=True
    ):
        if home and (is_held or home not in held):
            overlaps[home, label] += share
    return succeed(overlaps, dict(enumerate(np.bincount(labels, standing.stands_for))), favoured)


def _move(
    db: sqlite3.Connection, job: Regrouping, labels: Indices, moves: Mapping[int, tuple[int, str | None]]
) -> None:
    """`moves` gives, by row, the label of the rows that it joins, and their event."""
    numbers = [job.reports[row].number for row in moves]
    rows, groups = np.array(list(moves), np.intp), np.array([label for label, _ in moves.values()], np.intp)
    reasons = reasons_for(load_analyses(db, numbers), job, rows, labels, groups)
    membership.place(db, list(map(Placement, (event_id for _, event_id in moves.values()), reasons, numbers)))


def _rows_by_label(labels: Indices) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for row, label in enumerate(labels.tolist()):
        groups[label].append(row)
    return groups
