"""One spelling for text that differs only in width, script or invisible characters."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from opencc import OpenCC

HAN = "\u3400-\u9fff"
LONGEST_PHRASE = 40
HAS_HAN = re.compile(f"[{HAN}]")

_SEAM = re.compile(f"(?<=[{HAN}])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9%])(?=[{HAN}])")
_HAN_RUN = re.compile(f"[{HAN}\U00020000-\U0003ffff]+")  # rare characters simplify to the higher planes
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\uf8ff\ufe00-\ufe0f\ufeff\ufffc\ufffd]"
)
_NOT_PLAIN = re.compile(f"[^ -~{HAN}]")
# NFKC is slow on Chinese text unless it finds nothing to do, so the usual differences go first.
_USUAL = [(wide, unicodedata.normalize("NFKC", wide)) for wide in "，：；！？（）％…\u3000\xa0"]
_NAME_DOTS = [(dot, "·") for dot in "•‧・∙"]


@cache
def _simplifier() -> tuple[OpenCC, re.Pattern[str]]:
    """The converter, and a pattern for the characters that it changes."""
    converter = OpenCC("t2s")
    characters = list(map(chr, range(0x3400, 0xA000)))
    converted = converter.convert(" ".join(characters)).split(" ")
    changed = "".join(old for old, new in zip(characters, converted, strict=True) if old != new)
    return converter, re.compile(f"[{changed}]")


def without_invisibles(text: str) -> str:
    return _INVISIBLE.sub("", text)


def fold_width(text: str) -> str:
    """NFKC without invisible characters, and one dot for the parts of foreign names."""
    if not _NOT_PLAIN.search(text):
        return text
    for wide, narrow in _USUAL:
        text = text.replace(wide, narrow)
    text = unicodedata.normalize("NFKC", without_invisibles(text))
    for variant, dot in _NAME_DOTS:
        text = text.replace(variant, dot)
    return text


def simplify(text: str) -> str:
    if text.isascii():
        return text
    converter, traditional = _simplifier()
    return str(converter.convert(text)) if traditional.search(text) else text


def normalise(text: str) -> str:
    """Half width and simplified; letter case and line breaks are kept."""
    return simplify(fold_width(text))


class Spelling:
    """Gives back the characters that simplifying took: 昇腾 for 升腾, 關稅 for 关税."""

    def __init__(self, written: str) -> None:
        self.written, self.simplified = written, simplify(written)
        self.differs = self.written != self.simplified and len(self.written) == len(self.simplified)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spelling) and self.written == other.written

    def forms(self, piece: str) -> Iterator[str]:
        """Of a piece of the simplified text, at each place where it stands."""
        start = self.simplified.find(piece) if self.differs else -1
        while start >= 0:
            yield self.written[start : start + len(piece)]
            start = self.simplified.find(piece, start + 1)

    def usual(self, piece: str) -> str:
        if not self.differs:
            return piece
        return max(forms := list(self.forms(piece)), key=forms.count, default=piece)

    def restored(self, text: str) -> str:
        """Also with the spaces that some outlets set around letters and digits: SK 海力士."""
        if (
            len(text) <= LONGEST_PHRASE
            and text not in self.simplified
            and (spaced := _SEAM.sub(" ", text)) in self.simplified
        ):
            text = spaced
        return _HAN_RUN.sub(lambda run: next(self.forms(run[0]), run[0]), text) if self.differs else text


_fold_character = lru_cache(maxsize=2**14)(fold_width)


def normalise_with_origins(text: str) -> tuple[str, list[int]]:
    """The normalised text, and for each of its characters the index of the one that it came from."""
    folded = list(map(_fold_character, text))
    origins = [index for index, piece in enumerate(folded) for _ in piece]
    return simplify("".join(folded)), origins
