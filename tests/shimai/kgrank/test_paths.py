from itertools import pairwise, permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from shimai.kgrank.keyterm_graph import MOST_NEIGHBOURS, PathFinder
from tests.shimai.knowledge.graphs import small_graph


def walks(graph, start, end, hops):
    ends = [graph.candidates(name)[0].entity for name in (start, end)]
    return {
        (tuple(map(graph.label, path.entities)), tuple(graph.predicate_names[p] for p in path.predicates))
        for path in PathFinder(graph, hops).between(*ends)
    }


def test_paths_go_along_and_against_edges_up_to_h_hops():
    graph = small_graph([("西昌", "位于", "凉山"), ("木里", "属于", "凉山"), ("西昌", "邻近", "木里")])
    direct = (("西昌", "木里"), ("邻近",))
    assert walks(graph, "西昌", "木里", 0) == set()
    assert walks(graph, "西昌", "木里", 1) == {direct}
    assert walks(graph, "西昌", "木里", 2) == {direct, (("西昌", "凉山", "木里"), ("位于", "属于"))}


def test_a_hub_is_reached_from_each_of_its_members_and_keeps_its_rare_edges():
    towns = [f"town{number}" for number in range(MOST_NEIGHBOURS + 50)]
    members = [(town, "country", "nation") for town in towns]
    graph = small_graph([*members, ("nation", "leader", "queen"), ("queen", "home", "palace")])
    assert all(walks(graph, "nation", town, 1) for town in towns)
    assert walks(graph, "nation", "palace", 2) == {(("nation", "queen", "palace"), ("leader", "home"))}


@settings(max_examples=15)
@given(st.sets(st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef")), max_size=14))
def test_every_simple_path_is_found(edges):
    edges |= {("a", "c"), ("b", "d")}
    graph = small_graph([(one, "near", other) for one, other in sorted(edges)])
    for hops in (1, 2, 3):
        every = (("a", *middle, "b") for size in range(hops) for middle in permutations("cdef", size))
        expected = {walk for walk in every if all(e in edges or e[::-1] in edges for e in pairwise(walk))}
        assert {nodes for nodes, _ in walks(graph, "a", "b", hops)} == expected
