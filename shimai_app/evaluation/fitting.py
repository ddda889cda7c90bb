"""The work of `shimai fit`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct

from agents.owner import Owner
from indexer.sqlite.database import transaction
from indexer.sqlite.membership import all_numbers
from indexer.sqlite.report_store import load_reports
from shimai.analyse import Analyser
from shimai.evaluation.agreement import BCubed, coherent_share, feed_b_cubed
from shimai.evaluation.labelled import Labelled, Level, truth_at
from shimai.evaluation.weight_fitting import Feed
from shimai.events.weights import Weights
from shimai.folder import DataFolder
from shimai.networks import encoded
from shimai_app.evaluation.scratch import groups_in, run_pipeline, scratch_folder


class Trial(Struct, frozen=True):
    feed: str
    weights: str
    event: BCubed
    coherent: float | None
    story: BCubed


def feed_of(articles: Sequence[Labelled], users: DataFolder | None) -> Feed:
    """The articles as an owner would have them, with reprints set aside."""
    with scratch_folder(users) as folder:
        folder.weights.unlink(missing_ok=True)  # they may be what needs replacing
        with Owner.open(folder, live=False) as owner:
            owner.accept(list(Analyser(folder).analyse_all(each.article for each in articles)))
            with transaction(owner.db):
                reports = load_reports(owner.db, all_numbers(owner.db))
            ids = defaultdict(list)
            for number, article_id in owner.db.execute(
                "SELECT original.number, each.id FROM articles AS each "
                "JOIN articles AS original ON original.id = coalesce(each.follows, each.id) "
                "ORDER BY each.number"
            ):
                ids[number].append(article_id)
    truths = {level: truth_at(level, articles) for level in Level}
    return Feed(reports, [ids[report.number] for report in reports], truths)


@contextmanager
def folder_with(weights: Weights, users: DataFolder | None) -> Iterator[DataFolder]:
    with scratch_folder(users) as folder:
        folder.knowledge.mkdir(exist_ok=True)
        folder.weights.write_bytes(encoded(weights))
        yield folder


def try_weights(
    weights: Weights, articles: Sequence[Labelled], users: DataFolder | None, names: tuple[str, str]
) -> Trial:
    """Runs the real pipeline. `names` are those of the feed and of the weights."""
    with folder_with(weights, users) as folder:
        events, stories = run_pipeline(folder, articles), groups_in(folder, Level.STORY)
    truth = truth_at(Level.EVENT, articles)
    return Trial(
        *names,
        event=feed_b_cubed(truth, events),
        coherent=coherent_share(truth, events),
        story=feed_b_cubed(truth_at(Level.STORY, articles), stories),
    )
