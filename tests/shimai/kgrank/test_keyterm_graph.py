import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shimai.kgrank.keyterm_graph import (
    Path,
    Relation,
    cluster_relations,
    co_occurrences,
    document_graph,
    prune,
)
from shimai.kgrank.keyterms import select_keyterms
from shimai.kgrank.linking import Anchor
from tests.shimai.kgrank.documents import keyterms_of, tagged

ANCHORS = [Anchor(keyterm, 10 + keyterm, 1.0, 0.0) for keyterm in range(3)]


def relatedness(paths, entity_vectors):
    def between(start, end):
        return [Path(path, (0,) * (len(path) - 1)) for path in paths if (path[0], path[-1]) == (start, end)]

    found = cluster_relations(ANCHORS, np.eye(3), between, entity_vectors.get)
    return {relation.path.entities: relation.relatedness for relation in found}


def through(entity, relatedness, end=1):
    return Relation(0, end, Path((10, entity, 10 + end), (0, 1)), relatedness)


def test_relatedness_is_the_cosine_of_the_expanded_nodes_and_all_anchors():
    vectors = {20: np.array([1.0, 0, 0]), 21: np.array([0.6, -0.8, 0])}
    assert relatedness([(10, 11), (10, 20, 11), (10, 21, 12), (11, 20, 21, 12)], vectors) == pytest.approx(
        {
            (10, 11): 1,
            (10, 20, 11): 1 / math.sqrt(3),
            (10, 21, 12): -0.2 / math.sqrt(3),
            (11, 20, 21, 12): 0.8 / math.sqrt(3.2 * 3),
        }
    )


def test_an_expanded_node_with_no_vector_lies_between_its_anchors():
    assert relatedness([(10, 20, 11)], {}) == pytest.approx({(10, 20, 11): 2 / math.sqrt(2 * 3)})


def test_paths_with_no_vectors_share_the_relatedness_of_their_pair():
    found = relatedness([(10, 20, 11), (10, 21, 11)], {})
    assert list(found.values()) == pytest.approx([1 / math.sqrt(6)] * 2)


def test_an_anchor_is_never_an_expanded_node():
    assert relatedness([(10, 11, 12)], {}) == {}


def test_pruning_drops_paths_below_tau():
    assert prune([through(20, 0.1), through(21, 0.3)], tau=0.2, most_expanded=9) == [through(21, 0.3)]


def test_pruning_keeps_the_most_related_expanded_nodes_and_every_direct_edge():
    direct = Relation(0, 1, Path((10, 11), (0,)))
    relations = [through(20, 0.5), through(21, 0.9), through(21, 0.4, end=2), direct]
    assert prune(relations, tau=0, most_expanded=1) == [direct, through(21, 0.9), through(21, 0.4, end=2)]
    assert prune(relations, tau=0, most_expanded=0) == [direct]


@pytest.mark.parametrize(("predicate_weights", "first", "second"), [([2.0, 5.0], 2, 5), (None, 1, 1)])
def test_paths_share_their_expanded_nodes_and_edges(predicate_weights, first, second):
    far = "./x " * 10
    keyterms = keyterms_of(f"storm coast {far} florida")
    graph = document_graph(keyterms, [[through(20, 1.0), through(20, 1.0, end=2)]], predicate_weights)
    assert len(graph.articles) == 4
    assert list(zip(*graph[1:], strict=True)) == [(0, 1, 1), (0, 3, first), (1, 3, second), (2, 3, second)]


@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "c", "./x"]), max_size=25), min_size=1, max_size=4),
    st.integers(1, 12),
)
def test_keyterms_of_one_article_within_the_window_are_joined(articles, window):
    keyterms = select_keyterms(*(tagged(" ".join(words)) for words in articles), adjectives=True, verbs=True)
    expected = [
        (one, other)
        for (at, one), (later, other) in combinations(enumerate(keyterms.ids), 2)
        if later - at < window and one != other and min(one, other) >= 0
        if keyterms.articles[at] == keyterms.articles[later]
    ]
    assert sorted(zip(*co_occurrences(keyterms, window), strict=True)) == sorted(expected)
