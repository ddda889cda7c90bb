"""The methods to compare on one labelled set."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal

from msgspec import Struct

from shimai.evaluation.keyphrases import baselines
from shimai.evaluation.keyphrases.baselines import Candidates
from shimai.evaluation.keyphrases.measure import Scores, measure
from shimai.folder import DataFolder
from shimai.kgrank.keyterms import Floats
from shimai.kgrank.preparation import Prepared, prepare
from shimai.kgrank.ranker import KGRank
from shimai.kgrank.settings import Settings
from shimai.knowledge.loading import Knowledge
from shimai.text.document import Document

Group = Literal["kgrank", "baseline", "ablation"]

# Each is tried on the default score and on the paper's.
ABLATIONS: dict[str, dict[str, Any]] = {
    "no graph": {"hops": 0},
    "k-means": {"clustering": "kmeans"},
    "affinity propagation": {"clustering": "affinity"},
    "r = 1": {"clusters": 1},
    "r = 4": {"clusters": 4},
    "r = 8": {"clusters": 8},
    "alpha = 0": {"alpha": 0.0},
    "alpha = 0.5": {"alpha": 0.5},
    "no edge weights": {"edge_weights": False},
}


class GoldArticle(Struct, frozen=True):
    title: str
    content: str
    keyphrases: list[str]


class Result(Struct, frozen=True):
    method: str
    group: Group
    scores: list[Scores]


Found = tuple[str, list[list[str]]]  # a method's name, and each article's phrases


def evaluate_keyphrases(
    articles: Sequence[GoldArticle],
    folder: DataFolder | None,
    cutoffs: Sequence[int],
    groups: Sequence[Group],
) -> Iterator[Result]:
    """One result for each method, as it finishes. No method sees the labels."""
    texts = [(article.title, article.content) for article in articles]
    gold = [article.keyphrases for article in articles]
    top = max(cutoffs)
    learned = prepare(folder, texts)
    documents = [learned.reader.read(*text) for text in texts]
    methods = {
        "kgrank": _kgrank(folder, texts, learned.knowledge, documents, top),
        "baseline": _baselines(texts, learned, documents, top),
        "ablation": _ablations(learned.knowledge, documents, top),
    }
    for group in groups:
        for name, found in methods[group]:
            yield Result(name, group, [measure(found, gold, cutoff) for cutoff in cutoffs])


def _ranked(
    knowledge: Knowledge, documents: Sequence[Document], top: int, **settings: Any
) -> list[list[str]]:
    ranker = KGRank(knowledge, Settings(**settings))
    return [[phrase.text for phrase in ranker.rank(document, top)] for document in documents]


def _kgrank(
    folder: DataFolder | None,
    texts: Sequence[tuple[str, str]],
    knowledge: Knowledge,
    documents: Sequence[Document],
    top: int,
) -> Iterator[Found]:
    yield "KGRank", _ranked(knowledge, documents, top)
    alone = prepare(folder)
    yield "KGRank, each article alone", _ranked(alone.knowledge, [alone.reader.read(*t) for t in texts], top)
    yield "paper's score", _ranked(knowledge, documents, top, score="paper")


def _ablations(knowledge: Knowledge, documents: Sequence[Document], top: int) -> Iterator[Found]:
    ranked = partial(_ranked, knowledge, documents, top)
    for name, settings in ABLATIONS.items():
        yield f"KGRank, {name}", ranked(**settings)
    yield "KGRank, no adjectives", ranked(adjectives=False)
    for name, settings in ABLATIONS.items():
        yield f"paper's score, {name}", ranked(score="paper", **settings)
    yield "paper's score, adjectives", ranked(score="paper", adjectives=True)


def _baselines(
    texts: Sequence[tuple[str, str]], learned: Prepared, documents: Sequence[Document], top: int
) -> Iterator[Found]:
    articles = [Candidates.of(document) for document in documents]

    def best(article: Candidates, score: Callable[[Candidates], Floats]) -> list[str]:
        return article.best(score(article), top) if article.keyterms.terms else []

    def ranked(score: Callable[..., Floats], **fixed: object) -> list[list[str]]:
        return [best(article, partial(score, **fixed)) for article in articles]

    yield "TF-IDF", ranked(baselines.tf_idf, idf=learned.knowledge.idf)
    yield "PTF-POS", ranked(baselines.ptf_pos)
    yield "SingleRank", ranked(baselines.expand_rank)
    nearest = zip(articles, baselines.nearest_articles(articles), strict=True)
    yield "ExpandRank", [best(one, partial(baselines.expand_rank, neighbours=near)) for one, near in nearest]
    yield "SCCooccurrence", ranked(baselines.exemplar_scores, relatedness=baselines.co_occurrence_relatedness)
    if by_abstracts := baselines.abstract_relatedness(learned.knowledge.graph, learned.reader):
        yield "SCWiki", ranked(baselines.exemplar_scores, relatedness=by_abstracts)
    if any(document.language == "zh" for document in documents):
        yield from _jieba(texts, top)


def _jieba(texts: Sequence[tuple[str, str]], top: int) -> Iterator[Found]:
    try:
        import jieba.analyse
    except ModuleNotFoundError:
        logging.getLogger(__name__).warning(
            "jieba's two baselines are left out; `pip install jieba` adds them."
        )
        return

    jieba.setLogLevel(logging.WARNING)
    for name, extract in (("TF-IDF", jieba.analyse.extract_tags), ("TextRank", jieba.analyse.textrank)):
        yield f"jieba {name}", [extract(f"{title}\n{content}", topK=top) for title, content in texts]
