import pytest

from build_tables.graph import graph_file
from build_tables.inputs import BUILT_FROM, inputs_digest
from shimai import tables
from shimai.errors import ShimaiError
from shimai.text.gazetteer import gazetteer_entries
from shimai.text.word_lists import sections

REBUILD = "shimai/tables is out of date; run `python -m build_tables`"


def test_the_tables_were_built_from_this_code_and_these_word_lists():
    assert BUILT_FROM.read_text().strip() == inputs_digest(), REBUILD


@pytest.mark.parametrize(("file", "heading"), [("names", "place"), ("chinese", "function characters")])
def test_a_changed_word_list_is_noticed(monkeypatch, file, heading):
    before = inputs_digest()
    monkeypatch.setitem(sections(file), heading, [*sections(file)[heading], "某"])
    assert inputs_digest() != before


def test_the_graph_is_what_the_gazetteer_gives_now():
    is_current = graph_file() == bytes(tables.read_table("graph"))
    assert is_current, REBUILD


def test_the_gazetteer_lists_names_with_their_facts():
    (kathmandu,) = [entry for entry in gazetteer_entries() if entry.name == "加德满都"]
    assert (kathmandu.kind, kathmandu.within, kathmandu.english) == ("place", ("尼泊尔",), "Kathmandu")
    assert kathmandu.weight > 100_000
    assert "capital of Nepal" in kathmandu.gloss


def test_every_table_is_credited():
    notice = (tables.TABLES / "NOTICE.txt").read_text(encoding="utf-8")
    assert {table.name in notice for table in tables.TABLES.glob("*.zst")} == {True}


@pytest.mark.parametrize("name", ["missing", "cut"])
def test_a_table_that_cannot_be_read_is_explained(tmp_path, monkeypatch, name):
    (tmp_path / "cut.zst").write_bytes(tables.table_path("graph").read_bytes()[:300_000])
    monkeypatch.setattr(tables, "TABLES", tmp_path)
    with pytest.raises(ShimaiError, match=rf"{name}\.zst.*Install Shimai again"):
        tables.read_table(name)
