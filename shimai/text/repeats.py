"""Whether one phrase only says another again."""

from functools import lru_cache
from typing import NamedTuple

from shimai.text.normalise import HAS_HAN, normalise
from shimai.text.stems import stem

_MARKS = str.maketrans("", "", " “”「」《》")


class _Form(NamedTuple):
    bare: str  # Chinese without spaces and quotes; else its words' stems, each between spaces
    characters: frozenset[str]  # of Chinese only


def abbreviates(short: str, full: str) -> bool:
    """金管局 for 金融管理局. Two characters could be from anywhere, so they must open it and close it."""
    if not 1 < len(short) < len(full) or (len(short) == 2 and (short[0] != full[0] or short[1] not in full[-2:])):
        return False
    rest = iter(full)
    return all(character in rest for character in short)


class Said:
    """The phrases of one list so far."""

    def __init__(self) -> None:
        self._forms: list[_Form] = []

    def repeats(self, text: str) -> bool:
        """Whether it holds, lies within, shortens or reorders one of them."""
        bare, characters = _form_of(text)
        for other, its_characters in self._forms:
            if bare in other or other in bare:
                return True
            if characters and its_characters and (characters <= its_characters or characters >= its_characters):
                short, full = sorted((bare, other), key=len)
                if abbreviates(short, full) or (sorted(short) == sorted(full) and short.isalpha()):
                    return True
        return False

    def add(self, text: str) -> None:
        self._forms.append(_form_of(text))

    def take(self, text: str) -> bool:
        """Adds it, unless it repeats."""
        if is_new := not self.repeats(text):
            self.add(text)
        return is_new


def bare_form(text: str) -> str:
    """One for all the ways to write a phrase."""
    return _form_of(text).bare.strip()


@lru_cache(maxsize=50_000)
def _form_of(text: str) -> _Form:
    if HAS_HAN.search(text):
        bare = normalise(text).lower().translate(_MARKS)
        return _Form(bare, frozenset(bare))
    return _Form(f" {' '.join(map(stem, text.split()))} ", frozenset())
