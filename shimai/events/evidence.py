"""What a reader would notice about two reports, as numbers that name no word."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from shimai.events.biclusters import Biclusters
from shimai.events.clock import DAY_SECONDS
from shimai.events.columns import PART_WIDTH, Floats, Indices, Part
from shimai.events.matrices import row_numbers
from shimai.events.neighbours import keys_in
from shimai.events.products import PARTS, Terms
from shimai.events.reports import Report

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
