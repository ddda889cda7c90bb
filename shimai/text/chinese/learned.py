"""Names from the stream or an imported graph. There may be millions, so they are only looked up."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from ahocorasick_rs import AhoCorasick

from shimai.text import tokens as shapes
from shimai.text.chinese.people import inside_longer_name
from shimai.text.chinese.spellings import is_chinese_name
from shimai.text.chinese.vocabulary import Vocabulary
from shimai.text.document import EntityKind
from shimai.text.memo import Memo
from shimai.text.passage import Passage
from shimai.text.tokens import Span, Token, named

# The longest name, in tokens.
MAX_PARTS = 4

# Nouns and pieces of words. A run of plain nouns and places is passed over: it is common, and seldom a name.
_RUN = re.compile("[HNUSBCTL][PHNUSnBCTL]*+")


class ManyNames(Mapping[str, EntityKind]):
    """Too many to go through, but for those of the stream."""

    learned: Mapping[str, EntityKind]


class LearnedNames:
    def __init__(self, names: Mapping[str, EntityKind]) -> None:
        self.names = names
        # Names in a mapped file are slow to look up.
        self._kind = names.get if isinstance(names, dict) else Memo(names.get).__getitem__

    @cached_property
    def _people(self) -> AhoCorasick:
        few = self.names.learned if isinstance(self.names, ManyNames) else self.names
        return AhoCorasick([name for name, kind in few.items() if kind == "person" and is_chinese_name(name)])

    def people(self, text: str, mask: str) -> Iterator[Span]:
        """By their characters, since rjieba often runs a name's last one into the next word."""
        for _, start, end in self._people.find_matches_as_indexes(text):
            if mask[start - 1 : start] != "j" and not inside_longer_name(mask, start, end):
                yield start, end, named(text[start:end], "person")

    def spans(self, passage: Passage, vocabulary: Vocabulary) -> Iterator[Span]:
        shape = passage.shape
        for run in _RUN.finditer(shape):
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

    def _joins(self, words: list[str], offset: int, core: int) -> Iterator[Span]:
        for start in range(len(words) - 1):
            for end in range(min(len(words), start + MAX_PARTS), max(start + 1, core - offset), -1):
                if kind := self._kind(word := "".join(words[start:end])):
                    yield offset + start, offset + end, named(word, kind)


def _is_unsure(token: Token, vocabulary: Vocabulary) -> bool:
    if token.word in vocabulary.user_words:
        return False
    return not token.readings or token.readings[0][0].kind == "name"
