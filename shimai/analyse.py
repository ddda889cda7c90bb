"""Everything that is done to one article alone. It keeps nothing, so it scales with processes."""

from collections.abc import Iterable, Iterator

from shimai.analysis import AnalysedArticle, Analysis, Keyphrase
from shimai.articles import Article
from shimai.events.features import OPENING_SENTENCES, body_of, elements_of, features_of, story_of, terms_in
from shimai.events.reprints import fingerprints
from shimai.folder import DataFolder
from shimai.kgrank.ranker import KGRank
from shimai.knowledge.loading import load_knowledge
from shimai.outlets import host_of
from shimai.text.batches import batches
from shimai.text.document import Document

KEYPHRASES_KEPT = 10


class Analyser:
    def __init__(self, folder: DataFolder | None = None, snapshot: int | None = None) -> None:
        """`snapshot` is the number of the one to read: None for the latest, 0 for none."""
        knowledge = load_knowledge(folder, snapshot)
        self._reader = knowledge.reader(folder.dictionary if folder else None, searchable=True)
        self._ranker = KGRank(knowledge)
        self._aliases = knowledge.aliases

    def analyse(self, article: Article) -> AnalysedArticle:
        return next(self.analyse_all([article]))

    def analyse_all(self, articles: Iterable[Article]) -> Iterator[AnalysedArticle]:
        """What `analyse` gives for each article, only faster."""
        for batch in batches(articles):
            documents = self._reader.read_all((article.title, article.content) for article in batch)
            stories = list(map(story_of, documents))
            keyphrases = self._ranker.rank_all(stories, KEYPHRASES_KEPT)
            bodies = fingerprints(list(map(body_of, stories)))
            yield from list(map(_analysed, batch, map(self._aliases.linked, stories), keyphrases, bodies))


def _analysed(
    article: Article, story: Document, keyphrases: list[Keyphrase], fingerprint: bytes
) -> AnalysedArticle:
    analysis = Analysis(
        language=story.language,
        headline=story.headline,
        lead=story.lead,
        outlet=story.credited_outlet or article.source or host_of(article.url),
        elements=elements_of(story),
        features=features_of(story),
        title_terms=terms_in(story, 0, 1),
        lead_terms=terms_in(story, 1, OPENING_SENTENCES),
        keyphrases=keyphrases,
        fingerprint=fingerprint,
    )
    return AnalysedArticle(article, analysis, story.search_text)
