"""Reading articles for the baselines with the user's dictionary, as the pipeline does."""

from collections.abc import Mapping, Sequence

from indexer.dictionary_digest import search_segmenter
from shimai.evaluation.corpus import Text, read_text
from shimai.evaluation.labelled import Labelled
from shimai.evaluation.titles import event_titles
from shimai.folder import DataFolder
from shimai.knowledge.loading import load_knowledge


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
