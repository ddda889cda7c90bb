from hypothesis import example, given, settings
from hypothesis import strategies as st
from pypinyin import Style, pinyin
from pypinyin.constants import PHRASES_DICT

from shimai.suggest.pinyin import syllables_of

WORDS = sorted(word for word in PHRASES_DICT if "〇" not in word)
CHARACTERS = st.characters(min_codepoint=0x4E00, max_codepoint=0x9FFF)
WORDS_AND_THEIR_STARTS = st.builds(lambda word, size: word[:size], st.sampled_from(WORDS), st.integers(1, 6))


@settings(max_examples=300)
@given(st.lists(WORDS_AND_THEIR_STARTS | CHARACTERS, max_size=4).map("".join))
@example("重庆银行行长")
@example("㐂鿿")  # no reading, at each end of the table
@example("一块石头")  # the start of a saying, with a word inside it
def test_the_readings_are_those_of_pypinyin(characters):
    assert syllables_of(characters) == pinyin(characters, Style.NORMAL, heteronym=True, errors=list)
