"""Names from the stream or an imported graph. There may be millions, so they are only looked up."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from ahocorasick_rs import AhoCorasick

from shimai.text import tokens as shapes
from shimai.text.chinese.people import inside_longer_name
from shimai.text.chinese.spellings import is_chinese_name
from shimai.text.chinese.vocabulary import Vocabulary
from shimai.text.document import EntityKind, ManyNames
from shimai.text.memo import Memo
from shimai.text.passage import Passage
from shimai.text.tokens import Span, Token, named

# The longest name, in tokens.
MAX_PARTS = 4

# Nouns and pieces of words. A run of plain nouns and places is passed over: it is common, and seldom a name.
_RUN = re.compile("[HNUSBCTL][PHNUSnBCTL]*+")

Sighting = tuple[str, int]  # a name, and where it starts in the text


class LearnedNames:
    def __init__(self, names: Mapping[str, EntityKind]) -> None:
        self.names = names
        # Names in a mapped file are slow to look up.
        self._kind = names.get if isinstance(names, dict) else Memo(names.get).__getitem__

    @cached_property
    def _few(self) -> tuple[list[str], AhoCorasick]:
        names = list(self.names.learned if isinstance(self.names, ManyNames) else self.names)
        return names, AhoCorasick(names, store_patterns=False)

    def sightings(self, text: str) -> list[Sighting]:
        """Where the text spells one of the stream's names."""
        names, matcher = self._few
        return [
            (names[index], start)
            for index, start, _ in matcher.find_matches_as_indexes(text, overlapping=True)
        ]

    def people(self, sightings: list[Sighting], mask: str) -> Iterator[Span]:
        """By their characters, since rjieba often runs a name's last one into the next word."""
        for name, start in sightings:
            is_person, end = self._kind(name) == "person" and is_chinese_name(name), start + len(name)
            if is_person and mask[start - 1 : start] != "j" and not inside_longer_name(mask, start, end):
                yield start, end, named(name, "person")

    def spans(self, passage: Passage, sightings: list[Sighting], vocabulary: Vocabulary) -> Iterator[Span]:
        shape = passage.shape
        for run in self._runs(passage, sightings):
            first, last = run.span()
            lead = first
            while lead and first - lead < MAX_PARTS - 1 and shape[lead - 1] in (shapes.PLACE, shapes.NOUN):
                lead -= 1
            if last - lead > 1:
                yield from self._joins(passage.words(lead, last), lead, first)
            if shape[first] in (shapes.NAME, shapes.SUSPECT, shapes.UNKNOWN):
                token = passage.token(first)
                if len(token.word) > 1 and (kind := self._kind(token.word)) and _is_unsure(token, vocabulary):
                    yield first, first + 1, named(token.word, kind)

    def _runs(self, passage: Passage, sightings: list[Sighting]) -> Iterable[re.Match[str]]:
        """The runs that may hold a name. Imported names are never sighted, so with them all may."""
        if isinstance(self.names, ManyNames):
            return _RUN.finditer(passage.shape)
        if not sightings:
            return ()
        ends = [start + len(name) for name, start in sightings]
        lasts = set(passage.ends.searchsorted(ends).tolist())
        return (run for run in _RUN.finditer(passage.shape) if not lasts.isdisjoint(range(*run.span())))

    def _joins(self, words: list[str], offset: int, core: int) -> Iterator[Span]:
        for start in range(len(words) - 1):
            for end in range(min(len(words), start + MAX_PARTS), max(start + 1, core - offset), -1):
                if kind := self._kind(word := "".join(words[start:end])):
                    yield offset + start, offset + end, named(word, kind)


def _is_unsure(token: Token, vocabulary: Vocabulary) -> bool:
    if token.word in vocabulary.user_words:
        return False
    return not token.readings or token.readings[0][0].kind == "name"
