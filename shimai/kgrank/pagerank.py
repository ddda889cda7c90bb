"""Keyterm ranking (§6.1): personalised PageRank over weighted edges."""

import numpy as np

from shimai.kgrank.keyterm_graph import KeytermGraph
from shimai.kgrank.keyterms import Floats

DAMPING = 0.85  # λ

# The change in all ranks together, which sum to 1, at which the order of keyterms has settled.
TOLERANCE = 1e-3


def personalised_pagerank(
    graph: KeytermGraph, preference: Floats, damping: float = DAMPING, tolerance: float = TOLERANCE
) -> Floats:
    """Eq. 6 and 7. Jumps go to keyterms in proportion to `preference` (eq. 4), never to expanded nodes.

    Each article's part of the graph is ranked as if it were alone.
    """
    articles, size = graph.articles, len(graph.articles)
    # Each edge in both directions, by target. A loop that weighs nothing gives every node at least one.
    nodes = np.arange(size)
    targets = np.concatenate([nodes, graph.targets, graph.sources])
    order = np.sort(targets << 32 | np.arange(len(targets))) & 0xFFFFFFFF
    sources = np.concatenate([nodes, graph.sources, graph.targets])[order]
    weights = np.concatenate([np.zeros(size), graph.weights, graph.weights])[order]
    starts = np.flatnonzero(order < size)
    degrees = np.add.reduceat(weights, starts)
    chances = weights / np.maximum(degrees, 1e-300)[sources]

    jumps = np.pad(preference, (0, size - len(preference)))
    jumps /= np.bincount(articles, jumps)[articles]
    ranks, passed, is_moving = jumps, np.zeros(size), np.ones(size, np.bool_)
    while is_moving.any():
        before, passed = passed, damping * ranks * (degrees > 0)
        arrived = np.add.reduceat(passed.take(sources) * chances, starts)
        ranks = np.where(is_moving, (1 - damping) * jumps + arrived, ranks)
        is_moving &= (np.bincount(articles, np.abs(passed - before)) > tolerance)[articles]
    return ranks
