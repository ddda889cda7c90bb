"""What a reader would notice about two reports, as numbers that name no word; and the chances that follow."""

from collections.abc import Mapping, Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shimai.china_time import CHINA
from shimai.events.biclusters import Biclusters
from shimai.events.clock import DAY_SECONDS
from shimai.events.columns import PART_WIDTH, Floats, Indices, Part
from shimai.events.matrices import row_numbers
from shimai.events.neighbours import keys_in
from shimai.events.products import PARTS, Terms
from shimai.events.reports import Report
from shimai.events.weights import Weights
from shimai.networks import Network

COSINES = (
    Part.FEATURES,
    Part.TITLE,
    Part.OPENING,
    Part.ELEMENTS,
    Part.ACTORS,
    Part.PHRASES,
    Part.GRAMS,
    Part.OPENING_GRAMS,
)
# How much of the first part of one report is found in the second part of the other, and how much is not.
# Look-alikes each have something of their own; what only one side has is just detail.
COVERS = (
    (Part.FEATURES, Part.FEATURES),
    (Part.TITLE, Part.FEATURES),
    (Part.TITLE, Part.OPENING),
    (Part.OPENING, Part.FEATURES),
    (Part.GRAMS, Part.OPENING_GRAMS),
    (Part.HEADLINED, Part.NAMED),
    (Part.ACTORS, Part.NAMED),
    (Part.PLACES, Part.NAMED),
    (Part.NUMBERS, Part.NUMBERS),
    (Part.DATES, Part.DATES),
)
# A report in words that fill the stream resembles many that it has nothing to do with.
RARITIES = (Part.TITLE, Part.OPENING)
_SAME_PLACE = ((Part.PLACES, Part.PLACES), (Part.PLACES, Part.AROUND), (Part.AROUND, Part.PLACES))
# What co-clustering adds. Both are 0 where there is none, so the networks are fitted for that too.
THEME = ("same theme", "themes are known")
# Under this, a likeness is chance.
FLOOR = 0.02
# How many days it takes each sense of "at the same time" to fall by e.
TIMES = {"same hours": 0.5, "same days": 2.5}
# An undated report stands at the stream's clock, which does not show that it is of the same day as another.
UNDATED_DAYS = 2

# Keeps a batch's evidence in the processor's cache.
PAIRS_AT_ONCE = 4096
ROUNDING = 1e-3
# Not 0, which bars their groups too: other reports may show that one typhoon reached both places.
ELSEWHERE = 1e-6


class Evidence:
    def __init__(
        self, rows: sparse.csr_array, reports: Sequence[Report], biclusters: Biclusters | None
    ) -> None:
        self._biclusters = biclusters
        self._terms, self._keys = Terms(rows), keys_in(rows).sorted_indices()
        self._days = np.array([report.moment for report in reports]) / DAY_SECONDS
        self._is_dated = np.array([report.traits.is_dated for report in reports])
        segments, shape = rows.indices // PART_WIDTH * len(reports) + row_numbers(rows), (PARTS, len(reports))
        self._totals, squares, counts = (
            np.bincount(segments, values, PARTS * len(reports)).reshape(shape).astype(np.float32)
            for values in (rows.data, rows.data**2, None)
        )
        self._lengths = np.sqrt(squares) + 1e-6
        self._rarities = (self._totals + 0.5) / (counts + 1)

    def __call__(self, one: Indices, other: Indices) -> dict[str, Floats]:
        """Each kind of evidence by name, for each pair. It is the same either way round."""
        common = self._terms.shared(one, other)
        found = {"keys alike": np.log(self._keys[one].multiply(self._keys[other]).sum(axis=1) + FLOOR)}
        for part in COSINES:
            lengths = self._lengths[part]
            found[f"{part.name.lower()} alike"] = np.log(
                common.products(part, part) / (lengths[one] * lengths[other]) + FLOOR
            )
        for part, within in COVERS:
            name = f"{part.name.lower()} in {within.name.lower()}"
            shared = common.covers(part, within)
            totals = self._totals[part][[one, other]]
            for kind, both in (
                ("share", np.sqrt(shared / (totals + FLOOR))),
                ("missing", np.log1p(np.maximum(totals - shared, 0))),
            ):
                found[f"{name}, least {kind}"], found[f"{name}, most {kind}"] = (
                    np.minimum(*both),
                    np.maximum(*both),
                )
        for part in RARITIES:
            both = self._rarities[part][[one, other]]
            name = f"{part.name.lower()} rarity"
            found[f"{name}, least"], found[f"{name}, most"] = np.minimum(*both), np.maximum(*both)
        placed = self._totals[Part.PLACES]
        found["same place"] = np.sum([common.products(*parts) for parts in _SAME_PLACE], axis=0)
        found["other place"] = placed[one] * placed[other] * (found["same place"] == 0)
        marks = common.products(Part.MARKS, Part.MARKS)
        found["same mark"] = np.minimum(marks, 1)
        found["other mark"] = np.minimum(common.products(Part.SORTS, Part.SORTS) - marks, 1)
        found |= dict.fromkeys(THEME, np.zeros(len(one), np.float32))
        if self._biclusters:
            found["same theme"] = np.einsum("ij,ij->i", *self._biclusters.positions[[one, other]])
            found["themes are known"] = np.ones(len(one), np.float32)
        apart = self.days_apart(one, other)
        return found | {name: np.exp(-apart / days) for name, days in TIMES.items()}

    def days_apart(self, one: Indices, other: Indices) -> Floats:
        least = np.where(self._is_dated[one] & self._is_dated[other], 0, UNDATED_DAYS)
        return np.asarray(np.maximum(np.abs(self._days[one] - self._days[other]), least), np.float32)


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
