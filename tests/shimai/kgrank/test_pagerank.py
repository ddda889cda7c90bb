import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shimai.kgrank.keyterm_graph import KeytermGraph
from shimai.kgrank.pagerank import personalised_pagerank


def graph_of(size, edges):
    table = np.array(edges, float).reshape(-1, 3)
    return KeytermGraph(
        np.zeros(size, int), table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2].copy()
    )


def solved(size, edges, preference):
    """Eq. 7 as a linear system."""
    weights = np.zeros((size, size))
    for one, other, weight in edges:
        weights[one, other] += weight
        weights[other, one] += weight
    transitions = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    jumps = np.pad(preference / preference.sum(), (0, size - len(preference)))
    return np.linalg.solve(np.eye(size) - 0.85 * transitions.T, 0.15 * jumps)


def test_two_keyterms_joined_through_an_expanded_node_rank_as_worked_out_on_paper():
    # With λ = 1/2 and jumps of 3/4 and 1/4: x = (a + b)/2, a = 3/8 + x/2 · 1/4, b = 1/8 + x/2 · 3/4.
    graph = graph_of(3, [(0, 2, 1), (1, 2, 3)])
    ranks = personalised_pagerank(graph, np.array([3.0, 1.0]), damping=0.5, tolerance=1e-12)
    assert ranks == pytest.approx([5 / 12, 1 / 4, 1 / 3])


def test_a_keyterm_with_no_edge_keeps_its_share_of_the_jumps():
    assert personalised_pagerank(graph_of(2, []), np.array([1.0, 3.0])) == pytest.approx([0.0375, 0.1125])


@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.sampled_from([0, 0.5, 1, 9])), max_size=30),
    st.lists(st.integers(1, 20), min_size=1, max_size=8),
)
def test_ranks_solve_the_papers_equation(edges, counts):
    graph, preference = graph_of(8, edges), np.array(counts, float)
    expected = solved(8, edges, preference)
    assert personalised_pagerank(graph, preference, tolerance=1e-12) == pytest.approx(expected, abs=1e-9)
    assert np.abs(personalised_pagerank(graph, preference) - expected).sum() < 0.01


def test_an_article_ranks_beside_a_slower_one_exactly_as_it_does_alone():
    triangle, chain = [(0, 1, 1), (1, 2, 1), (0, 2, 2)], [(3, 4, 1), (4, 5, 1), (5, 6, 1)]
    both = graph_of(7, triangle + chain)._replace(articles=np.array([0, 0, 0, 1, 1, 1, 1]))
    preference = np.array([1.0, 2, 3, 9, 1, 1, 1])
    alone = personalised_pagerank(graph_of(3, triangle), preference[:3])
    assert personalised_pagerank(both, preference)[:3].tolist() == alone.tolist()
