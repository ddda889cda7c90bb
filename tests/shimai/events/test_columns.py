import re

from hypothesis import given
from hypothesis import strategies as st

from shimai.events.columns import columns_of, pair_columns


@given(st.lists(st.text("一地震鿿㐀𠀀a，\n ", max_size=12), max_size=5))
def test_a_pair_of_characters_has_the_column_of_the_word_that_it_spells(texts):
    pairs = [
        (at, pair) for at, text in enumerate(texts) for pair in set(re.findall("(?=([一-鿿]{2}))", text))
    ]
    sources, columns = pair_columns(texts)
    assert list(zip(sources, columns, strict=True)) == [(at, *columns_of([p])) for at, p in sorted(pairs)]
