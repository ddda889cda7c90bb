"""Average linkage, for both levels: groups join while a sample of their pairs says that they are one.

A mean over pairs of reports, unlike a cosine between centroids, does not creep up as a mixed group
averages into a blur.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shimai.events.clock import MOST_DAYS_APART
from shimai.events.columns import Floats, Indices
from shimai.events.matrices import row_numbers

# A group is judged by this many of its reports: those with the lowest lots, so the sample holds as it grows.
SAMPLE = 6
# A pair of groups that scores less never recovers as they grow.
HOPELESS = -2.0
# A group this many times larger than its suitors hardly changes as they join, so they all join at once.
MUCH_LARGER, SURE = 4, 0.7
# Reports that are together already count this much more, or members would come and go.
LOYALTY = 1.3
# In a group's likeness to all others, each report adds this much for those that were not found, and
# likeness within the group counts by this share, since a group that is whole in itself needs no other.
UNSEEN_LIKENESS, INNER_SHARE = 0.05, 0.2


class Pairs(NamedTuple):
    one: Indices
    other: Indices

    def under(self, labels: Indices) -> "Pairs":
        """The distinct pairs of different labels."""
        one, other = labels[self.one], labels[self.other]
        codes = np.unique((np.minimum(one, other) * len(labels) + np.maximum(one, other))[one != other])
        return Pairs(*np.divmod(codes, len(labels)))

    def only(self, kept: NDArray[np.bool_]) -> "Pairs":
        return Pairs(self.one[kept], self.other[kept])


class Samples(NamedTuple):
    rows: Indices  # by label, and then by lot
    starts: Indices  # of each label
    counts: Indices

    @classmethod
    def of(cls, labels: Indices, lots: NDArray[np.float64]) -> "Samples":
        counts = np.bincount(labels, minlength=len(labels))
        return cls(np.argsort(labels + lots), np.cumsum(counts) - counts, np.minimum(counts, SAMPLE))

    def crossed(self, groups: Pairs) -> tuple[Pairs, Indices]:
        """Each sampled row of one group with each of the other, and where each pair of groups starts."""
        counts = self.counts[groups.one] * self.counts[groups.other]
        starts = np.cumsum(counts) - counts
        one, other = (np.repeat(side, counts) for side in groups)
        down, across = np.divmod(np.arange(counts.sum()) - np.repeat(starts, counts), self.counts[other])
        return Pairs(self.rows[self.starts[one] + down], self.rows[self.starts[other] + across]), starts

    def beside(self, rows: Indices, groups: Indices) -> sparse.csr_array:
        """A row for each of `rows`, with a 1 for each of the others in the sample of its group."""
        counts = self.counts[groups]
        each = np.repeat(np.arange(len(rows)), counts)
        ranks = np.arange(len(each)) - (np.cumsum(counts) - counts)[each]
        others = self.rows[self.starts[groups][each] + ranks]
        values = (others != rows[each]).astype(np.float32)
        return sparse.csr_array((values, (each, others)), shape=(len(rows), len(self.rows)))


@dataclass(frozen=True)
class Linker:
    """A label is a number below the count of rows."""

    chance: Callable[[Indices, Indices], Floats]  # a pair with none keeps its groups apart
    rule: Mapping[str, float]
    large: int  # past this size, a group's size counts no further
    lots: NDArray[np.float64]
    days_apart: Callable[[Indices, Indices], Floats]
    near: sparse.csr_array  # cosines with neighbours; the last column has those that are not among the rows
    homes: Indices  # the group that each row is in already, or -1
    stands_for: NDArray[np.float64]  # how many reports

    def link(self, labels: Indices, candidates: Pairs) -> Indices:
        """Joins groups that are each other's best match, round by round."""
        pairs = candidates.under(labels)
        scores = self.scores(labels, pairs)
        while (scores > 0).any():
            pairs, scores = pairs.only(scores > HOPELESS), scores[scores > HOPELESS]
            step = _joined(pairs, scores, self._sizes(labels))
            has_changed = (np.bincount(step, minlength=len(step)) > 1)[step]
            is_stale = has_changed[pairs.one] | has_changed[pairs.other]
            labels, again = step[labels], pairs.only(is_stale).under(step)
            pairs = Pairs(*np.hstack([pairs.only(~is_stale), again]))
            scores = np.concatenate([scores[~is_stale], self.scores(labels, again)])
        return labels

    def scores(self, labels: Indices, groups: Pairs) -> NDArray[np.float64]:
        """Above 0, two groups are one."""
        if not len(groups.one):
            return np.zeros(0)
        (one, other), starts = Samples.of(labels, self.lots).crossed(groups)
        counts = np.diff(starts, append=len(one))
        is_together = (self.homes[one] == self.homes[other]) & (self.homes[one] >= 0)
        chances = self.chance(one, other) * np.where(is_together, LOYALTY, 1)
        # Roots, so that a few near twins do not outvote the pairs that plainly differ.
        mean = (np.add.reduceat(np.sqrt(chances), starts) / counts) ** 2 + 1e-9
        apart = np.minimum.reduceat(self.days_apart(one, other), starts)
        sizes = self._sizes(labels).clip(max=self.large)
        known = {
            "base": 1,
            "size": np.log(np.maximum(sizes[groups.one], sizes[groups.other])),
            "attraction": self._attraction(labels, groups) ** 2,
            "same weeks": np.log(0.1 + 0.9 * np.exp(-apart / 20)),
            "same days": np.exp(-apart / 2) - 1,
        }
        scores = np.log(mean) + sum(weight * known[name] for name, weight in self.rule.items())
        is_barred = (np.minimum.reduceat(chances, starts) == 0) | (apart > MOST_DAYS_APART)
        return np.where(is_barred, -np.inf, scores)

    def _sizes(self, labels: Indices) -> NDArray[np.float64]:
        return np.asarray(np.bincount(labels, self.stands_for, len(labels)), np.float64)

    def _attraction(self, labels: Indices, groups: Pairs) -> NDArray[np.float64]:
        """How much of one group's likeness to all others is to the other group, whichever way is more.

        Where a matter has no rivals, a faint likeness is seldom a coincidence.
        """
        rows = row_numbers(self.near)
        source, target = labels[rows], np.append(labels, len(labels))[self.near.indices]
        likeness = self.near.data * self.stands_for[rows] * np.where(source == target, INNER_SHARE, 1)
        totals = np.bincount(source, likeness, len(labels)) + UNSEEN_LIKENESS * self._sizes(labels)
        between = sparse.csr_array((likeness, (source, target)), shape=self.near.shape)
        return np.asarray(
            np.maximum(*(between[ours, theirs] / totals[ours] for ours, theirs in (groups, groups[::-1])))
        )


def _joined(pairs: Pairs, scores: NDArray[np.float64], sizes: NDArray[np.float64]) -> Indices:
    """The new label of each label."""
    larger, smaller = np.where(sizes[pairs.one] >= sizes[pairs.other], pairs, pairs[::-1])
    best = np.zeros(len(sizes))
    np.maximum.at(best, larger, scores)
    np.maximum.at(best, smaller, scores)
    welcome = (sizes[larger] >= MUCH_LARGER * sizes[smaller]) & (scores > np.minimum(best[larger] / 2, SURE))
    joins = (scores > 0) & (scores == best[smaller]) & (welcome | (scores == best[larger]))
    step = np.arange(len(sizes))
    step[smaller[joins]] = larger[joins]
    while (step[step] != step).any():
        step = step[step]
    return step
