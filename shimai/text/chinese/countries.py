"""Countries written as one character: 美方, 驻日, 俄乌, and 意 in a headline."""

import re

from shimai.text.entry import Sense
from shimai.text.tokens import Reading
from shimai.text.word_lists import character_set, word_set

COUNTRIES = {item[0]: item[2:].split(",") for item in word_set("chinese", "countries in short")}
_CLEAR = character_set("chinese", "countries that are clear in short")
_NEVER_A_WORD = "俄"
# rjieba often leaves 中美 as two words.
_OFTEN_LISTED = "".join(sorted(_CLEAR | character_set("chinese", "countries that are often listed")))
LOOSE_LIST = re.compile(f"[{_OFTEN_LISTED}][{_OFTEN_LISTED}]{{1,2}}")
# 俄国防部 is 俄 and 国防部, which rjieba cuts after 俄国.
BEFORE_STATE_BODY = re.compile(f"国(?<=[{''.join(sorted(_CLEAR - {'中'}))}法德泰]国)..")
_BEFORE = word_set("chinese", "before a country")
_AFTER = word_set("chinese", "after a country")
_NOT_COUNTRIES = word_set("chinese", "not countries")
_FUNCTION_CHARACTERS = character_set("chinese", "function characters")


def _reading(character: str, *, sure: bool) -> Reading:
    """Unless it is sure, the article must name the country in full."""
    return tuple(Sense(name, "place", (), not sure) for name in COUNTRIES[character])


def affixed_country(word: str) -> tuple[Reading, ...]:
    if word in _NOT_COUNTRIES:
        return ()
    if word[0] in COUNTRIES and word[1:] in _AFTER:
        return (_reading(word[0], sure=word[0] in _CLEAR or word in ("日方", "日媒")),)
    if word[-1] in COUNTRIES and word[:-1] in _BEFORE:
        return (_reading(word[-1], sure=word[-1] in _CLEAR),)
    return ()


def listed_countries(word: str) -> tuple[Reading, ...]:
    if word in _NOT_COUNTRIES or not 1 < len(word) == len(COUNTRIES.keys() & word):
        return ()
    return tuple(
        _reading(character, sure=_CLEAR.issuperset(word) or character == _NEVER_A_WORD) for character in word
    )


def country_in_headline(word: str, *, opens: bool) -> Reading:
    """以, 日 and 中 are everyday words too, so they count only where they open a clause."""
    if word not in COUNTRIES or (word in _FUNCTION_CHARACTERS and not opens):
        return ()
    return _reading(word, sure=word == _NEVER_A_WORD)
