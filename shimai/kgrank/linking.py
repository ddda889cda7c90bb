"""Keyterm linking (§5.1): each keyterm's anchor node, by anchor prior plus abstract similarity."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from shimai.kgrank.keyterms import Floats
from shimai.knowledge.graph import Candidate, KnowledgeGraph
from shimai.text.memo import Memo
from shimai.text.reader import TextReader

# The senses of a keyterm whose abstracts are compared; rarer ones could hardly make up for their prior.
MOST_SENSES = 5

ABSTRACTS_REMEMBERED = 20_000

TermWeights = dict[str, float]
Idf = Callable[[Sequence[str]], Floats]


class Anchor(NamedTuple):
    keyterm: int
    entity: int
    prior: float  # eq. 2
    similarity: float  # 0 when the keyterm has one sense, as nothing is compared then


class Linker:
    def __init__(self, graph: KnowledgeGraph, idf: Idf) -> None:
        self._graph = graph
        self._idf = idf
        self._senses = Memo[str, list[Candidate]](lambda term: graph.candidates(term)[:MOST_SENSES])
        self._abstract = lru_cache(ABSTRACTS_REMEMBERED)(self._read_abstract)

    def link(self, terms: Sequence[str], weights: Floats, chosen: Iterable[int]) -> list[Anchor]:
        """`weights` are the TF-IDF of the article's keyterms."""
        anchors = []
        article: TermWeights = {}
        for keyterm in chosen:
            term = terms[keyterm]
            senses = self._senses[term]
            if len(senses) == 1:
                anchors.append(Anchor(keyterm, *senses[0], 0.0))
            elif senses:
                options = []
                for entity, prior in senses:
                    if (abstract := self._abstract(entity)) and not article:
                        article = unit_vector(terms, weights)
                    options.append(Anchor(keyterm, entity, prior, cosine(abstract, article, without=term)))
                anchors.append(max(options, key=lambda anchor: anchor.prior + anchor.similarity))
        return anchors

    @cached_property
    def _reader(self) -> TextReader:
        return TextReader(searchable=False)

    def _read_abstract(self, entity: int) -> TermWeights:
        abstract = self._graph.abstract(entity)
        counts = Counter(filter(None, self._reader.read("", abstract).terms if abstract else []))
        return unit_vector(counts, self._idf(list(counts)) * list(counts.values())) if counts else {}


def unit_vector(terms: Iterable[str], weights: Floats) -> TermWeights:
    return dict(zip(terms, (weights / (math.sqrt(weights @ weights) or 1)).tolist(), strict=True))


def cosine(first: TermWeights, second: TermWeights, without: str = "") -> float:
    """`without` is the keyterm being linked: that an abstract repeats it says nothing about the sense."""
    return math.fsum(first[term] * second[term] for term in first.keys() & second.keys() if term != without)
