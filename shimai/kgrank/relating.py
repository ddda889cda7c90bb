"""What the vectors and the knowledge graph say of an article's keyterms (§4.2 to §5.2)."""

from collections import defaultdict
from itertools import combinations, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shimai.kgrank.clusters import MOST_CLUSTERED, cluster_keyterms
from shimai.kgrank.keyterm_graph import PathFinder, Relation, cluster_relations, prune
from shimai.kgrank.keyterm_vectors import TermVectors
from shimai.kgrank.keyterms import Floats, Keyterms
from shimai.kgrank.linking import Anchor, Idf, Linker
from shimai.kgrank.settings import Settings
from shimai.knowledge.graph import KnowledgeGraph
from shimai.text.memo import Memo


class Semantics(NamedTuple):
    clusters: dict[int, int]  # by keyterm, heaviest first
    anchors: list[Anchor]
    relations: list[Relation]


class Relater:
    def __init__(self, graph: KnowledgeGraph, vectors: TermVectors, idf: Idf, settings: Settings) -> None:
        self._graph, self._vectors, self._settings = graph, vectors, settings
        self._entity_vectors = Memo(self._entity_vector)
        self._linker = Linker(graph, idf)
        self._paths = PathFinder(graph, settings.hops)

    def relate(self, keyterms: Keyterms, idf: Floats, *, always_cluster: bool = False) -> Semantics:
        """Clusters only sift paths, and most articles have none to sift."""
        settings = self._settings
        weights = keyterms.counts * idf
        chosen = (-weights).argsort(kind="stable")[:MOST_CLUSTERED]
        rows = {keyterm: row for row, keyterm in enumerate(chosen.tolist())}
        anchors = self._linker.link(keyterms.terms, weights, rows)
        in_order = sorted(anchors)
        pairs = combinations([anchor.entity for anchor in in_order], 2)
        if not (always_cluster or any(starmap(self._paths.between, pairs))):
            return Semantics({}, anchors, [])
        vectors, are_word_vectors = self._vectors.of_keyterms(keyterms, chosen)
        labels = cluster_keyterms(vectors, settings.clustering, settings.clusters)
        clusters = dict(zip(rows, labels.tolist(), strict=True))
        anchors_by_cluster: defaultdict[int, list[Anchor]] = defaultdict(list)
        for anchor in in_order:
            anchors_by_cluster[clusters[anchor.keyterm]].append(anchor)
        entity_vector = self._entity_vectors.__getitem__ if are_word_vectors else lambda _: None
        relations = []
        for members in anchors_by_cluster.values():
            if len(members) > 1:
                own = vectors[[rows[anchor.keyterm] for anchor in members]]
                relations += cluster_relations(members, own, self._paths.between, entity_vector)
        return Semantics(
            clusters, anchors, prune(relations, settings.tau, int(settings.alpha * len(anchors)))
        )

    def _entity_vector(self, entity: int) -> NDArray[np.float32] | None:
        return self._vectors.of_term(self._graph.label(entity))
