"""Fitting the weights that decide events and stories, on feeds in which every article was judged."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from shimai.errors import ShimaiError
from shimai.evaluation.agreement import coherent_share, feed_b_cubed
from shimai.evaluation.groups import Group
from shimai.evaluation.labelled import Level
from shimai.events.biclusters import cocluster
from shimai.events.columns import Indices
from shimai.events.evidence import THEME, TIMES, Evidence
from shimai.events.frequencies import Frequencies
from shimai.events.linkage import Pairs
from shimai.events.matrices import from_values, row_numbers
from shimai.events.neighbours import Lookup, features_in
from shimai.events.regrouping import Regrouping, Standing
from shimai.events.reports import Report
from shimai.events.rows import count_terms, rows_of
from shimai.events.weights import Model, Weights
from shimai.networks import Layers

HIDDEN, EPOCHS, DECAY = 16, 20, 0.3
# A pair in a group of n counts 1 / (n - 1) to this power, or only the largest groups would be learned.
DISCOUNT = {Level.EVENT: 1.0, Level.STORY: 0.5}
# One theme holds many events. A labelled feed is far shorter than a story, and would teach that stories
# end within days.
UNREAD: dict[Level, Collection[str]] = {Level.EVENT: THEME, Level.STORY: TIMES}
FEWEST_PAIRS = 200
THEMELESS_ONE_IN = 3

# The terms of each level's rule. Each weight is searched from 0 to this.
RANGES = {
    Level.EVENT: {"base": 2.0, "size": 1.0, "attraction": 8.0},
    Level.STORY: {"base": 2.5, "size": 1.0, "attraction": 12.0, "same days": 1.5, "same weeks": 1.5},
}
ROUNDS, TRIALS, BEST_KEPT = 2, 32, 12
# The rule for stories must also serve those who follow a few matters and get no other news.
FOLLOWED_SIZE, FOCUSED_SHARE = 5, 0.5
# The largest events are the ones that people read, so their being one thing counts this much beside F1.
COHERENCE = {Level.EVENT: 0.1, Level.STORY: 0.0}

# Several small networks, averaged, vary less from set to set than one larger one.
NETWORKS = 4


class Feed:
    """A labelled feed, ready to be grouped in one job."""

    def __init__(
        self,
        reports: Sequence[Report],
        article_ids: Sequence[Sequence[str]],
        truths: Mapping[Level, Mapping[str, str]],
    ) -> None:
        """`article_ids` lists each report's id, and then those of its reprints."""
        self.reports = [report._replace(number=row) for row, report in enumerate(reports)]
        self.article_ids, self.truths = article_ids, truths
        count_terms(self.reports, frequencies := Frequencies())
        self.rows = rows_of(self.reports, frequencies)
        lookup = Lookup(self.rows, self.reports)
        near = lookup.nearest(lookup.posted({}))
        self.near = from_values(near.data, near.indices, near.indptr, len(reports) + 1)
        self.pairs = Pairs(row_numbers(near), near.indices.astype(np.intp)).under(np.arange(len(reports)))
        self.evidence = Evidence(self.rows, self.reports, cocluster(features_in(self.rows)))(*self.pairs)
        is_shown = np.arange(len(self.pairs.one)) % THEMELESS_ONE_IN > 0
        self.evidence |= {name: self.evidence[name] * is_shown for name in THEME}

    def focused(self) -> "Feed":
        """What a crawler would bring that follows only the feed's larger stories."""
        labels = self.true_labels(Level.STORY)
        rows = np.flatnonzero(np.bincount(labels)[labels] >= FOLLOWED_SIZE).tolist()
        kept = {article_id for row in rows for article_id in self.article_ids[row]}
        truths = {
            level: {key: truth[key] for key in truth if key in kept} for level, truth in self.truths.items()
        }
        return Feed([self.reports[row] for row in rows], [self.article_ids[row] for row in rows], truths)

    def job(self, weights: Weights) -> Regrouping:
        new = Standing.of_new(len(self.reports))
        return Regrouping(weights, self.rows, self.reports, self.near, new, new)

    def true_labels(self, level: Level) -> Indices:
        names = [self.truths[level].get(ids[0], f"\n{row}") for row, ids in enumerate(self.article_ids)]
        return np.unique(names, return_inverse=True)[1]

    def merit(self, level: Level, labels: Indices) -> float:
        members: dict[int, list[str]] = defaultdict(list)
        for label, ids in zip(labels.tolist(), self.article_ids, strict=True):
            members[label] += ids
        groups, truth = [Group("", "", ids) for ids in members.values() if len(ids) > 1], self.truths[level]
        return feed_b_cubed(truth, groups).f1 + COHERENCE[level] * (coherent_share(truth, groups) or 0)


def fit(feeds: Sequence[Feed]) -> Weights:
    """The same feeds give the same weights."""
    weights = Weights(_trained(feeds, Level.EVENT), _trained(feeds, Level.STORY))
    jobs = [(feed, feed.job(weights)) for feed in feeds]
    _search(
        weights.event.rule,
        RANGES[Level.EVENT],
        lambda: fmean(feed.merit(Level.EVENT, job.linked_events()) for feed, job in jobs),
    )
    focused = [part for feed in feeds if (part := feed.focused()).reports]
    shares = [1.0] * len(feeds) + [FOCUSED_SHARE] * len(focused)
    jobs += [(feed, feed.job(weights)) for feed in focused]
    linked = [(feed, job, job.linked_events()) for feed, job in jobs]
    _search(
        weights.story.rule,
        RANGES[Level.STORY],
        lambda: fmean(
            [feed.merit(Level.STORY, job.stories_of(events).stories) for feed, job, events in linked], shares
        ),
    )
    return weights


def _trained(feeds: Sequence[Feed], level: Level) -> Model:
    names = [name for name in feeds[0].evidence if name not in UNREAD[level]]
    evidence = np.vstack([np.array([feed.evidence[name] for name in names]).T for feed in feeds])
    together, counts = [], []
    for feed in feeds:
        labels = feed.true_labels(level)
        together.append(labels[feed.pairs.one] == labels[feed.pairs.other])
        others = np.maximum(np.bincount(labels)[labels[feed.pairs.one]] - 1, 1)
        counts.append(np.where(together[-1], others ** -DISCOUNT[level], 1))
    answers = np.concatenate(together)
    if (fewest := min(answers.sum(), (~answers).sum())) < FEWEST_PAIRS:
        raise ShimaiError(
            f"too few labels to fit on: it takes {FEWEST_PAIRS} pairs of like articles of one {level}, "
            f"and as many that are not, and there are {fewest}"
        )
    spread = evidence.std(axis=0) + 1e-3
    layers = trained(
        names,
        evidence,
        answers,
        counts=np.concatenate(counts),
        spread=spread,
        hidden=HIDDEN,
        epochs=EPOCHS,
        decay=DECAY,
    )
    return Model(**asdict(layers), rule=dict.fromkeys(RANGES[level], 0.0))


def _search(rule: dict[str, float], ranges: Mapping[str, float], merit: Callable[[], float]) -> None:
    """Sets the rule, in place, to the mean of the best that it tries. The very best would be mostly luck."""

    def merit_of(values: NDArray[np.float64]) -> float:
        rule.update(zip(ranges, values.round(3).tolist(), strict=True))
        return merit()

    highest = np.array(list(ranges.values()))
    dice = np.random.default_rng(0)
    trials = dice.uniform(0, highest, (TRIALS, len(ranges)))
    merits: dict[tuple[float, ...], float] = {}
    for _ in range(ROUNDS):
        merits |= {tuple(trial): merit_of(trial) for trial in trials}
        best = np.array(sorted(merits, key=merits.__getitem__)[-BEST_KEPT:])
        trials = dice.multivariate_normal(best.mean(axis=0), np.cov(best.T), TRIALS).clip(0, highest)
    merit_of(best.mean(axis=0))


def trained(
    names: Sequence[str],
    evidence: NDArray[Any],
    answers: NDArray[np.bool_],
    *,
    counts: NDArray[Any] | None = None,
    spread: NDArray[Any],
    hidden: int,
    epochs: int,
    decay: float,
) -> Layers:
    """`counts` weigh the rows. Each column is measured in its `spread`. The result is repeatable."""
    mean = evidence.mean(axis=0)
    scaled = (evidence - mean) / spread
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is meant
        networks = [
            MLPClassifier(
                [hidden],
                alpha=decay,
                max_iter=epochs,
                batch_size=min(512, len(answers)),
                learning_rate_init=3e-3,
                random_state=seed,
            ).fit(scaled, answers, sample_weight=counts)
            for seed in range(NETWORKS)
        ]
    inputs = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    biases = np.hstack([network.intercepts_[0] for network in networks]) - mean @ inputs
    outputs = np.hstack([network.coefs_[1][:, 0] for network in networks]) / NETWORKS
    inputs, biases, outputs = (values.astype(float).round(4).tolist() for values in (inputs, biases, outputs))
    output_bias = round(fmean(network.intercepts_[1][0] for network in networks), 4)
    return Layers(dict(zip(names, inputs, strict=True)), biases, outputs, output_bias)
