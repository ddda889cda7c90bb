import io
import json
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shimai.knowledge.building import GraphBuilder
from shimai.knowledge.formats.lines import LONGEST_LINE, CutShort, LineError
from shimai.knowledge.graph import KnowledgeGraph
from shimai.knowledge.importing import READERS
from shimai.knowledge.loading import Names
from tests.shimai.knowledge.reading import entity, senses, statements

PREFIXES = """
@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix dbr: <http://dbpedia.org/resource/> . @prefix dbo: <http://dbpedia.org/ontology/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""


def graph_of(**texts):
    with tempfile.TemporaryDirectory() as scratch, closing(GraphBuilder(Path(scratch))) as builder:
        for ending, text in texts.items():
            READERS[ending](io.BytesIO(text if isinstance(text, bytes) else text.encode()), builder)
        builder.write(Path(scratch, "graph.bin"))
        return KnowledgeGraph.open(Path(scratch, "graph.bin"))


def item(number, claims=(), **fields):
    def claim(target, rank="normal"):
        value = {"entity-type": "item", "numeric-id": target}
        return {"rank": rank, "mainsnak": {"datavalue": {"type": "wikibase-entityid", "value": value}}}

    return json.dumps({"id": f"Q{number}", "claims": {p: [claim(*rest)] for p, *rest in claims}, **fields})


def labels(**texts):
    return {language: {"language": language, "value": text} for language, text in texts.items()}


def wiki(*pages):
    body = "".join(
        f"<page><title>{title}</title><ns>{namespace}</ns>{extra}<revision><text>{text}</text></revision></page>"
        for title, namespace, extra, text in pages
    )
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{body}</mediawiki>'


def test_turtle_gives_labels_abstracts_kinds_and_edges():
    graph = graph_of(
        ttl=PREFIXES
        + """:e1 rdfs:label "Acme"@en, "頂點公司"@zh-Hant, "Spitze"@de ; a dbo:Company ; :staff 12 ;
                 rdfs:comment "Short."@en ; dbo:abstract "Makes anvils."@en ; :seat dbr:New_Town ;
                 dbo:wikiPageExternalLink <http://acme.example/> ."""
    )
    assert senses(graph, "acme") == {"顶点公司": 1}
    assert graph.abstract(entity(graph, "acme")) == "Makes anvils."
    assert statements(graph, "acme") == {("seat", "New Town")}
    assert not graph.candidates("Spitze") and not graph.candidates("e1")
    assert dict(Names({}, graph)) == {"Acme": "organisation", "顶点公司": "organisation"}


def test_a_label_shared_by_things_of_different_kinds_is_no_name_for_the_text_stage():
    graph = graph_of(
        ttl=PREFIXES + ':e1 rdfs:label "文明"; a dbo:Person . :e2 rdfs:label "文明" . dbr:王五 a dbo:Person .'
    )
    assert dict(Names({"赵六": "person"}, graph)) == {"王五": "person", "赵六": "person"}


def test_chains_of_redirects_and_mutual_same_as_make_one_entity():
    graph = graph_of(
        ttl=PREFIXES
        + """dbr:NY dbo:wikiPageRedirects dbr:NYC . dbr:NYC dbo:wikiPageRedirects dbr:New_York .
             dbr:NY :in dbr:USA . :Gotham owl:sameAs dbr:Metropolis . dbr:Metropolis owl:sameAs :Gotham ."""
    )
    assert senses(graph, "ny") == {"New York": 1}
    assert statements(graph, "New York") == {("in", "USA")}
    assert entity(graph, "Gotham") == entity(graph, "Metropolis")


@given(
    st.lists(st.tuples(st.sampled_from("甲乙丙丁戊"), st.sampled_from("甲乙丙丁戊")), min_size=1, max_size=8)
)
def test_no_tangle_of_redirects_loses_a_name_or_its_edge(redirects):
    lines = [f"{a}\tredirect\t{b}\n{a}\tp\t{a}的\n" for a, b in redirects]
    graph = graph_of(tsv="".join(lines))
    for name, _ in redirects:
        assert ("p", f"{name}的") in statements(graph, name)


def test_a_title_in_another_language_is_not_taken_for_an_english_one():
    graph = graph_of(
        ttl=PREFIXES + "dbr:Poison owl:sameAs <http://de.dbpedia.org/resource/Gift> . dbr:Gift :p dbr:Box ."
    )
    assert senses(graph, "gift") == {"Gift": 1}


def test_blank_nodes_of_different_files_stay_apart():
    graph = graph_of(ttl=PREFIXES + ":Left :p _:b .", nt="<http://e.org/Right> <http://e.org/p> _:b .\n")
    assert len(graph) == 4


def test_tsv_takes_names_iris_a_header_and_chinese_attributes():
    graph = graph_of(
        tsv="\ufeff实体\t属性\t值\r\n# a note\n\n顶点\t总部\t<http://zh.dbpedia.org/resource/新鎮>\r\n"
        "顶点\t描述\t造铁砧的公司\n顶点\t别名\t顶记\n顶点\t类型\t公司\n新镇\t位于\t某省"
    )
    assert statements(graph, "顶记") == {("总部", "新镇"), ("类型", "公司")}
    assert statements(graph, "新镇") == {("位于", "某省")}
    assert graph.abstract(entity(graph, "顶点")) == "造铁砧的公司"
    assert graph.kind(entity(graph, "顶点")) == "organisation"
    assert not graph.candidates("实体")


def test_wikidata_items_merge_with_the_pages_that_they_link_to():
    lines = [
        item(
            1,
            [("P31", 5), ("P27", 2), ("P19", 2, "deprecated")],
            labels=labels(en="Ann Lee", zh="李安娜"),
            sitelinks={"enwiki": {"title": "Ann Lee (pilot)"}},
            aliases=[],
        ),
        item(2, labels=labels(mul="Utopia"), descriptions=labels(en="an island")),
        json.dumps({"id": "P27", "labels": labels(en="citizenship")}),
    ]
    graph = graph_of(json="[\n" + ",\n".join(lines) + "\n]\n", tsv="Ann Lee (pilot)\tflies\tKite\n")
    assert statements(graph, "李安娜") == {("P31", "Q5"), ("citizenship (P27)", "Utopia"), ("flies", "Kite")}
    assert graph.kind(entity(graph, "Ann Lee")) == "person"
    assert graph.abstract(entity(graph, "Utopia")) == "an island"


def test_a_wikidata_dump_cut_at_any_byte_is_told_from_a_damaged_one():
    line = item(2, [("P31", 5)], labels=labels(zh="乙"), flag=True, size=-1.5)
    for end in range(1, len(line)):
        with pytest.raises(CutShort, match="line 3"):
            graph_of(json=f"[\n{item(1)},\n{line[:end]}")


def test_wikipedia_gives_anchor_counts_redirects_and_a_plain_abstract():
    text = (
        "{{Infobox|a={{b|[[Hidden]]}}}}[[File:x.png|thumb|A [[picture]]]]\n"
        "'''Rome''' is a [[city|town]]&lt;ref&gt;[[Note]]&lt;/ref&gt; of [[hill]]s.\n== More ==\n"
        "[[City#Size|town]] [[Urbs|town]] [[Market|town]] [[Category:Towns|town]] [[fr:Ville|town]]"
    )
    graph = graph_of(
        xml=wiki(
            ("Rome", 0, "", text),
            ("Urbs", 0, '<redirect title="City"/>', "#REDIRECT [[City]]"),
            ("Talk:Rome", 1, "", "[[Market|town]]"),
        )
    )
    assert senses(graph, "town") == {"City": 0.75, "Market": 0.25}
    assert graph.abstract(entity(graph, "Rome")) == "Rome is a town of hills."
    assert ("links to", "Hill") in statements(graph, "Rome")
    assert ("links to", "Market") not in statements(graph, "Rome")


@given(st.lists(st.sampled_from(["[[", "]]", "{{", "}}", "|", "a", "#", ":", "\n", "{|", "-{", "}-", " "])))
def test_any_markup_leaves_the_page_in_the_graph(pieces):
    assert "页" in senses(graph_of(xml=wiki(("页", 0, "", "".join(pieces)))), "页")


@pytest.mark.parametrize(
    ("ending", "content", "message"),
    [
        ("nt", "<urn:a> <urn:p> <urn:b> .\n<urn:a> <urn:p> oops .\n", "line 2: not valid N-Triples"),
        ("ttl", "\n\nx:a x:p x:b .", "line 3: not valid Turtle"),
        ("tsv", "a\tp\tb\na,p,b\n", "line 2: expected subject, predicate and object"),
        ("tsv", "a\tp\tb\n北京\t位于\t中国\n".encode("gbk"), "line 2: it is not UTF-8"),
        ("json", f"[\n{item(1)},\n{{broken,\n{item(2)}\n]", "line 3: not one Wikidata entity"),
        ("json", '{"title": "news"}\n', "line 1: not one Wikidata entity"),
        ("xml", "<mediawiki>\n<page>", "line 2: not valid XML"),
        ("xml", '<?xml version="1.0" encoding="gbk"?><mediawiki/>', "line 1: it is not UTF-8"),
        ("xml", "<rss></rss>", "not a MediaWiki export"),
    ],
)
def test_a_fault_is_reported_with_its_line(ending, content, message):
    with pytest.raises(LineError, match=message):
        graph_of(**{ending: content})


def test_a_line_past_the_limit_is_refused():
    with pytest.raises(LineError, match="line 1: it is longer than"):
        graph_of(json=b"x" * (LONGEST_LINE + 1))
