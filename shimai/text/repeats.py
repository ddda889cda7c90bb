"""Whether one phrase only says another again."""

from functools import lru_cache
from typing import NamedTuple

from shimai.text.normalise import HAS_HAN, normalise
from shimai.text.stems import stem

_MARKS = str.maketrans("", "", " “”「」《》")
# A shorter word is no part of the longer ones that begin like it: US and user.
SHORTEST_PREFIX = 4


class _Form(NamedTuple):
    letters: str  # in lower case, without spaces and quotes
    characters: frozenset[str]
    text: str
    stems: str  # each after a space; "" in Chinese


def abbreviates(short: str, full: str) -> bool:
    """金管局 for 金融管理局. Two characters could be from anywhere, so they must open it and close it."""
    if not 1 < len(short) < len(full) or (
        len(short) == 2 and (short[0] != full[0] or short[1] not in full[-2:])
    ):
        return False
    rest = iter(full)
    return all(character in rest for character in short)


class Said:
    """The phrases of one list so far."""

    def __init__(self) -> None:
        self._forms: list[_Form] = []

    def take(self, text: str) -> bool:
        """Adds it, unless it holds, lies within, shortens or reorders one of them."""
        letters, characters, _, stems = form = _form_of(text)
        for other, its_characters, its_text, its_stems in self._forms:
            if stems and its_stems:
                part, whole = sorted((text, its_text), key=len)
                if (
                    stems in f"{its_stems} "
                    or its_stems in f"{stems} "
                    or (not part[0].islower() and part in whole)
                ):
                    return False
            elif characters <= its_characters or characters >= its_characters:
                short, full = sorted((letters, other), key=len)
                is_reordered = short.isalpha() and sorted(short) == sorted(full)
                if short in full or is_reordered or (not short.isascii() and abbreviates(short, full)):
                    return False
        self._forms.append(form)
        return True


def bare_form(text: str) -> str:
    """One for all the ways to write a phrase."""
    letters, _, _, stems = _form_of(text)
    return stems.strip() or letters


@lru_cache(maxsize=50_000)
def _form_of(text: str) -> _Form:
    letters = normalise(text).lower().translate(_MARKS)
    stems = "" if HAS_HAN.search(text) else "".join(f" {stem(word)}" for word in text.split())
    return _Form(
        letters, frozenset(letters), text, f"{stems} " if 0 < len(stems) <= SHORTEST_PREFIX else stems
    )
