"""From rjieba's words to a passage in which each name is one token."""

import math
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from ahocorasick_rs import AhoCorasick
from msgspec.structs import replace

from shimai.text import tokens as shapes
from shimai.text.chinese import countries, joins, patterns, people
from shimai.text.chinese.learned import LearnedNames, Sighting
from shimai.text.chinese.masks import mask_of
from shimai.text.chinese.spellings import is_body, is_role
from shimai.text.chinese.vocabulary import Vocabulary
from shimai.text.entry import Sense
from shimai.text.memo import Memo
from shimai.text.passage import Passage, TokenTable
from shimai.text.search_terms import SearchSegmenter
from shimai.text.tokens import Span, Token
from shimai.text.word_lists import word_set

_UNNAMED = re.compile(f"[{shapes.OTHER}{shapes.UNKNOWN}]")


class ChineseTagger:
    def __init__(self, search: SearchSegmenter, table: TokenTable) -> None:
        self._search = search
        self._table = table
        self.vocabulary = Vocabulary(search.segmenter)
        # A word keeps its rows for as long as the table lives.
        self._rows = Memo(self._add_rows, capacity=math.inf).__getitem__
        self._token = Memo(self.vocabulary.token).__getitem__
        self._split_names = [*self.vocabulary.gazetteer.split_names, *sorted(word_set("chinese", "outlets"))]
        self._matcher = AhoCorasick(self._split_names, store_patterns=False)
        self._pair_matcher = AhoCorasick(self.vocabulary.gazetteer.split_pairs, store_patterns=False)

    def tag(
        self, texts: Sequence[str], learned: LearnedNames | None, searchable: bool
    ) -> list[tuple[Passage, str]]:
        """Each text's passage, and its search notes from the same cut. A text's first line is its title."""
        cuts = map(self._search.segmenter.jieba.cut, texts)
        passages = [Passage(self._table, array("q", b"".join(map(self._rows, words)))) for words in cuts]
        notes = [passage.joined(self._table.search_notes) if searchable else "" for passage in passages]
        masks = [passage.joined(self._table.masks) for passage in passages]
        known = list(map(self._known_names, texts, masks))
        sightings = [learned.sightings(text) if learned else [] for text in texts]
        for spans, seen, mask in zip(known, sightings, masks, strict=True):
            spans += learned.people(seen, mask) if learned else ()
        passages = list(map(self._with_spelt_names, texts, masks, known, passages))
        passages = list(map(partial(self._with_joined_names, learned), texts, sightings, passages))
        return list(zip(passages, notes, strict=True))

    def _with_joined_names(
        self, learned: LearnedNames | None, text: str, sightings: list[Sighting], passage: Passage
    ) -> Passage:
        found = chain(
            joins.outlets(passage),
            joins.organisations(passage, self.vocabulary.gazetteer),
            learned.spans(passage, sightings, self.vocabulary) if learned else (),
            joins.localities(passage),
            joins.foreign_districts(passage),
            joins.double_names(passage),
            joins.measures(passage, text),
            joins.repeated_unknowns(passage),
            _countries_in_headline(passage),
        )
        return passage.replaced(_without_overlaps(found, len(passage.rows)))

    def _add_rows(self, word: str) -> bytes:
        """A word that is two tokens keeps its search terms in the first."""
        rows = array("q")
        note = self._search.note(word)
        for token in self.vocabulary.pieces(word):
            rows.append(self._table.add(token, mask_of(token, self.vocabulary), note))
            note = ""
        return rows.tobytes()

    def _with_spelt_names(self, text: str, mask: str, known: list[Span], passage: Passage) -> Passage:
        """These names are found in characters, and may begin or end inside a word that rjieba made up."""
        ends = passage.ends.data
        is_guess = self.vocabulary.is_guess

        def can_cut(position: int) -> bool:
            index = bisect_right(ends, position)
            return not position or ends[index - 1] == position or is_guess(passage.token(index).word)

        found = chain(
            self._user_words(text),
            patterns.titles(text),
            people.dotted_names(text, mask, self.vocabulary.gazetteer),
            patterns.models(text, mask),
            known,
            ((*match.span(), self._token(match[0])) for match in countries.LOOSE_LIST.finditer(mask)),
            patterns.ordinals(text),
            patterns.figures(text),
            patterns.latin_names(text),
            patterns.coinages(text, mask),
            people.transliterated_names(text, mask),
            people.chinese_names(text, mask),
            people.unlikely_names(mask),
            self._split_pairs(mask, ends),
        )
        fitting = (span for span in found if can_cut(span[0]) and can_cut(span[1]))
        spans = _without_overlaps(chain(fitting, self._state_bodies(text, can_cut)), len(text))
        return self._spliced(text, passage, ends, spans) if spans else passage

    def _spliced(self, text: str, passage: Passage, ends: memoryview, spans: list[Span]) -> Passage:
        rows, row_of, done = array("q"), self._table.row_of, 0
        for start, end, token in [*spans, (len(text), 0, None)]:
            first, last = bisect_right(ends, done), bisect_right(ends, start)
            if first < last:
                if done and ends[first - 1] != done:
                    rows.append(row_of(self._token(text[done : ends[first]])))
                    first += 1
                rows += passage.rows[first:last]
                done = ends[last - 1]
            if done < start:
                rows.append(row_of(self._token(text[done:start])))
            if token:
                plain = done == start and _knows_better(passage.token(last), token)
                rows.append(passage.rows[last] if plain else row_of(token))
            done = end
        return Passage(self._table, rows)

    def _user_words(self, text: str) -> Iterator[Span]:
        for start, end, entry in self._search.segmenter.mixed_words(text):
            yield start, end, replace(self._token(entry.word), word=text[start:end])

    def _known_names(self, text: str, mask: str) -> list[Span]:
        matches = self._matcher.find_matches_as_indexes(text, overlapping=True)
        return [
            (start, end, self._token(self._split_names[index]))
            for index, start, end in sorted(matches, key=lambda match: match[1] - match[2])
            if not people.inside_longer_name(mask, start, end)
        ]

    def _state_bodies(self, text: str, can_cut: Callable[[int], bool]) -> Iterator[Span]:
        for match in countries.BEFORE_STATE_BODY.finditer(text):
            start, end = match.span()
            if (
                (is_body(match[0]) or is_role(match[0]))
                and self.vocabulary.is_word(match[0])
                and can_cut(start - 1)
                and can_cut(end)
            ):
                yield (
                    start - 1,
                    start,
                    replace(self._token(text[start - 1 : start + 1]), word=text[start - 1]),
                )
                yield start, end, self._token(match[0])

    def _split_pairs(self, mask: str, ends: memoryview) -> Iterator[Span]:
        """热 + 搜: two tokens of one character each that spell an everyday word."""
        for _, start, end in self._pair_matcher.find_matches_as_indexes(mask, overlapping=True):
            first = bisect_right(ends, start)
            if (ends[first - 1] if first else 0) == start and ends[first : first + 2].tolist() == [
                end - 1,
                end,
            ]:
                yield start, end, self._token(mask[start:end])


def _countries_in_headline(passage: Passage) -> Iterator[Span]:
    for match in _UNNAMED.finditer(passage.shape, 0, passage.shape.find(shapes.LINE_BREAK)):
        index = match.start()
        token = passage.token(index)
        if reading := countries.country_in_headline(
            token.word, opens=not index or passage.token(index - 1).tag == "x"
        ):
            yield index, index + 1, replace(token, readings=(reading,))


def _knows_better(plain: Token, guessed: Token) -> bool:
    """Whether a guess covers just one token, which is a place already or has a surer kind than "name"."""
    if plain.word != guessed.word or not plain.readings or not guessed.term:
        return False
    vague = not guessed.readings or guessed.readings[0] == (Sense(guessed.word, "name"),)
    return vague or plain.shape == shapes.PLACE


def _without_overlaps(spans: Iterable[Span], length: int) -> list[Span]:
    """In text order. Of two that overlap, the one found first stays."""
    taken = bytearray(length)
    kept = {}
    for span in spans:
        start, end, _ = span
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept[start] = span
    return [kept[start] for start in sorted(kept)]
