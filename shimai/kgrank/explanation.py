"""Why an article has its keyphrases, in words in place of ids."""

from msgspec import Struct

from shimai.kgrank.chinese.score import parts_of, shipped_network
from shimai.kgrank.ranker import KGRank, Trace
from shimai.kgrank.top_phrases import Selected
from shimai.text.document import Document


class ExplainedPhrase(Struct, frozen=True):
    text: str
    score: float
    parts: dict[str, float]  # their product is the score


class Link(Struct, frozen=True):
    keyterm: str
    entity: str
    prior: float
    similarity: float  # of abstract and article; 0 when the keyterm has one sense


class GraphPath(Struct, frozen=True):
    nodes: list[str]  # a keyterm, the expanded entities, a keyterm
    predicates: list[str]
    relatedness: float


class Explanation(Struct, frozen=True):
    keyphrases: list[ExplainedPhrase] = []
    clusters: list[list[str]] = []
    links: list[Link] = []
    paths: list[GraphPath] = []


def explain(ranker: KGRank, document: Document, top: int) -> Explanation:
    [trace] = ranker.trace_all([document], always_cluster=True)
    graph = ranker.graph
    words = dict(zip(trace.keyterms.ids.tolist()[::-1], document.words[::-1], strict=True))
    clusters: dict[int, list[str]] = {}
    for keyterm, cluster in trace.semantics.clusters.items():
        clusters.setdefault(cluster, []).append(words[keyterm])
    links = [
        Link(words[keyterm], graph.label(entity), prior, similarity)
        for keyterm, entity, prior, similarity in trace.semantics.anchors
    ]
    paths = [
        GraphPath(
            [words[start], *map(graph.label, path.entities[1:-1]), words[end]],
            [graph.predicate_names[predicate] for predicate in path.predicates],
            relatedness,
        )
        for start, end, path, relatedness in trace.semantics.relations
    ]
    phrases = [ExplainedPhrase(one.text, one.score, _parts(trace, one)) for one in ranker.choose(trace, top)]
    return Explanation(phrases, list(clusters.values()), links, paths)


def _parts(trace: Trace, phrase: Selected) -> dict[str, float]:
    evidence = trace.candidates.evidence
    if isinstance(evidence, dict):
        return {name: float(values[phrase.row]) for name, values in evidence.items()}
    return parts_of(shipped_network(), evidence, phrase.row, phrase.score)
