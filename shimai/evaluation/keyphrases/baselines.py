"""The paper's baselines (§7.2). All rank its candidates: whole chains of adjectives and nouns."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from shimai.kgrank.clusters import kmeans, spectrum
from shimai.kgrank.keyterm_graph import WINDOW, KeytermGraph, co_occurrences
from shimai.kgrank.keyterm_vectors import rows_of
from shimai.kgrank.keyterms import Floats, Ints, Keyterms, select_keyterms
from shimai.kgrank.linking import Idf
from shimai.kgrank.pagerank import personalised_pagerank
from shimai.kgrank.phrases import Phrases, candidate_phrases, phrase_texts
from shimai.kgrank.scoring import keyterm_sums, noun_phrases
from shimai.knowledge.graph import KnowledgeGraph
from shimai.text.document import Document
from shimai.text.reader import TextReader

# ExpandRank's k, the best in its paper.
NEIGHBOURS = 5

# Clustering is cubic in the terms, so only the most frequent take part.
MOST_TERMS = 60
TERMS_PER_CLUSTER = 3

# A larger graph's abstracts are sampled evenly.
MOST_ABSTRACTS = 100_000

# (chosen, chosen) relatedness of some of an article's keyterms.
Relatedness = Callable[[Keyterms, Ints], Floats]


class Candidates(NamedTuple):
    document: Document
    keyterms: Keyterms
    phrases: Phrases

    @classmethod
    def of(cls, document: Document) -> "Candidates":
        keyterms = select_keyterms(document, adjectives=True, verbs=False)
        return cls(document, keyterms, candidate_phrases(document, keyterms, split_at_people=False))

    def sums(self, by_keyterm: Floats) -> Floats:
        return keyterm_sums(by_keyterm, self.keyterms, self.phrases)

    def best(self, scores: Floats, top: int) -> list[str]:
        scores = scores * noun_phrases(self.keyterms, self.phrases)
        best = np.argsort(-scores, kind="stable")[:top]
        return phrase_texts(self.document, self.phrases.only(best[scores[best] > 0]))


def tf_idf(article: Candidates, idf: Idf) -> Floats:
    return article.sums(article.keyterms.counts * idf(article.keyterms.terms))


def ptf_pos(article: Candidates) -> Floats:
    """Phrase frequency over first position: eq. 9 with no PageRank."""
    return article.phrases.counts / (article.phrases.starts + 1)


def expand_rank(article: Candidates, neighbours: Sequence[tuple[Candidates, float]] = ()) -> Floats:
    """PageRank over the co-occurrences of the article and of like ones, each weighed by its likeness.

    With no neighbours this is SingleRank.
    """
    nodes: dict[str, int] = {}
    sources, targets, weights = [], [], []
    for member, likeness in [(article, 1.0), *neighbours]:
        numbers = np.array([nodes.setdefault(term, len(nodes)) for term in member.keyterms.terms], np.int64)
        ones, others = co_occurrences(member.keyterms, WINDOW)
        sources.append(numbers[ones])
        targets.append(numbers[others])
        weights.append(np.full(len(ones), likeness))
    graph = KeytermGraph(np.zeros(len(nodes), np.int64), *map(np.concatenate, (sources, targets, weights)))
    return article.sums(personalised_pagerank(graph, np.ones(len(nodes)))[: len(article.keyterms.terms)])


def nearest_articles(articles: Sequence[Candidates]) -> list[list[tuple[Candidates, float]]]:
    """For each article, ExpandRank's neighbours and their cosines."""
    matrix, _ = tf_idf_matrix([article.document.terms for article in articles])
    by_term = matrix.T.tocsr()
    found = []
    for row in range(len(articles)):
        cosines = (matrix[[row]] @ by_term).toarray()[0]
        cosines[row] = 0
        nearest: Ints = np.argsort(-cosines, kind="stable")[:NEIGHBOURS]
        found.append([(articles[other], float(cosines[other])) for other in nearest if cosines[other] > 0])
    return found


def tf_idf_matrix(texts: Sequence[list[str]]) -> tuple[csr_array, dict[str, int]]:
    """Unit rows (texts, terms), and each term's column."""
    if not any(map(any, texts)):
        return csr_array((len(texts), 1)), {}
    vectorizer = TfidfVectorizer(analyzer=lambda terms: filter(None, terms))
    return csr_array(vectorizer.fit_transform(texts)), vectorizer.vocabulary_


def exemplar_scores(article: Candidates, relatedness: Relatedness) -> Floats:
    """The method gives an unordered set. To cut it at K, a phrase scores its exemplars' frequencies."""
    keyterms = article.keyterms
    chosen = np.argsort(-keyterms.counts, kind="stable")[:MOST_TERMS]
    related = relatedness(keyterms, chosen)
    np.fill_diagonal(related, 0)
    _, directions = spectrum(related + np.eye(len(chosen)) * 1e-6)
    count = max(len(chosen) // TERMS_PER_CLUSTER, 1)
    labels = kmeans(directions[:, :count], count)
    weights = np.zeros(len(keyterms.terms))
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        exemplar = chosen[members[related[np.ix_(members, members)].sum(axis=1).argmax()]]
        weights[exemplar] = keyterms.counts[exemplar]
    return article.sums(weights)


def co_occurrence_relatedness(keyterms: Keyterms, chosen: Ints) -> Floats:
    rows = rows_of(keyterms, chosen)
    sources, targets = co_occurrences(keyterms, WINDOW)
    counts = np.zeros((len(chosen) + 1, len(chosen) + 1))
    np.add.at(counts, (rows[sources], rows[targets]), 1)
    return np.asarray((counts + counts.T)[:-1, :-1])


def abstract_relatedness(graph: KnowledgeGraph, reader: TextReader) -> Relatedness | None:
    """The cosine of two terms' TF-IDF weights over the graph's abstracts. None if it has no abstracts."""
    entities = range(0, len(graph), len(graph) // MOST_ABSTRACTS + 1)
    matrix, columns = tf_idf_matrix(
        [reader.read("", abstract).terms for abstract in map(graph.abstract, entities) if abstract]
    )
    if not columns:
        return None
    by_term = matrix.T.tocsr()

    def relatedness(keyterms: Keyterms, chosen: Ints) -> Floats:
        rows = np.array([columns.get(keyterms.terms[keyterm], -1) for keyterm in chosen])
        weights = by_term[rows]
        products = (weights @ weights.T).toarray()
        scale = (rows >= 0) / np.sqrt(products.diagonal())
        return np.asarray(products * scale * scale[:, None])

    return relatedness
