"""KGRank from end to end, after the paper "Keyphrase Extraction Using Knowledge Graphs"."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from shimai.analysis import Keyphrase
from shimai.errors import ShimaiError
from shimai.kgrank.chinese import score as fitted
from shimai.kgrank.chinese.evidence import evidence_on
from shimai.kgrank.chinese.runs import runs_of, tokens_of
from shimai.kgrank.english import english_score
from shimai.kgrank.keyterm_graph import document_graph
from shimai.kgrank.keyterms import Floats, Ints, Keyterms, select_keyterms
from shimai.kgrank.pagerank import personalised_pagerank
from shimai.kgrank.phrases import Phrases, candidate_phrases
from shimai.kgrank.relating import Relater, Semantics
from shimai.kgrank.scoring import ScoreParts, paper_score
from shimai.kgrank.selection import Selected, distinct, in_order
from shimai.kgrank.settings import DEFAULT, Settings
from shimai.kgrank.vectors import TermVectors
from shimai.knowledge.loading import Knowledge
from shimai.networks import Matrix, Network
from shimai.text.batches import batches
from shimai.text.document import Document
from shimai.text.memo import Memo

# A stream's own IDF alone would rank down the names in its biggest stories.
STREAM_SHARE = 0.5


class Candidates(NamedTuple):
    phrases: Phrases
    judged: Ints  # those of the phrases that the evidence is on
    evidence: ScoreParts | Matrix  # the factors of a formula, or the rows for the network


class Trace(NamedTuple):
    """The result of each step before the choice of phrases."""

    document: Document
    keyterms: Keyterms
    semantics: Semantics
    candidates: Candidates


class KGRank:
    """Keep one for many articles: it remembers what it has looked up in the knowledge."""

    def __init__(
        self, knowledge: Knowledge, settings: Settings = DEFAULT, network: Network | None = None
    ) -> None:
        self.graph, self._aliases = knowledge.graph, knowledge.aliases
        self._idf = Memo[str, float](lambda term: knowledge.idf(term, STREAM_SHARE)).__getitem__
        self._settings, self._network = settings, network
        self._paper = settings.score == "paper"
        self._vectors = TermVectors(knowledge.vectors)
        self._relater = Relater(self.graph, self._vectors, self._idf, settings)
        self._predicate_weights = self.graph.predicate_weights.tolist() if settings.edge_weights else None

    @property
    def network(self) -> Network:
        return self._network or fitted.shipped_network()

    def rank(self, document: Document, top: int) -> list[Keyphrase]:
        """At most `top` phrases, best first. Asking for more only adds to the end."""
        return next(self.rank_all([document], top))

    def rank_all(self, documents: Iterable[Document], top: int) -> Iterator[list[Keyphrase]]:
        """What `rank` gives for each document, only faster."""
        for batch in batches(documents):
            for trace in self.trace_all(batch):
                yield [Keyphrase(phrase.text, phrase.score) for phrase in self.choose(trace, top)]

    def trace_all(self, documents: Sequence[Document], *, always_cluster: bool = False) -> list[Trace]:
        """Every list has an item for each document."""
        select = partial(select_keyterms, adjectives=self._settings.with_adjectives, verbs=not self._paper)
        keyterms = list(map(select, documents))
        idf = [np.fromiter(map(self._idf, one.terms), np.float64, len(one.terms)) for one in keyterms]
        semantics = [
            self._relater.relate(one, its_idf, always_cluster=always_cluster and bool(one.terms))
            for one, its_idf in zip(keyterms, idf, strict=True)
        ]
        ranks = list(map(self._pagerank, keyterms, semantics))
        candidates = list(map(self._candidates, documents, keyterms, ranks, idf))
        return list(map(Trace, documents, keyterms, semantics, candidates))

    def choose(self, trace: Trace, top: int) -> list[Selected]:
        if top < 1:
            raise ShimaiError(f"top must be 1 or more, not {top}.")
        phrases, judged, evidence = trace.candidates
        scores = (
            math.prod(evidence.values())
            if isinstance(evidence, dict)
            else fitted.odds_of(self.network, evidence)
        )
        ordered = in_order(trace.document, phrases, judged, np.asarray(scores))
        ordered = ordered if self._paper else distinct(ordered, phrases, judged, self._aliases)
        if not isinstance(evidence, dict):
            ordered = fitted.headline_first(ordered, evidence)
        written = trace.document.spelling.restored
        return [
            Selected(row, written(text), score, is_word) for row, text, score, is_word in islice(ordered, top)
        ]

    def _pagerank(self, keyterms: Keyterms, semantics: Semantics) -> Floats:
        """By keyterm, and 0 at the end for the id -1."""
        ranks = np.zeros(len(keyterms.terms) + 1)
        if keyterms.terms:
            graph = document_graph(keyterms, semantics.relations, self._predicate_weights)
            ranks[:-1] = personalised_pagerank(graph, keyterms.counts.astype(np.float64))[: len(ranks) - 1]
        return ranks

    def _candidates(self, document: Document, keyterms: Keyterms, ranks: Floats, idf: Floats) -> Candidates:
        if document.language == "zh" and not self._paper and keyterms.terms:
            tokens = tokens_of(document, keyterms, idf)
            runs = runs_of(tokens)
            return Candidates(runs, *evidence_on(tokens, runs, ranks[keyterms.ids] / ranks.max()))
        phrases = candidate_phrases(document, keyterms, split_at_people=not self._paper)
        if self._paper or not keyterms.terms:
            parts = paper_score(keyterms, phrases, ranks)
        else:
            topic = self._vectors.closeness(keyterms.terms, keyterms.counts * idf)
            parts = english_score(keyterms, phrases, ranks, idf, topic)
        return Candidates(phrases, np.arange(len(phrases.starts)), parts)
