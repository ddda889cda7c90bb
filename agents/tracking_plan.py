"""Choosing what a clustering works on: the new reports and what they touch, never the whole archive."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from indexer.sqlite import corrections, membership
from indexer.sqlite.profiles import load_profiles, profile_ids, profiles_under
from indexer.sqlite.reports import load_reports, report_numbers
from shimai.events.frequencies import Frequencies
from shimai.events.nearest import Matches, match
from shimai.events.profiles import Profile, keys_of, unpack
from shimai.events.regrouping import Regrouping
from shimai.events.rows import Report, rows_of

# A new report touches its nearest few profiles. It need not fit them alone: its bicluster may.
TOUCHED, TOUCHING_AFFINITY = 3, -5.0
# An event's reports are co-clustered again each time it has grown by this factor, which repairs
# early mistakes at a constant cost for each report. The very large are only added to.
REVIEW_GROWTH, MOST_REVIEWED = 1.5, 2000


class Plan(NamedTuple):
    fresh: list[int]  # the articles that it takes off the waiting list, reprints too
    reports: list[Report]  # the first rows of the job
    held: list[Profile]  # the other rows: events that can grow or merge, and cannot split
    job: Regrouping

    def involves(self, numbers: Iterable[int]) -> bool:
        return not {*self.fresh, *(report.number for report in self.reports)}.isdisjoint(numbers)


def find_matches(
    db: sqlite3.Connection, rows: sparse.csr_array, also: Collection[int] = ()
) -> tuple[dict[int, Profile], Matches]:
    """Compares each row with the profiles that share a key with it. Those in `also` are loaded too."""
    keys = keys_of(rows)
    under = profiles_under(db, set(chain.from_iterable(keys)))
    profiles = load_profiles(db, {*also, *chain.from_iterable(under.values())})
    position = {profile: at for at, profile in enumerate(profiles)}
    placed = {key: [position[profile] for profile in found] for key, found in under.items()}
    candidates = [list(set().union(*map(placed.__getitem__, its_keys))) for its_keys in keys]
    return profiles, match(rows, list(profiles.values()), candidates)


def plan_clustering(
    db: sqlite3.Connection, fresh: list[int], reports: list[Report], frequencies: Frequencies, seen_to: int
) -> Plan:
    """`reports` are those among `fresh`. Any numbered up to `seen_to` has changed since it was clustered."""
    rows = rows_of(reports, frequencies)
    homes = {number: event for number, event in membership.homes_of(db, fresh).items() if event}
    changed = {event for number, event in homes.items() if number <= seen_to}
    at_home = profile_ids(db, set(homes.values()))
    by_id, matches = find_matches(db, rows, at_home)
    near = set(matches.best(TOUCHED, TOUCHING_AFFINITY).profiles.tolist())
    joining = Counter(matches.best(1, 0).profiles.tolist())
    whole = corrections.kept_whole(db)

    held: list[Profile] = []
    older: list[int] = []
    for at, (profile_id, profile) in enumerate(by_id.items()):
        if at not in near and profile_id not in at_home:
            continue
        if profile.number is not None:
            older.append(profile.number)
        elif profile.event_id and profile.event_id not in whole and _is_due(profile, joining[at], changed):
            older += report_numbers(db, profile.event_id)
        else:
            held.append(profile)
    return _plan(fresh, reports, rows, load_reports(db, set(older) - set(fresh)), held, frequencies)


def _is_due(profile: Profile, joining: int, changed: Collection[str]) -> bool:
    has_grown = profile.size + joining >= REVIEW_GROWTH * profile.reviewed_size
    return profile.size <= MOST_REVIEWED and (has_grown or profile.event_id in changed)


def _plan(
    fresh: list[int],
    new: Sequence[Report],
    new_rows: sparse.csr_array,
    older: Sequence[Report],
    held: list[Profile],
    frequencies: Frequencies,
) -> Plan:
    reports = [*new, *older]
    rows = [new_rows, rows_of(older, frequencies), unpack([profile.row for profile in held])]
    sizes = np.array([1] * len(reports) + [profile.size for profile in held], np.intp)
    strands = list(enumerate((profile.event_id for profile in held), len(reports)))
    last = {event_id: at for at, event_id in strands}
    bound = [(at, last[event_id]) for at, event_id in strands if at != last[event_id]]
    job = Regrouping(sparse.vstack(rows, format="csr"), sizes, len(reports), bound)
    return Plan(fresh, reports, held, job)
