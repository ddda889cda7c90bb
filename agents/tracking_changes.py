"""Applying a clustering's result as a difference, so that only what changed is written and published."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from agents.tracking_plan import Plan
from indexer.sqlite import corrections, membership
from indexer.sqlite.articles import load_analyses
from indexer.sqlite.membership import Placement
from indexer.sqlite.profiles import delete_profiles, save_profiles
from indexer.sqlite.reprints import is_reprinted
from shimai.events.columns import Part, in_parts
from shimai.events.identity import succeed
from shimai.events.matrices import select
from shimai.events.profiles import Profile, pack
from shimai.events.reasons import reasons_for
from shimai.events.regrouping import Regrouped
from shimai.events.rows import Report


@dataclass
class _Group:
    reports: list[Report] = field(default_factory=list)
    held: list[Profile] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.reports) + sum(profile.size for profile in self.held)

    @property
    def founder(self) -> int:
        return min(report.number for report in self.reports)

    def profile(self, event_id: str | None, row: bytes) -> Profile:
        reviewed_size = max((profile.reviewed_size for profile in self.held), default=self.size)
        last_at = max([*(report.moment for report in self.reports), *(held.last_at for held in self.held)])
        return Profile(event_id, None if event_id else self.founder, self.size, reviewed_size, last_at, row)


def apply_regrouping(db: sqlite3.Connection, plan: Plan, result: Regrouped) -> None:
    labels: list[int] = result.labels.tolist()
    groups: dict[int, _Group] = defaultdict(_Group)
    for report, label in zip(plan.reports, labels, strict=False):
        groups[label].reports.append(report)
    for profile, label in zip(plan.held, labels[len(plan.reports) :], strict=True):
        groups[label].held.append(profile)

    numbers = [report.number for report in plan.reports]
    overlaps = _overlaps(
        groups, membership.homes_of(db, numbers), {profile.event_id for profile in plan.held}
    )
    favoured = corrections.kept_whole(db) | corrections.renamed(db)
    ids, merged, parents = succeed(overlaps, {label: group.size for label, group in groups.items()}, favoured)
    for event_id, successor in merged.items():
        membership.merge(db, event_id, successor)
    has_elements = np.diff(select(result.means, in_parts(result.means.indices, Part.ELEMENTS)).indptr) > 0
    for label, group in groups.items():
        # A page that names nobody and nowhere, served many times, is an error page and no story.
        if label not in ids and (group.size > 1 or (has_elements[label] and is_reprinted(db, group.founder))):
            ids[label] = membership.found(db, group.founder)
            if label in parents:
                membership.note_split(db, ids[label], parents[label])

    now = membership.homes_of(db, numbers)
    moved = np.array([at for at, number in enumerate(numbers) if now[number] != ids.get(labels[at])], np.intp)
    movers = [numbers[at] for at in moved]
    own_shares = np.array([1 / groups[labels[at]].size for at in moved], np.float32)
    reasons = reasons_for(
        load_analyses(db, movers), plan.job.rows[moved], result.means, result.labels[moved], own_shares
    )
    homes = [ids.get(labels[at]) for at in moved]
    membership.place(db, list(map(Placement, homes, reasons, movers)))
    delete_profiles(db, {event_id for event_id, _ in overlaps}, numbers)
    rows = pack(result.means)
    save_profiles(db, [group.profile(ids.get(label), rows[label]) for label, group in groups.items()])


def _overlaps(
    groups: Mapping[int, _Group], homes: Mapping[int, str | None], held: set[str | None]
) -> Counter[tuple[str, int]]:
    """How many reports each event shares with each group. A held event is where its profile went."""
    overlaps: Counter[tuple[str, int]] = Counter()
    for label, group in groups.items():
        for profile in group.held:
            assert profile.event_id
            overlaps[profile.event_id, label] += profile.size
        for report in group.reports:
            if (event_id := homes[report.number]) and event_id not in held:
                overlaps[event_id, label] += 1
    return overlaps
