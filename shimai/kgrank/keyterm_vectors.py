"""Keyterm vectors (§4.2), for clustering, for pruning paths, and for closeness to the article's topic."""

import numpy as np
from numpy.typing import NDArray

from shimai.kgrank.keyterms import Floats, Ints, Keyterms
from shimai.knowledge.forms import stemmed_form
from shimai.knowledge.vectors import WordVectors
from shimai.text.memo import Memo


class TermVectors:
    def __init__(self, vectors: WordVectors | None) -> None:
        self._matrix = vectors.matrix if vectors else np.zeros((0, 0), np.float32)
        self._row = Memo(vectors.row if vectors else lambda _: -1).__getitem__
        self.of_term = Memo(self._look_up).__getitem__

    def of_keyterms(self, keyterms: Keyterms, chosen: Ints) -> tuple[Floats, bool]:
        """Unit rows (chosen, dimensions), and whether they are word vectors.

        A keyterm with no word vector takes those of the keyterms in its sentences. When most have none, as
        before any are learned, a keyterm's vector is how many sentences it shares with each of the others.
        """
        found = [self.of_term(keyterms.terms[keyterm]) for keyterm in chosen.tolist()]
        known = [row for row, vector in enumerate(found) if vector is not None]
        if 2 * len(known) <= len(found):
            return _unit(shared_sentences(keyterms, chosen)), False
        vectors = np.array([vector for vector in found if vector is not None], np.float64)
        if len(known) == len(found):
            return vectors, True
        filled = _unit(shared_sentences(keyterms, chosen)[:, known] @ vectors)
        filled[known] = vectors
        return filled, True

    def closeness(self, terms: list[str], weights: Floats) -> Floats:
        """Each term's cosine with the weighted sum of all, less the mean cosine. 0 for one with no vector."""
        rows = np.fromiter(map(self._row, terms), np.int64, len(terms))
        known = rows >= 0
        closeness = np.zeros(len(terms))
        if known.any():
            vectors = self._matrix[rows[known]]
            centre = weights[known] @ vectors
            cosines = vectors @ centre / (np.linalg.norm(centre) or 1)
            closeness[known] = cosines - cosines.mean()
        return closeness

    def _look_up(self, term: str) -> NDArray[np.float32] | None:
        """A name of several words is the mean of its words."""
        if (row := self._row(term)) >= 0:
            return np.asarray(self._matrix[row])
        words = stemmed_form(term).split() if term.isascii() else []
        if not (rows := [row for row in map(self._row, words) if row >= 0]):
            return None
        total = self._matrix[rows].sum(axis=0)
        return np.asarray(total / (np.linalg.norm(total) or 1), np.float32)


def shared_sentences(keyterms: Keyterms, chosen: Ints) -> Floats:
    """(chosen, chosen) counts of the sentences that hold both keyterms."""
    present = np.zeros((len(chosen) + 1, keyterms.sentences[-1] + 1))
    present[rows_of(keyterms, chosen)[keyterms.ids], keyterms.sentences] = 1
    return present[:-1] @ present[:-1].T


def rows_of(keyterms: Keyterms, chosen: Ints) -> Ints:
    """By keyterm id, its place among the chosen. The others, and the id -1, go to a spare last row."""
    rows = np.full(len(keyterms.terms) + 1, len(chosen))
    rows[chosen] = np.arange(len(chosen))
    return rows


def _unit(rows: Floats) -> Floats:
    lengths: Floats = np.sqrt((rows * rows).sum(axis=1, keepdims=True))
    return rows / np.maximum(lengths, 1e-12)
