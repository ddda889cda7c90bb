"""Lasting ids: which of the new groups carries on which event, or story."""

from collections.abc import Collection, Mapping
from hashlib import blake2b
from typing import NamedTuple


class Succession(NamedTuple):
    ids: dict[int, str]  # the groups that carry on an event
    merged: dict[str, str]  # an event's id, and its successor's
    parents: dict[int, str]  # the other groups that came mostly out of an event


def succeed(
    overlaps: Mapping[tuple[str, int], float], sizes: Mapping[int, float], favoured: Collection[str]
) -> Succession:
    """`overlaps` counts the reports that an event and a group share.

    An id goes with its event's larger part. Where several meet, one that an analyst has worked on stays,
    else the one that brought most reports.
    """
    heirs: dict[str, int] = {}
    parents: dict[int, str] = {}
    for (event_id, group), shared in sorted(overlaps.items(), key=lambda item: -item[1]):
        if heirs.setdefault(event_id, group) != group and 2 * shared >= sizes[group]:
            parents.setdefault(group, event_id)
    ids: dict[int, str] = {}
    for event_id in sorted(heirs, key=lambda event_id: event_id not in favoured):
        ids.setdefault(heirs[event_id], event_id)
    merged = {event_id: ids[group] for event_id, group in heirs.items() if ids[group] != event_id}
    return Succession(ids, merged, {group: parent for group, parent in parents.items() if group not in ids})


def id_for(kind: str, founder: str, attempt: int) -> str:
    """Made from the id of the first article, so the same input gives the same ids anywhere."""
    return kind[0] + blake2b(f"{attempt}:{founder}".encode(), digest_size=4).hexdigest()
