import sys
from datetime import UTC, datetime

from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import fields

from indexer.sqlite.packing import pack_analysis, pack_text, unpack_analysis, unpack_article, unpack_text
from shimai.analysis import Analysis, Element, Keyphrase
from shimai.articles import Article

EVERY_CHARACTER = "".join(chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code < 0xE000)
NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)

WORDS = st.text("地震a \0\1") | st.text()
COUNTS = st.integers(0, 100_000)
DATES = st.datetimes(timezones=st.just(UTC))
ELEMENTS = st.builds(Element, WORDS, st.just("place"), COUNTS, COUNTS, st.tuples(WORDS), WORDS)
FIELD_VALUES = {
    str: WORDS,
    datetime: DATES,
    datetime | None: st.none() | DATES,
    list[str]: st.lists(WORDS),
    dict[str, int]: st.dictionaries(WORDS, COUNTS),
    list[Element]: st.lists(ELEMENTS),
    list[Keyphrase]: st.lists(st.builds(Keyphrase, WORDS, st.floats(allow_nan=False))),
}


def filled(kind):
    """Fields with defaults too, so that a new one which is not packed is noticed."""
    return st.builds(kind, **{each.name: FIELD_VALUES.get(each.type, ...) for each in fields(kind)})


@given(filled(Article), WORDS)
@example(Article(id="a", title="", content=EVERY_CHARACTER, arrived_at=NOON), "")
def test_a_text_comes_back_as_it_was(article, search_text):
    packed = pack_text(article, search_text)
    assert unpack_text(packed) == (article, search_text)
    assert unpack_article(packed) == article


@given(filled(Analysis))
def test_an_analysis_comes_back_as_it_was_and_in_order(analysis):
    unpacked = unpack_analysis(pack_analysis(analysis))
    assert unpacked == analysis
    assert list(unpacked.features) == list(analysis.features)
