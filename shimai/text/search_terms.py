"""The frozen search segmenter: the same terms for a query and for an article.

It knows jieba's dictionary and the user's, and nothing learned. rjieba guesses unknown words from
their context, so it may cut one differently in a query and in a text. Its guesses are therefore
undone: what lies between dictionary words is loose text, indexed by pairs of characters. A phrase
that is copied from an article then has terms in common with it.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from shimai.text.memo import Memo
from shimai.text.normalise import HAN, HAS_HAN, normalise, normalise_with_origins
from shimai.text.segmenter import Segmenter
from shimai.text.stems import stem
from shimai.text.word_lists import character_set

TermSpan = tuple[int, int, str]

# A longer word is also indexed under the words of up to this many characters inside it.
MAX_PART_LENGTH = 4

_FUNCTION = "".join(sorted(character_set("search", "function characters")))
_MEANINGFUL = f"(?![{_FUNCTION}])[{HAN}]"
_LETTER = rf"[^\W_{HAN}]"
# In loose text: each pair of characters, each character with only function words beside it,
# a number with its unit (7.8级), and a model with its number (歼-20).
_PAIR = re.compile(f"[{HAN}](?=[{HAN}])(?<=(?=(..)).)")
_LONE = re.compile(f"[{HAN}](?<![{_FUNCTION}])(?<!{_MEANINGFUL}.)(?!{_MEANINGFUL})")
_MEASURE = re.compile(rf"[0-9](?<![0-9.A-Za-z].)[0-9]*+(?:\.[0-9]++)?[{HAN}]")
_MODEL = re.compile(rf"-(?<=([{HAN}])-)[0-9]+")
_ALPHABETIC = re.compile(rf"{_LETTER}++(?:(?:[-.&'’]|(?<=\d)(?:·(?=\d)|,(?=\d{{3}}(?!\d)))){_LETTER}++)*+")
_PARTS = re.compile(r"(?:[^-'’&]|['’](?=(?:[stdm]|re|ve|ll)$))+")
# No pattern above has a use for these, so they only part loose text.
_PAUSES = str.maketrans(dict.fromkeys("的了。、“”‘《》()!?:;\n", " "))
# No normalised text has these. One stands on both sides of loose text, and the other for a pause.
_FENCE, _GAP = "\0", "\1"


class SearchSegmenter:
    def __init__(self, dictionary: Path | None = None) -> None:
        self.segmenter = Segmenter(dictionary)
        self._has_word = self.segmenter.jieba.has_word
        self._noted = Memo(self.note).__getitem__
        self._alphabetic_text = Memo(_alphabetic_text).__getitem__

    def terms(self, text: str) -> list[str]:
        """With repeats, and not in the order of the text."""
        return self.search_text(normalise(text)).split()

    def search_text(self, text: str) -> str:
        """The terms of normalised text, joined by spaces."""
        return self.join(text, self.notes(text))

    def notes(self, text: str) -> str:
        return "".join(map(self._noted, self.segmenter.jieba.cut(text)))

    def note(self, token: str) -> str:
        """One of rjieba's tokens as its terms, each before a space, or as loose text."""
        if self._is_word(token):
            return "".join([f"{term} " for _, _, term in self._word_terms(token)])
        loose = token.translate(_PAUSES)
        return _GAP if loose.isspace() else f"{_FENCE}{loose}{_FENCE}"

    def join(self, text: str, notes: str) -> str:
        """The search text, from the notes of all its tokens."""
        parts = notes.replace(2 * _FENCE, "").split(_FENCE)
        loose = " ".join(parts[1::2])
        terms = _PAIR.findall(loose) + _LONE.findall(loose) + _MEASURE.findall(loose)
        terms += map(self._alphabetic_text, _ALPHABETIC.findall(loose))
        terms += [term for _, _, term in (*_model_terms(loose), *self._user_terms(text))]
        return ("".join(parts[::2]).replace(_GAP, "") + " ".join(terms)).rstrip()

    def spans(self, text: str) -> list[TermSpan]:
        """(start, end, term) for each term of the text as it came, in order of start. Spans may overlap."""
        text, origins = normalise_with_origins(text)
        found = list(self._user_terms(text))
        position, pieces = 0, []
        for token in self.segmenter.jieba.cut(text):
            if is_word := self._is_word(token):
                found += _shifted(self._word_terms(token), position)
            pieces.append(" " * len(token) if is_word else token.translate(_PAUSES))
            position += len(token)
        loose = "".join(pieces)
        found += [(*match.span(1), match[1]) for match in _PAIR.finditer(loose)]
        found += [(*match.span(), match[0]) for form in (_LONE, _MEASURE) for match in form.finditer(loose)]
        found += _model_terms(loose)
        for match in _ALPHABETIC.finditer(loose):
            found += _shifted(_alphabetic_terms(match[0]), match.start())
        return sorted((origins[start], origins[end - 1] + 1, term) for start, end, term in found)

    def _is_word(self, text: str) -> bool:
        return len(text) > 1 and self._has_word(text) and bool(HAS_HAN.search(text))

    def _word_terms(self, word: str) -> list[TermSpan]:
        terms = [(0, len(word), word.lower())]
        for size in range(2, min(len(word), MAX_PART_LENGTH + 1)):
            for start in range(len(word) - size + 1):
                if self._has_word(part := word[start : start + size]):
                    terms.append((start, start + size, part.lower()))
        return terms

    def _user_terms(self, text: str) -> Iterator[TermSpan]:
        for start, end, entry in self.segmenter.mixed_words(text):
            if not _ALPHABETIC.fullmatch(entry.word):
                yield start, end, entry.word.lower().replace(" ", "")


def _shifted(spans: list[TermSpan], offset: int) -> list[TermSpan]:
    return [(start + offset, end + offset, term) for start, end, term in spans]


def _model_terms(loose: str) -> list[TermSpan]:
    return [(match.start() - 1, match.end(), match[1] + match[0]) for match in _MODEL.finditer(loose)]


def _alphabetic_terms(word: str) -> list[TermSpan]:
    """The word, and the parts of a hyphenated one: COVID finds COVID-19."""
    parts = [(*part.span(), part[0]) for part in _PARTS.finditer(word) if part[0] != word]
    return [(start, end, stem(part.replace(",", ""))) for start, end, part in [(0, len(word), word), *parts]]


def _alphabetic_text(word: str) -> str:
    return " ".join(term for _, _, term in _alphabetic_terms(word))
