"""The paper's ranking baselines (§7.2). All rank its candidates: whole chains of adjectives and nouns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from shimai.kgrank.keyterm_graph import WINDOW, KeytermGraph, co_occurrences
from shimai.kgrank.keyterms import Floats, Ints, Keyterms, select_keyterms
from shimai.kgrank.linking import Idf
from shimai.kgrank.pagerank import personalised_pagerank
from shimai.kgrank.phrases import Phrases, candidate_phrases, phrase_texts
from shimai.kgrank.scoring import keyterm_sums, noun_phrases
from shimai.text.document import Document

# ExpandRank's k, the best in its paper.
NEIGHBOURS = 5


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
