"""What each step of finding events and stories adds: the quality that is left when it is taken out.

    python -m benchmarks.event_steps FEED FEED...

Each feed is labelled whole. For each row, weights are fitted afresh on the other feeds, and its articles
are fed to a real owner. They are analysed once, with nothing learned from the stream.
"""

import argparse
import math
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np

from agents.owner import Owner
from agents.pool import complete
from agents.scheduler import CLUSTER_EVERY
from indexer.tracking import plan
from shimai.analyse import Analyser
from shimai.analysis import AnalysedArticle
from shimai.evaluation.agreement import coherent_share, feed_b_cubed
from shimai.evaluation.groups import Group
from shimai.evaluation.labelled import Labelled, Level, truth_at
from shimai.evaluation.weight_fitting import Feed, fit
from shimai.events import biclusters, evidence, linkage, regrouping
from shimai.events.weights import Weights
from shimai.processes import one_blas_thread
from shimai_app.evaluation.fitting import feed_of, folder_with
from shimai_app.evaluation.labels import read_labelled
from streams.files import ReadOptions

WITHOUT = {
    "nothing": nullcontext(),
    "co-clustering": patch.object(biclusters, "FEWEST", math.inf),
    "the bars between tallies and between marks": patch.object(
        evidence.Chances, "_are_barred", lambda _, one, *__: np.zeros(len(one), np.bool_)
    ),
    "attraction": patch.object(linkage.Linker, "_attraction", lambda *_: 0),
    "dates": patch.object(
        evidence.Evidence,
        "days_apart",
        lambda _, one, __: np.full(len(one), evidence.UNDATED_DAYS, np.float32),
    ),
    "routine series": patch.object(regrouping, "routine_stories", lambda *_: {}),
    "linking a group afresh as it grows": patch.object(plan, "_is_due", lambda *_: False),
}


def groups_by(db: sqlite3.Connection, home: str) -> list[Group]:
    members = defaultdict(list)
    for group_id, article_id in db.execute(f"SELECT {home}, id FROM articles WHERE {home} NOT NULL"):
        members[group_id].append(article_id)
    return [Group(group_id, "", article_ids) for group_id, article_ids in members.items()]


def scores(articles: Sequence[Labelled], items: Sequence[AnalysedArticle], weights: Weights) -> list[float]:
    with folder_with(weights, None) as folder, Owner.open(folder, live=False) as owner:
        for start in range(0, len(items), CLUSTER_EVERY):
            owner.accept(items[start : start + CLUSTER_EVERY])
            while owner.pending:
                complete(owner.clustering())
        events, stories = (groups_by(owner.db, home) for home in ("event_id", "coalesce(story_id, event_id)"))
    truth = truth_at(Level.EVENT, articles)
    return [
        feed_b_cubed(truth, events).f1,
        coherent_share(truth, events) or 0,
        feed_b_cubed(truth_at(Level.STORY, articles), stories).f1,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("feeds", type=Path, nargs="+")
    labelled = [read_labelled([file], ReadOptions()) for file in parser.parse_args().feeds]
    one_blas_thread()

    analysed = [list(Analyser().analyse_all(each.article for each in articles)) for articles in labelled]
    whole = [feed_of(articles, None) for articles in labelled]
    print("| without | events | coherent of the top 30 | stories |\n|---|--:|--:|--:|")
    for step, taken_out in WITHOUT.items():
        with taken_out:
            feeds = [Feed(feed.reports, feed.article_ids, feed.truths) for feed in whole]
            weights = [fit([other for other in feeds if other is not feed]) for feed in feeds]
            means = np.mean(list(map(scores, labelled, analysed, weights)), axis=0)
        print(f"| {step} | {' | '.join(f'{mean:.3f}' for mean in means)} |")


if __name__ == "__main__":
    main()
