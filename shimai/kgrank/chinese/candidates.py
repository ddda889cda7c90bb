"""Which runs of tokens are worth judging as phrases."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shimai.kgrank.chinese.runs import ANYWHERE, CLASSES, LONGEST_RUN, NOT_LAST, NOUN_LIKE, runs_of, tokens_of
from shimai.kgrank.keyterms import Flags, Ints, Keyterms, first_places
from shimai.kgrank.phrases import Phrases
from shimai.text.document import Document

MOST_CHARACTERS = 16
# In a text of fewer tokens, a noun phrase need not recur to count.
SHORT_TEXT = 150
LONGEST_TITLE = 100

# A class below one of these is of that sort.
NAME_END, NOUN_END, NOUN_LIKE_END = CLASSES.index("noun"), CLASSES.index("adjective"), len(NOUN_LIKE)
_MAY_END, _MAY_BEGIN = len(ANYWHERE), len(ANYWHERE) + len(NOT_LAST)
OPENING_QUOTE, _CLOSING_QUOTE, _TITLE_MARK, _BRACKET = map(
    CLASSES.index, ("opening quote", "closing quote", "title mark", "bracket")
)


class Text:
    """Articles end to end, and what is known of each token."""

    def __init__(self, documents: Sequence[Document], keyterms: Keyterms) -> None:
        self.keyterms, self.tokens = keyterms, tokens_of(documents, keyterms)
        self.runs, self.at_token = runs_of(self.tokens, keyterms)
        articles, starts, pieces = keyterms.articles, keyterms.starts, self.tokens.pieces
        self.sizes = np.diff(starts)
        self.counts, self.firsts = np.bincount(pieces)[pieces], first_places(pieces)
        in_titles = np.bincount(articles[keyterms.sentences == 0], minlength=len(documents))
        self.title_lengths = np.minimum(in_titles, LONGEST_TITLE)

        self.bounds = running_sums(keyterms.sizes)
        self._letters = "".join([document.joined for document in documents])
        title_ends = self.bounds[starts[:-1] + self.title_lengths].tolist()
        article_bounds = list(pairwise(self.bounds[starts].tolist()))
        self._titles = [self._letters[a:b] for (a, _), b in zip(article_bounds, title_ends, strict=True)]
        characters = np.frombuffer(self._letters.encode("utf-32-le"), np.uint32).astype(np.intp)
        in_title, is_echoed = (
            np.zeros(characters.max(initial=0) + 1, np.bool_),
            np.empty(len(characters), bool),
        )
        for (start, end), title_end in zip(article_bounds, title_ends, strict=True):
            in_title[characters[start:title_end]] = True
            in_title.take(characters[start:end], out=is_echoed[start:end], mode="clip")
            in_title[characters[start:title_end]] = False
        self.characters_echoed = running_sums(is_echoed)[self.bounds]

        is_first = self.tokens.spellings == np.arange(len(pieces))
        is_spelt, tokens = keyterms.sentences[self.firsts] == 0, np.flatnonzero(is_first)
        spelt = np.zeros(len(pieces), np.bool_)
        spelt[tokens] = self.is_in_title(tokens, tokens + 1)
        self.is_echoed: Flags = is_spelt | spelt[self.tokens.spellings]
        self.words_echoed = running_sums(self.is_echoed * keyterms.sizes)

    def is_in_title(self, starts: Ints, ends: Ints) -> Flags:
        """Whether the title spells each of these stretches of tokens."""
        first, last = self.bounds[starts], self.bounds[ends]
        found = self.characters_echoed[ends] - self.characters_echoed[starts] == last - first
        asked = np.flatnonzero(found & (last - first > 1))
        letters, titles, articles = self._letters, self._titles, self.keyterms.articles[starts[asked]]
        stretches = zip(first[asked].tolist(), last[asked].tolist(), articles.tolist(), strict=True)
        found[asked] = [letters[start:end] in titles[article] for start, end, article in stretches]
        return np.asarray(found)

    @cached_property
    def in_brackets(self) -> Ints:
        passed = running_sums(self.tokens.classes == _BRACKET)
        sentence_start = np.maximum.accumulate(np.arange(len(passed) - 1) * ~self.tokens.joins[:-1])
        return np.asarray((passed[1:] - passed[sentence_start]) & 1)

    def is_quoted(self, firsts: Ints, lasts: Ints) -> Flags:
        before, after = self.tokens.before[firsts], self.tokens.after[lasts]
        in_quotes = (before == OPENING_QUOTE) & (after == _CLOSING_QUOTE)
        return np.asarray(in_quotes | (before == _TITLE_MARK) & (after == _TITLE_MARK))

    def worth_judging(self) -> Ints:
        """Well formed, and with something to show: most runs stand once, deep down and inside others."""
        tokens, runs = self.tokens, self.runs
        classes, shown = tokens.classes, runs.shown
        may_begin, may_end = classes < _MAY_BEGIN, classes < _MAY_END
        chosen = np.flatnonzero(may_begin[shown] & may_end[shown + runs.lengths - 1])
        start, length = shown[chosen], runs.lengths[chosen]
        end = start + length

        def total(running: Ints) -> Ints:
            return np.asarray(running[end] - running[start])

        size, last, sentence = total(self.bounds), classes[end - 1], self.keyterms.sentences[start]
        # One that recurs has shown enough, so the rest need only hold for a run that stands once.
        is_whole = np.minimum(tokens.before[start], tokens.after[end - 1]) >= NOUN_LIKE_END
        is_word, is_quoted = length == 1, self._are_ever_quoted()[chosen]
        is_noun_phrase = (total(running_sums(classes < NOUN_LIKE_END)) == length) & (last < NOUN_END)
        is_short = (self.sizes < SHORT_TEXT).repeat(self.sizes)[start]
        shows = np.where(
            (sentence <= 2) | (2 * total(self.words_echoed) > size),
            (last < NOUN_LIKE_END) & ((length < 3) | is_whole),
            is_noun_phrase & (is_word | is_whole) & (is_short | is_word & (last < NAME_END)),
        )
        shows |= (runs.counts[chosen] > 1) | (sentence == 0) | is_quoted
        says_something = (total(running_sums(tokens.has_term)) > 0) | is_quoted
        chosen = chosen.compress(shows & says_something & (size >= 2) & (is_word | (size <= MOST_CHARACTERS)))

        depth = running_sums((classes == OPENING_QUOTE).astype(np.int64) - (classes == _CLOSING_QUOTE))
        depths = depth[1:][tokens_in(runs.only(chosen))] - depth[shown[chosen]]
        return chosen.compress((depths[-1] == 0) & (depths.min(axis=0) == 0))

    def _are_ever_quoted(self) -> Flags:
        opened = np.flatnonzero((self.tokens.before == OPENING_QUOTE) | (self.tokens.before == _TITLE_MARK))
        at, extras = np.nonzero(self.at_token[opened] >= 0)
        starts, found = opened[at], np.zeros(len(self.runs.starts), np.bool_)
        found[self.at_token[starts, extras][self.is_quoted(starts, starts + extras)]] = True
        return found


def tokens_in(phrases: Phrases) -> Ints:
    """(LONGEST_RUN, phrases). A shorter one repeats its last."""
    return np.asarray(phrases.shown + np.minimum(np.arange(LONGEST_RUN)[:, None], phrases.lengths - 1))


def running_sums(values: NDArray[Any]) -> Ints:
    """The sum of those before each, and of all at the end."""
    sums = np.zeros(len(values) + 1, np.int64)
    values.cumsum(out=sums[1:])
    return sums
