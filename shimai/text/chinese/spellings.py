"""What a run of characters looks like: a Chinese name, a foreign one, or a news outlet."""

import re
from collections.abc import Callable, Iterable

from shimai.text.normalise import HAN
from shimai.text.word_lists import alternatives, character_set, word_set


def _characters(*headings: str) -> str:
    return "".join(sorted(set[str]().union(*(character_set("characters", heading) for heading in headings))))


CLEAR_SURNAMES = _characters("clear surnames")
SURNAME = f"[{_characters('clear surnames', 'other surnames')}]"
GIVEN = f"(?![{_characters('not in given names')}])[{HAN}]"
SOUND = f"[{_characters('foreign sounds', 'other sounds')}]"

FOREIGN_SOUNDS = character_set("characters", "foreign sounds")
NAME_CHARACTERS = FOREIGN_SOUNDS | set(CLEAR_SURNAMES)
_SOUNDS = re.compile(f"{SOUND}{{2,}}")
_CHINESE_NAME = re.compile(
    f"[{CLEAR_SURNAMES}]{GIVEN}|(?:{SURNAME}){GIVEN}{GIVEN}"
    f"|(?:{alternatives('characters', 'double surnames')})(?:{GIVEN}){{1,2}}"
)
_WITHHELD = re.compile(
    f"{SURNAME}(?:某.?|{alternatives('chinese', 'forms of address')})|[小老阿][{CLEAR_SURNAMES}]"
)
_OUTLETS = word_set("chinese", "outlets")


def ends_like(words: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a word ends in one of these; quick for the many that end otherwise."""
    by_last: dict[str, tuple[str, ...]] = {}
    for word in words:
        by_last[word[-1]] = (*by_last.get(word[-1], ()), word)
    return lambda word: word.endswith(by_last.get(word[-1:], ()))


is_role = ends_like(word_set("chinese", "roles"))
is_body = ends_like(word_set("chinese", "bodies"))
is_locality = ends_like(word_set("chinese", "localities"))
_ends_like_outlet = ends_like(
    word_set("chinese", "endings of outlets") | {o for o in _OUTLETS if o[-1] == "社"}
)


def is_chinese_name(word: str) -> bool:
    return bool(_CHINESE_NAME.fullmatch(word))


def is_withheld_name(text: str) -> bool:
    return bool(_WITHHELD.fullmatch(text))


def is_all_sounds(word: str) -> bool:
    return bool(_SOUNDS.fullmatch(word))


def is_transliterated(word: str) -> bool:
    """Spelt by sound, with enough characters that are seldom used for anything else."""
    return is_all_sounds(word) and 3 * sum(map(FOREIGN_SOUNDS.__contains__, word)) >= len(word)


def is_outlet(word: str) -> bool:
    return word in _OUTLETS or _ends_like_outlet(word)
