import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shimai.errors import ShimaiError
from shimai.knowledge.arrayfile import write_arrays
from shimai.knowledge.builtin import builtin_graph
from shimai.knowledge.graph import GRAPH_FORMAT, KnowledgeGraph, StatedFacts, Statement
from tests.shimai.knowledge.graphs import small_graph
from tests.shimai.knowledge.reading import entity, senses, statements

NODES = st.sampled_from("甲乙丙丁戊己")
TRIPLES = st.lists(st.tuples(NODES, st.sampled_from("pqr"), NODES), max_size=15)


@given(TRIPLES, TRIPLES)
def test_every_stored_or_stated_triple_is_an_edge_from_both_ends(stored, stated):
    stated = {triple for triple in stated if triple[0] != triple[2]}
    graph = small_graph(stored).with_stated(StatedFacts(statements=tuple(Statement(*t) for t in stated)))
    expected = Counter({triple for triple in stored if triple[0] != triple[2]}) + Counter(stated)
    forward, backward = Counter(), Counter()
    for node in range(len(graph)):
        edges = graph.edges(node)
        assert edges.neighbours.tolist() == sorted(edges.neighbours)
        for other, predicate, outgoing in zip(*edges, strict=True):
            triple = graph.label(node), graph.predicate_names[predicate], graph.label(int(other))
            (forward if outgoing else backward)[triple if outgoing else triple[::-1]] += 1
    assert forward == backward == expected
    counts = dict(zip(graph.predicate_names, graph.predicate_counts, strict=True))
    assert counts == Counter(predicate for _, predicate, _ in expected.elements())


def test_a_rare_predicate_weighs_more():
    graph = small_graph([("a", "rare", "b"), ("a", "usual", "c"), ("b", "usual", "c"), ("c", "usual", "d")])
    weights = dict(zip(graph.predicate_names, graph.predicate_weights, strict=True))
    assert weights == pytest.approx({"rare": math.log(4), "usual": math.log(4 / 3)})


def test_a_prior_is_the_share_of_anchors():
    graph = small_graph(anchors=[("the house", "House music", 10), ("The House", "Congress", 30)])
    assert list(senses(graph, "the house").items()) == [("Congress", 0.75), ("House music", 0.25)]


def test_without_anchors_the_better_connected_namesake_is_likelier():
    graph = small_graph([("Java (coffee)", "p", "x"), *(("Java (island)", "p", name) for name in "abcde")])
    assert list(senses(graph, "Java")) == ["Java (island)", "Java (coffee)"]


@pytest.mark.parametrize(
    ("label", "word"),
    [
        ("加德滿都", "加德满都"),
        ("ＭＨ３７０", "mh370"),
        ("Hurricane", "hurricanes"),
        ("Running Shoes", "run shoe"),
        ("埃马纽埃尔•马克龙", "马克龙"),
        ("李娜[网球运动员]", "李娜"),
        ("http://zh.dbpedia.org/resource/%E6%9D%B1%E4%BA%AC%E7%AB%99", "东京站"),
        ("http://example.org/places#New_York", "new york"),
    ],
)
def test_a_label_is_found_as_the_text_stage_spells_it(label, word):
    assert statements(small_graph([(label, "p", "other")]), word) == {("p", "other")}


@given(st.text(max_size=30))
def test_any_text_can_be_a_label_and_none_holds_a_control_character(text):
    graph = small_graph([(text, "p", "other")], abstracts={text: text})
    for node in range(len(graph)):
        assert not any(c < " " or "\x7f" <= c <= "\x9f" for c in graph.label(node) + graph.abstract(node))


def test_stated_names_join_the_entities_that_the_graph_has():
    stated = StatedFacts({"张三丰": "person"}, {"法兰西": "法国"}, (Statement("张三丰", "大使", "法兰西"),))
    graph = small_graph([("巴黎", "in", "法国")]).with_stated(stated)
    assert len(graph) == 3
    assert statements(graph, "张三丰") == {("大使", "法国")}
    assert graph.kind(entity(graph, "张三丰")) == "person"


def test_the_built_in_graph_nests_places_and_knows_both_languages():
    graph = builtin_graph()
    assert statements(graph, "西昌市") == {("located in", "凉山"), ("in region", "四川")}
    assert statements(graph, "马克龙") == {("associated with", "法国")}
    assert entity(graph, "France") == entity(graph, "法国")
    assert graph.kind(entity(graph, "联合国")) == "organisation"


@pytest.mark.parametrize("kept", [0, 5, 300, -1])
def test_a_cut_file_is_refused_with_a_remedy(tmp_path, kept):
    path = tmp_path / "graph.bin"
    write_arrays(path, GRAPH_FORMAT, small_graph([("a", "p", "b")]).arrays)
    assert len(KnowledgeGraph.open(path)) == 2
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ShimaiError, match=r"damaged.*shimai graph import"):
        KnowledgeGraph.open(path)


def test_a_file_of_another_version_is_refused(tmp_path):
    write_arrays(tmp_path / "graph.bin", "graph 0", {})
    with pytest.raises(ShimaiError, match="in the format 'graph 0'"):
        KnowledgeGraph.open(tmp_path / "graph.bin")
