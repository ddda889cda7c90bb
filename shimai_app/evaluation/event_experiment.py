"""The experiment of `shimai evaluate events`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from shimai.errors import ShimaiError
from shimai.evaluation import agreement
from shimai.evaluation.agreement import SIZEABLE, BCubed, Mistake, Pair, PairScores, Stability
from shimai.evaluation.groups import Group
from shimai.evaluation.labelled import Labelled, Level, truth_at
from shimai.evaluation.recipe import follow_recipe
from shimai.evaluation.true_titles import display_names
from shimai.folder import DataFolder
from shimai_app.evaluation.labels import NO_LABELS
from shimai_app.evaluation.scratch import Reading, groups_in, run_pipeline, scratch_folder


class Experiment(Struct, frozen=True, kw_only=True):
    levels: Sequence[Level] = ()  # if none, those that the input has labels or pairs for
    whole_feed: bool = False  # an article with no label is known to be alone
    pairs: Sequence[Pair] = ()
    runs: int = 1
    baselines: bool = True


class LevelScores(Struct, frozen=True, kw_only=True):
    """One method's results at one level. What the input gives no means to measure is None."""

    level: Level
    method: str
    whole_feed: bool
    b_cubed: BCubed | None
    coherent: float | None  # the share of the largest groups that are one thing
    groups: int  # those of five articles or more, here and below
    true_groups: int | None
    largest: int
    pairs: PairScores | None
    stability: Stability | None
    merges: list[Mistake]
    splits: list[Mistake]


class _Truth(NamedTuple):
    level: Level
    labels: Mapping[str, str]  # by article
    names: Mapping[str, str]  # by label


def evaluate_events(
    articles: Sequence[Labelled], experiment: Experiment, users: DataFolder | None
) -> list[LevelScores]:
    """Level by level, and at each the product's results first."""
    truths = {level: truth_at(level, articles) for level in _levels(articles, experiment)}
    runs = experiment.runs
    if not (all(truths.values()) or experiment.pairs or runs > 1):
        raise ShimaiError(f"{NO_LABELS}, or give --pairs")
    if runs > len(articles):
        raise ShimaiError(f"--runs {runs} is more than the {len(articles)} articles")
    shown: dict[Level, list[list[Group]]] = {level: [] for level in truths}
    with scratch_folder(users) as folder:
        reading = Reading(folder)
        for start, end in pairwise(len(articles) * run // runs for run in range(runs + 1)):
            run_pipeline(folder, articles[start:end])
            for level, after_each_run in shown.items():
                after_each_run.append(groups_in(folder, level))

    texts = reading.texts(articles) if any(truths.values()) else []
    recipe_for = cache(partial(follow_recipe, texts))
    results = []
    for level, labels in truths.items():
        truth = _Truth(level, labels, display_names(reading.titles(texts, labels)) if labels else {})
        *earlier, last = shown[level]
        stability = agreement.stability(earlier, last) if earlier else None
        results.append(_scores("shimai", last, truth, experiment, stability))
        if labels and experiment.baselines:
            for method, groups in recipe_for(len(truth.names)).groups.items():
                results.append(_scores(method, groups, truth, experiment, None))
    return results


def by_level(results: Sequence[LevelScores]) -> dict[Level, list[LevelScores]]:
    return {first.level: [each for each in results if each.level == first.level] for first in results}


def _levels(articles: Sequence[Labelled], experiment: Experiment) -> list[Level]:
    if experiment.levels:
        return [level for level in Level if level in experiment.levels]
    if all(each.story is None for each in articles):
        return [Level.EVENT]
    has_events = experiment.pairs or any(each.event is not None for each in articles)
    return list(Level) if has_events else [Level.STORY]


def _scores(
    method: str, groups: Sequence[Group], truth: _Truth, experiment: Experiment, stability: Stability | None
) -> LevelScores:
    level, labels, names = truth
    sizes = [len(group.article_ids) for group in groups]
    b_cubed = agreement.feed_b_cubed if experiment.whole_feed else agreement.b_cubed
    return LevelScores(
        level=level,
        method=method,
        whole_feed=experiment.whole_feed,
        b_cubed=b_cubed(labels, groups) if labels else None,
        coherent=agreement.coherent_share(labels, groups) if labels and experiment.whole_feed else None,
        groups=sum(size >= SIZEABLE for size in sizes),
        true_groups=sum(size >= SIZEABLE for size in Counter(labels.values()).values()) if labels else None,
        largest=max(sizes, default=0),
        pairs=agreement.score_pairs(experiment.pairs, groups) if experiment.pairs else None,
        stability=stability,
        merges=agreement.worst_merges(labels, groups, names),
        splits=agreement.worst_splits(labels, groups, names),
    )
