"""The real pipeline, run into a folder that is thrown away; and its reading, for the baselines."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.ingest import ingest
from indexer.dictionary_digest import search_segmenter
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.articles import RawRecord
from shimai.evaluation.corpus import Text, read_text
from shimai.evaluation.groups import Group
from shimai.evaluation.labelled import Labelled, Level
from shimai.evaluation.true_titles import event_titles
from shimai.folder import DataFolder
from shimai.knowledge.loading import load_knowledge
from shimai_app.cli.ingestion import Bar
from shimai_app.cli.refusals import print_reject


@contextmanager
def scratch_folder(users: DataFolder | None) -> Iterator[DataFolder]:
    """It has the user's dictionary, graph and vectors, but nothing that was learned from their articles."""
    with TemporaryDirectory(prefix="shimai-evaluation-") as root:
        folder = DataFolder(Path(root))
        if users and users.knowledge.is_dir():
            learned = shutil.ignore_patterns(users.snapshots.name)
            shutil.copytree(users.knowledge, folder.knowledge, ignore=learned)
        yield folder


def run_pipeline(folder: DataFolder, articles: Sequence[Labelled]) -> list[Group]:
    """Adds the articles as `shimai run` does, and returns all of the folder's events."""

    def read(on_progress: Callable[[float], None]) -> Iterator[RawRecord]:
        for done, each in enumerate(articles, 1):
            on_progress(done / len(articles))
            yield each.record

    bar = Bar("; finding events and their queries")
    with bar.progress:  # an experiment is no news to the user's chat or search server
        summary = ingest(folder, bar.follow(read), on_batch=bar.stored, tells_others=False)
    for reject in summary.first_rejects:
        print_reject(reject)
    return groups_in(folder, Level.EVENT)


def groups_in(folder: DataFolder, level: Level) -> list[Group]:
    """Oldest first. At the level of stories, an event that is in none stands as its own."""
    with closing(SqliteCatalog(folder)) as catalog:
        stories = catalog.stories() if level == Level.STORY else []
        told = {event_id for story in stories for event_id in story.event_ids}
        found = [
            *((story, catalog.story_article_ids(story.id)) for story in stories),
            *((event, catalog.article_ids(event.id)) for event in catalog.events() if event.id not in told),
        ]
    found.sort(key=lambda pair: (pair[0].first_at, pair[0].id))
    return [Group(its.id, its.title, members, its.queries, its.merged_ids) for its, members in found]


class Reading:
    """Make it before the pipeline has run in `folder`, so that it has learned nothing."""

    def __init__(self, folder: DataFolder) -> None:
        self._reader = load_knowledge(folder).reader(folder.dictionary, searchable=True)
        self.segmenter = search_segmenter(folder)

    def texts(self, articles: Sequence[Labelled]) -> list[Text]:
        return [read_text(each.article, self._reader) for each in articles]

    def titles(self, texts: Sequence[Text], truth: Mapping[str, str]) -> dict[str, str]:
        return event_titles(texts, truth, self.segmenter.terms)

    def search_terms(self, articles: Sequence[Labelled]) -> dict[str, list[str]]:
        return {
            each.article.id: self._reader.read(each.article.title, each.article.content).search_text.split()
            for each in articles
        }
