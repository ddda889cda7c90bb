"""How far found events or stories agree with the true ones, with judged pairs and with their earlier ids."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from msgspec import Struct

from shimai.evaluation.groups import Group, group_of_each, overlaps
from shimai.evaluation.labelled import f1

# Smaller groups are mostly strays, and would swamp a count of events.
SIZEABLE = 5
# A link to a merged event still leads to the article, but no longer means what it did.
REDIRECT_CREDIT = 0.5
WORST_KEPT = 5
# As many as the board's first page shows.
LARGEST_READ = 30
# A reader forgives one stray in five.
COHERENT_SHARE = 0.8


class BCubed(Struct, frozen=True):
    precision: float
    recall: float
    f1: float


class Part(Struct, frozen=True):
    name: str
    articles: int


class Mistake(Struct, frozen=True):
    """A found group and the true ones in it, or a true group and the found ones that it went to."""

    name: str
    misplaced: int  # the articles outside the largest part
    parts: list[Part]  # largest first
    loose: int  # of a merge, the unlabelled articles; of a split, those in no group


class Pair(Struct, frozen=True):
    a: str
    b: str
    same: bool


class PairScores(Struct, frozen=True):
    """A share is None when there is no pair of its kind."""

    together: float | None
    apart: float | None


class Stability(Struct, frozen=True):
    shown: int
    unchanged: int
    redirected: int
    share: float | None  # None when no id was shown before the last run


def b_cubed(truth: Mapping[str, str], groups: Sequence[Group]) -> BCubed:
    """Averaged over the articles of `truth`. One that is in no group is a group of one."""
    shared = overlaps(truth, groups)
    precision = recall = 0.0
    for event, size in Counter(truth.values()).items():
        parts = shared.get(event, Counter())
        alone = size - parts.total()
        # Each of the n articles that an event and a group share scores n over the size of either.
        precision += alone + sum(n * n / len(groups[at].article_ids) for at, n in parts.items())
        recall += (alone + sum(n * n for n in parts.values())) / size
    precision, recall = precision / len(truth), recall / len(truth)
    return BCubed(precision, recall, f1(precision, recall))


def feed_b_cubed(truth: Mapping[str, str], groups: Sequence[Group]) -> BCubed:
    """For a feed that was labelled whole, where an article that `truth` lacks is known to be alone.

    Averaged over the articles that have company in `truth` or in `groups`. So a group made of lone articles
    costs precision, and the many that are rightly left alone do not pad the figure.
    """
    sizes = Counter(truth.values())
    found = [member for group in groups if len(group.article_ids) > 1 for member in group.article_ids]
    scored = {member: f"alone {member}" for member in found}
    scored |= {member: f"in {label}" for member, label in truth.items() if sizes[label] > 1}
    return b_cubed(scored, groups) if scored else BCubed(1.0, 1.0, 1.0)


def coherent_share(truth: Mapping[str, str], groups: Sequence[Group]) -> float | None:
    """The share of a whole feed's largest groups that are one thing. Caution raises it: read it beside F1."""
    largest = sorted((group.article_ids for group in groups), key=len, reverse=True)[:LARGEST_READ]
    labels = [Counter(truth[member] for member in members if member in truth) for members in largest]
    shares = [
        max(its.values(), default=1) / len(members) for its, members in zip(labels, largest, strict=True)
    ]
    return fmean(share >= COHERENT_SHARE for share in shares) if shares else None


def worst_merges(
    truth: Mapping[str, str], groups: Sequence[Group], names: Mapping[str, str]
) -> list[Mistake]:
    held: defaultdict[int, list[Part]] = defaultdict(list)
    for event, parts in overlaps(truth, groups).items():
        for at, count in parts.items():
            held[at].append(Part(names[event], count))
    return _worst([(groups[at].title, len(groups[at].article_ids), parts) for at, parts in held.items()])


def worst_splits(
    truth: Mapping[str, str], groups: Sequence[Group], names: Mapping[str, str]
) -> list[Mistake]:
    shared = overlaps(truth, groups)
    return _worst(
        [
            (names[event], size, [Part(groups[at].title, n) for at, n in shared.get(event, {}).items()])
            for event, size in Counter(truth.values()).items()
        ]
    )


def _worst(wholes: Sequence[tuple[str, int, list[Part]]]) -> list[Mistake]:
    mistakes = []
    for name, size, parts in wholes:
        counts = [part.articles for part in parts]
        if misplaced := size - max(counts, default=1):
            ordered = sorted(parts, key=lambda part: -part.articles)
            mistakes.append(Mistake(name, misplaced, ordered, size - sum(counts)))
    return sorted(mistakes, key=lambda mistake: -mistake.misplaced)[:WORST_KEPT]


def score_pairs(pairs: Sequence[Pair], groups: Sequence[Group]) -> PairScores:
    homes = group_of_each(groups)
    right: dict[bool, list[bool]] = {True: [], False: []}
    for pair in pairs:
        joined = pair.a == pair.b or (pair.a in homes and homes[pair.a] is homes.get(pair.b))
        right[pair.same].append(joined == pair.same)
    return PairScores(*(fmean(right[same]) if right[same] else None for same in (True, False)))


def stability(earlier: Sequence[Sequence[Group]], last: Sequence[Group]) -> Stability:
    """Of the distinct (article, event id) pairs shown after the earlier runs, those that still hold."""
    shown = {(member, group.id) for run in earlier for group in run for member in group.article_ids}
    homes = group_of_each(last)
    still_placed = [(homes[member], event_id) for member, event_id in shown if member in homes]
    unchanged = sum(event_id == home.id for home, event_id in still_placed)
    redirected = sum(event_id in home.merged_ids for home, event_id in still_placed)
    share = (unchanged + REDIRECT_CREDIT * redirected) / len(shown) if shown else None
    return Stability(len(shown), unchanged, redirected, share)
