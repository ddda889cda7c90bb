"""KGRank from end to end, after the paper "Keyphrase Extraction Using Knowledge Graphs"."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from shimai.analysis import Keyphrase
from shimai.errors import ShimaiError
from shimai.kgrank.chinese import score as fitted
from shimai.kgrank.chinese.phrase_evidence import evidence_on
from shimai.kgrank.keyterm_graph import document_graph
from shimai.kgrank.keyterm_vectors import TermVectors
from shimai.kgrank.keyterms import Floats, Keyterms, select_keyterms
from shimai.kgrank.pagerank import personalised_pagerank
from shimai.kgrank.phrases import Phrases, candidate_phrases
from shimai.kgrank.relating import Relater, Semantics
from shimai.kgrank.scoring import ScoreParts, english_score, paper_score
from shimai.kgrank.settings import DEFAULT, Settings
from shimai.kgrank.top_phrases import Selected, distinct, in_order
from shimai.knowledge.loading import Knowledge
from shimai.networks import Matrix
from shimai.text.batches import batches
from shimai.text.document import Document
from shimai.text.token_facts import TokenFacts

# A stream's own IDF alone would rank down the names in its biggest stories.
STREAM_SHARE = 0.5
# Enough that numpy's cost for a call counts for little, and so few that the arrays stay in the cache.
TOKENS_AT_ONCE = 12_000


class Candidates(NamedTuple):
    phrases: Phrases
    evidence: ScoreParts | Matrix  # the factors of a formula, or the rows for the network
    scores: Floats


class Trace(NamedTuple):
    """The result of each step before the choice of phrases."""

    document: Document
    keyterms: Keyterms
    semantics: Semantics
    candidates: Candidates


class KGRank:
    """Keep one for many articles: it remembers what it has looked up in the knowledge."""

    def __init__(self, knowledge: Knowledge, settings: Settings = DEFAULT) -> None:
        self.graph, self._aliases = knowledge.graph, knowledge.aliases
        idf = partial(knowledge.idf, stream_share=STREAM_SHARE)
        self._idf = TokenFacts(lambda tokens: idf([token.term for token in tokens])[:, None], 1, np.float64)
        self._settings = settings
        self._paper = settings.score == "paper"
        self._vectors = TermVectors(knowledge.vectors)
        self._relater = Relater(self.graph, self._vectors, idf, settings)
        self._predicate_weights = self.graph.predicate_weights.tolist() if settings.edge_weights else None

    def rank(self, document: Document, top: int) -> list[Keyphrase]:
        """At most `top` phrases, best first. Asking for more only adds to the end."""
        return next(self.rank_all([document], top))

    def rank_all(self, documents: Iterable[Document], top: int) -> Iterator[list[Keyphrase]]:
        """What `rank` gives for each document, only faster."""
        for trace in self.trace_all(documents):
            yield [Keyphrase(phrase.text, phrase.score) for phrase in self.choose(trace, top)]

    def trace_all(self, documents: Iterable[Document], *, always_cluster: bool = False) -> Iterator[Trace]:
        for batch in batches(documents, TOKENS_AT_ONCE, lambda document: len(document.words)):
            traces = {
                language: self._trace([each for each in batch if each.language == language], always_cluster)
                for language in {document.language for document in batch}
            }
            yield from [next(traces[document.language]) for document in batch]

    def choose(self, trace: Trace, top: int) -> list[Selected]:
        if top < 1:
            raise ShimaiError(f"top must be 1 or more, not {top}.")
        phrases, evidence, scores = trace.candidates
        ordered = in_order(trace.document, phrases, scores)
        ordered = ordered if self._paper else distinct(ordered, phrases, self._aliases)
        if not isinstance(evidence, dict):
            ordered = fitted.headline_first(ordered, evidence)
        chosen = list(islice(ordered, top))
        for phrase in chosen:
            phrase.text = trace.document.spelling.restored(phrase.text)
        return chosen

    def _trace(self, documents: Sequence[Document], always_cluster: bool) -> Iterator[Trace]:
        """Of one language. Each step takes them all at once, as one long text."""
        together = select_keyterms(
            *documents, adjectives=self._settings.with_adjectives, verbs=not self._paper
        )
        idf = self._idf.of(documents)[0, together.firsts]
        keyterms = together.apart()
        parts = [slice(*bounds) for bounds in pairwise(together.keyterm_starts.tolist())]
        semantics = [
            self._relater.relate(one, idf[part], always_cluster=always_cluster and bool(one.terms))
            for one, part in zip(keyterms, parts, strict=True)
        ]
        graph = document_graph(together, [each.relations for each in semantics], self._predicate_weights)
        ranks = personalised_pagerank(graph, together.counts.astype(np.float64))[: len(idf)]
        if documents[0].language == "zh" and not self._paper:
            candidates = _judged_by_network(documents, together, ranks, idf)
        else:
            candidates = [
                self._scored_by_formula(document, one, ranks[part], idf[part])
                for document, one, part in zip(documents, keyterms, parts, strict=True)
            ]
        return map(Trace, documents, keyterms, semantics, candidates)

    def _scored_by_formula(
        self, document: Document, keyterms: Keyterms, ranks: Floats, idf: Floats
    ) -> Candidates:
        phrases = candidate_phrases(document, keyterms, split_at_people=not self._paper)
        if self._paper or not keyterms.terms:
            parts = paper_score(keyterms, phrases, np.append(ranks, 0))  # the last is for the id -1
        else:
            topic = self._vectors.closeness(keyterms.terms, keyterms.counts * idf)
            parts = english_score(keyterms, phrases, ranks, idf, topic)
        return Candidates(phrases, parts, np.asarray(math.prod(parts.values())))


def _judged_by_network(
    documents: Sequence[Document], keyterms: Keyterms, ranks: Floats, idf: Floats
) -> list[Candidates]:
    phrases, rows = evidence_on(documents, keyterms, ranks, idf)
    starts = phrases.starts.searchsorted(keyterms.starts).tolist()
    odds = fitted.odds_of(fitted.shipped_network(), rows, starts[:-1])
    parts = [slice(*bounds) for bounds in pairwise(starts)]
    opening = keyterms.starts[keyterms.articles[phrases.starts]]
    phrases = phrases._replace(starts=phrases.starts - opening, shown=phrases.shown - opening)
    return [Candidates(phrases.only(part), rows[part], odds[part]) for part in parts]
