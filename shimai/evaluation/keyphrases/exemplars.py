"""The paper's clustering baselines, SCCooccurrence and SCWiki: phrases that hold an exemplar term."""

from collections.abc import Callable

import numpy as np

from shimai.evaluation.keyphrases.baselines import Candidates, tf_idf_matrix
from shimai.kgrank.clusters import kmeans, spectrum
from shimai.kgrank.keyterm_graph import WINDOW, co_occurrences
from shimai.kgrank.keyterms import Floats, Ints, Keyterms
from shimai.kgrank.vectors import rows_of
from shimai.knowledge.graph import KnowledgeGraph
from shimai.text.reader import TextReader

# Clustering is cubic in the terms, so only the most frequent take part.
MOST_TERMS = 60
TERMS_PER_CLUSTER = 3

# A larger graph's abstracts are sampled evenly.
MOST_ABSTRACTS = 100_000

# (chosen, chosen) relatedness of some of an article's keyterms.
Relatedness = Callable[[Keyterms, Ints], Floats]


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
