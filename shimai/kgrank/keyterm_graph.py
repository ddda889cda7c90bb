"""The document keyterm graph (§5.2): each cluster's pruned paths, and the article's co-occurrence edges."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shimai.kgrank.keyterms import Floats, Ints, Keyterms
from shimai.kgrank.linking import Anchor
from shimai.knowledge.graph import KnowledgeGraph

# A hub such as 中国 has tens of thousands of edges. Those with the rarest predicates are followed from it;
# the others are still found from their far end.
MOST_NEIGHBOURS = 200

ENTITIES_REMEMBERED = 20_000
PAIRS_REMEMBERED = 200_000

# Tokens, as in SingleRank.
WINDOW = 10

EntityVector = Callable[[int], NDArray[np.float32] | None]


class Path(NamedTuple):
    entities: tuple[int, ...]  # an anchor node, the expanded nodes, an anchor node
    predicates: tuple[int, ...]


class PathFinder:
    def __init__(self, graph: KnowledgeGraph, hops: int) -> None:
        self._graph = graph
        self._hops = hops
        self._neighbours = lru_cache(ENTITIES_REMEMBERED)(self._read_neighbours)
        self.between = lru_cache(PAIRS_REMEMBERED)(self._between)

    def _between(self, start: int, end: int) -> tuple[Path, ...]:
        return tuple(self._search(start, end, self._hops)) if self._hops and start != end else ()

    def _search(self, start: int, end: int, hops: int) -> list[Path]:
        near, far = self._neighbours(start), self._neighbours(end)
        direct = near.get(end, far.get(start))
        paths = [] if direct is None else [Path((start, end), (direct,))]
        if hops == 2:
            shared = sorted(near.keys() & far.keys())
            paths += [Path((start, middle, end), (near[middle], far[middle])) for middle in shared]
        elif hops > 2:
            paths += [
                Path((start, *rest.entities), (predicate, *rest.predicates))
                for step, predicate in near.items()
                if step != end
                for rest in self._search(step, end, hops - 1)
                if start not in rest.entities
            ]
        return paths

    def _read_neighbours(self, entity: int) -> dict[int, int]:
        """Each neighbour, with the rarest predicate that leads to it."""
        neighbours, predicates, _ = self._graph.edges(entity)
        kept = np.argsort(self._graph.predicate_counts[predicates], kind="stable")[:MOST_NEIGHBOURS][::-1]
        found = dict(zip(neighbours[kept].tolist(), predicates[kept].tolist(), strict=True))
        found.pop(entity, None)
        return found


class Relation(NamedTuple):
    """A path of the knowledge graph between two keyterms of one cluster."""

    start: int
    end: int
    path: Path
    relatedness: float = 1.0  # μ(EV.L, AN); a direct edge has no expanded node to doubt


class KeytermGraph(NamedTuple):
    """Undirected edges. The first nodes are the keyterms; the expanded nodes follow."""

    articles: Ints  # by node
    sources: Ints
    targets: Ints
    weights: Floats


def cluster_relations(
    anchors: Sequence[Anchor],
    vectors: Floats,
    paths_between: Callable[[int, int], Sequence[Path]],
    entity_vector: EntityVector,
) -> list[Relation]:
    """Algorithm 1 for one cluster, before pruning. `vectors` has a row for each anchor.

    An expanded node with no word vector is placed between the two anchors that its path joins, and shares
    that relatedness with their other paths: each of the hundred things that join two countries says little.
    """
    entities = [anchor.entity for anchor in anchors]
    relations = []
    centre = None
    for first, second in combinations(range(len(anchors)), 2):
        paths = paths_between(entities[first], entities[second])
        for path in paths:
            expanded = path.entities[1:-1]
            relatedness = 1.0
            if expanded:
                # A path through another anchor is two shorter paths, which are found by themselves.
                if any(entity in entities for entity in expanded):
                    continue
                centre = vectors.sum(axis=0) if centre is None else centre
                known = [vector for vector in map(entity_vector, expanded) if vector is not None]
                place = sum(known[1:], known[0]) if known else vectors[first] + vectors[second]
                relatedness = float(place @ centre) / (float(place @ place * (centre @ centre)) ** 0.5 or 1.0)
                relatedness /= 1 if known else len(paths)
            relations.append(Relation(anchors[first].keyterm, anchors[second].keyterm, path, relatedness))
    return relations


def prune(relations: Sequence[Relation], tau: float, most_expanded: int) -> list[Relation]:
    """The most related paths that reach tau, for as long as their expanded nodes are few enough (§7.5)."""
    kept = []
    expanded: set[int] = set()
    for relation in sorted(relations, key=lambda relation: -relation.relatedness):
        new = set(relation.path.entities[1:-1]) - expanded
        if relation.relatedness >= tau and len(expanded) + len(new) <= most_expanded:
            expanded |= new
            kept.append(relation)
    return kept


def document_graph(
    keyterms: Keyterms, relations: Sequence[Sequence[Relation]], predicate_weights: Sequence[float] | None
) -> KeytermGraph:
    """Of all the articles, with `relations` for each, in which its keyterms are counted from 0.

    A co-occurrence edge weighs 1, and a predicate its eq. 5 weight; with no `predicate_weights`, 1 too.
    """
    size = len(keyterms.terms)
    sources, targets = _distinct(*co_occurrences(keyterms, WINDOW))
    expanded: defaultdict[tuple[int, int], int] = defaultdict(lambda: size + len(expanded))
    edges: dict[tuple[int, int], float] = {}
    for article, first in enumerate(keyterms.keyterm_starts[:-1].tolist()):
        for start, end, path, _ in relations[article]:
            nodes = (first + start, *(expanded[article, each] for each in path.entities[1:-1]), first + end)
            for (one, other), predicate in zip(pairwise(nodes), path.predicates, strict=True):
                edges[min(one, other), max(one, other)] = (
                    predicate_weights[predicate] if predicate_weights else 1.0
                )
    ends = np.array(list(edges), np.int64).reshape(-1, 2).T
    return KeytermGraph(
        np.append(keyterms.articles[keyterms.firsts], np.array([its for its, _ in expanded], np.int64)),
        np.concatenate((sources, ends[0])),
        np.concatenate((targets, ends[1])),
        np.concatenate((np.ones(len(sources)), list(edges.values()))),
    )


def _distinct(sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
    pairs = np.minimum(sources, targets) << 32 | np.maximum(sources, targets)
    pairs.sort()
    pairs = pairs.compress(np.diff(pairs, prepend=-1) > 0)
    return pairs >> 32, pairs & 0xFFFFFFFF


def co_occurrences(keyterms: Keyterms, window: int) -> tuple[Ints, Ints]:
    """A pair for each time that two keyterms of one article stand within the window."""
    tokens = np.flatnonzero(keyterms.ids >= 0)
    ids, places = keyterms.ids[tokens], tokens + window * keyterms.articles[tokens]
    sources, targets = [ids[:0]], [ids[:0]]
    for gap in range(1, window):
        near = np.flatnonzero((places[gap:] - places[:-gap] < window) & (ids[gap:] != ids[:-gap]))
        sources.append(ids[near])
        targets.append(ids[near + gap])
    return np.concatenate(sources), np.concatenate(targets)
