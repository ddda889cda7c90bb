"""The chance that two reports are of one event, and of one story. Each pair is worked out once."""

from collections.abc import Mapping, Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from shimai.china_time import CHINA
from shimai.events.columns import Floats, Indices
from shimai.events.evidence import Evidence
from shimai.events.reports import Report
from shimai.events.weights import Weights
from shimai.networks import Network

# Keeps a batch's evidence in the processor's cache.
PAIRS_AT_ONCE = 4096
ROUNDING = 1e-3
# Not 0, which bars their groups too: other reports may show that one typhoon reached both places.
ELSEWHERE = 1e-6


class Chances:
    def __init__(self, evidence: Evidence, reports: Sequence[Report], weights: Weights) -> None:
        self._evidence = evidence
        self._networks = [(Network(m, list(m.inputs)), m.inputs) for m in (weights.event, weights.story)]
        self._editions = np.unique(["", *map(_edition, reports)], return_inverse=True)[1][1:]
        self._known = np.array([np.iinfo(np.int64).max])  # sorted; the last one is no pair
        self._values = np.zeros((1, len(self._networks)), np.float32)

    def __call__(self, one: Indices, other: Indices) -> Floats:
        """A row for each pair, with the chance of one event and of one story."""
        codes, repeats = np.unique(np.minimum(one, other) << 32 | np.maximum(one, other), return_inverse=True)
        places = np.searchsorted(self._known, codes)
        is_new = self._known[places] != codes
        values = self._values[places]
        if is_new.any():
            new = codes[is_new]
            batches = np.split(new, range(PAIRS_AT_ONCE, len(new), PAIRS_AT_ONCE))
            values[is_new] = np.concatenate([self._worked_out(batch) for batch in batches])
            self._known = np.insert(self._known, places[is_new], new)
            self._values = np.insert(self._values, places[is_new], values[is_new], axis=0)
        return np.asarray(values[repeats])

    def _worked_out(self, codes: Indices) -> Floats:
        one, other = codes >> 32, codes & 0xFFFFFFFF
        evidence = self._evidence(one, other)
        event, story = (
            np.exp(-np.logaddexp(0, -network.log_odds(np.array([evidence[name] for name in names]).T)))
            for network, names in self._networks
        )
        event[_are_elsewhere(evidence)] = ELSEWHERE
        event[self._are_barred(one, other, evidence)] = 0
        return np.column_stack([event, story])

    def _are_barred(self, one: Indices, other: Indices, evidence: Mapping[str, Floats]) -> NDArray[np.bool_]:
        """Two places' or days' tallies, or 第十次 and 第十一次, are two events, however alike."""
        ours, theirs = self._editions[one], self._editions[other]
        return np.asarray((ours != theirs) & (ours > 0) & (theirs > 0) | (evidence["other mark"] > 0))


def _are_elsewhere(evidence: Mapping[str, Floats]) -> NDArray[np.bool_]:
    """Neither names the other's place, and each headline has a name of its own: two counties' earthquakes.

    Feeds have too few such twins for a network to learn it.
    """
    return np.asarray(
        (evidence["other place"] > 0)
        & (evidence["places in named, most share"] == 0)
        & (evidence["headlined in named, least missing"] > ROUNDING)
    )


def _edition(report: Report) -> str:
    """Which kind of tally it is, of which place and day; or nothing. An attack is no tally of any kind."""
    if report.traits.has_victims:
        return "incident"
    series = report.traits.series
    if series is None or series.is_template:
        return ""
    return f"{series.story.id} {series.edition} {datetime.fromtimestamp(report.moment, CHINA).date()}"
