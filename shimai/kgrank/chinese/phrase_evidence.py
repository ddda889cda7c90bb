"""What is known of each candidate phrase, as numbers that name no word."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shimai.kgrank.chinese.candidates import (
    MOST_CHARACTERS,
    NAME_END,
    NOUN_LIKE_END,
    OPENING_QUOTE,
    Text,
    running_sums,
    tokens_in,
)
from shimai.kgrank.chinese.runs import CLASSES, LONGEST_RUN
from shimai.kgrank.keyterms import Flags, Floats, Ints, Keyterms
from shimai.kgrank.phrases import Phrases
from shimai.networks import Matrix
from shimai.text.document import Document

# Where a phrase that only the title has is taken to stand in the body, in tokens.
FAR = 500

# Each figure is named after the part of the score that it counts towards. Counts are logarithms.
_FIGURES = {
    "frequency": ",once,in body,of first,of last,of words,to commonest,tokens read,spread",
    "position": ",share,sentence,in body,of words,in lead,in opening",
    "headline": ",spells it,share of words,share of characters,has first,has last,position,and body",
    "pagerank": ",highest,lowest",
    "rarity": "of first,of last,highest,lowest",
    "wholeness": ",share,opens,closes,bound before,bound after,variety before,variety after,share of first,"
    "share of last,share of rarest,quoted,bracketed",
    "form": "tokens,characters,two characters,four characters,length of first,length of last,names,"
    "loose middle,depth",
}
# Each has a column for every class.
_ROLES = ("form only", "form first", "form last", "wholeness before", "wholeness after")
NAMES = (
    *(f"{part} {name}".strip() for part, names in _FIGURES.items() for name in names.split(",")),
    *(f"{role} {name}" for role in _ROLES for name in CLASSES),
)
_COLUMNS = {name: column for column, name in enumerate(NAMES)}

Figures = dict[str, NDArray[Any]]


def evidence_on(
    documents: Sequence[Document], keyterms: Keyterms, ranks: Floats, idf: Floats
) -> tuple[Phrases, Matrix]:
    """The runs that are worth judging, and a row of NAMES for each. `ranks` and `idf` are by keyterm."""
    text = Text(documents, keyterms)
    judged = text.worth_judging()
    phrases = text.runs.only(judged)
    uses = _Uses(text, judged)
    figures = _figures(text, phrases, uses) | _weights(text, phrases, ranks, idf)
    columns = np.zeros((len(NAMES), len(judged)), np.float32)
    for name, values in figures.items():
        columns[_COLUMNS[name]] = values

    def add(role: str, classes: Ints, rows: Ints, values: NDArray[Any]) -> None:
        places = (_COLUMNS[f"{role} {CLASSES[0]}"] + classes) * len(judged) + rows
        np.add.at(columns.reshape(-1), places, values.astype(np.float32))

    rows, is_word, classes = np.arange(len(judged)), phrases.lengths == 1, text.tokens.classes
    add("form only", classes[phrases.shown], rows, is_word)
    add("form first", classes[phrases.shown], rows, ~is_word)
    add("form last", classes[phrases.shown + phrases.lengths - 1], rows, ~is_word)
    share = 1 / phrases.counts[uses.rows]
    add("wholeness before", uses.before, uses.rows, share)
    add("wholeness after", uses.after, uses.rows, share)
    return phrases, columns.T


class _Uses:
    """Every place where one of the judged runs stands."""

    def __init__(self, text: Text, judged: Ints) -> None:
        self._text, self._count = text, len(judged)
        row_of = np.full(len(text.runs.starts) + 1, -1)
        row_of[judged] = np.arange(len(judged))
        rows = row_of[text.at_token.reshape(-1)]
        self._places = np.flatnonzero(rows >= 0)
        self.rows, self.starts = rows[self._places], self._places // LONGEST_RUN
        self._extras = self._places - self.starts * LONGEST_RUN
        self.lasts = self.starts + self._extras
        self.before, self.after = text.tokens.before[self.starts], text.tokens.after[self.lasts]

    def total(self, values: NDArray[Any]) -> Floats:
        return np.asarray(np.bincount(self.rows, values, self._count), np.float64)

    def highest(self, values: Ints) -> Ints:
        found = np.zeros(self._count, np.int64)
        np.maximum.at(found, self.rows, values)
        return found

    def company(self, *, before: bool) -> tuple[Ints, Floats]:
        """On one side: the count of a run's commonest neighbour, if that recurs; and how many it has."""
        runs, neighbours = self._text.runs, self.before if before else self.after
        places = self._places + 1 - LONGEST_RUN * before
        is_word = (neighbours < OPENING_QUOTE) & (self._extras + 1 < LONGEST_RUN)
        longer = np.where(is_word, self._text.at_token.take(places, mode="clip"), -1)
        counts, is_new = runs.counts[longer] * (longer >= 0), runs.starts[longer] == self.starts - before
        return self.highest(counts * (counts > 1)), self.total((longer < 0) | is_new)


def _figures(text: Text, phrases: Phrases, uses: _Uses) -> Figures:
    keyterms, classes = text.keyterms, text.tokens.classes
    first, length, count = phrases.shown, phrases.lengths, phrases.counts
    last, end, article = first + length - 1, first + length, keyterms.articles[first]
    opens_at, size, title_length = keyterms.starts[article], text.sizes[article], text.title_lengths[article]
    origin, sentence = phrases.starts - opens_at, keyterms.sentences[phrases.starts]

    def total(running: Ints) -> Ints:
        return np.asarray(running[end] - running[first])

    characters, in_title = total(text.bounds), sentence == 0
    is_spelt = in_title | text.is_in_title(first, end)
    commonest = np.ones(len(text.sizes), np.int64)
    np.maximum.at(commonest, keyterms.articles, text.counts * text.tokens.has_term)
    tokens, is_inside = tokens_in(phrases), np.arange(LONGEST_RUN)[:, None] < length
    counts, is_loose = text.counts[tokens], classes >= NOUN_LIKE_END
    places = (text.firsts[tokens] - opens_at + 1).astype(np.float32)

    sentences = keyterms.sentences[uses.starts]
    from_the_end = uses.highest((len(classes) - uses.starts) * (sentences > 0))
    in_body = np.maximum(len(classes) - from_the_end - opens_at + 1 - title_length, 1)
    whole = uses.total(np.minimum(uses.before, uses.after) >= NOUN_LIKE_END)
    (bound_before, before), (bound_after, after) = uses.company(before=True), uses.company(before=False)
    return {
        "frequency": np.log(count),
        "frequency once": count == 1,
        "frequency in body": np.log(count + 1 - in_title),
        "frequency of first": np.log(counts[0]),
        "frequency of last": np.log(counts[-1]),
        "frequency of words": _mean(np.log(counts.astype(np.float32)), is_inside, length),
        "frequency to commonest": np.minimum(count / commonest[article], 1),
        "frequency tokens read": np.log(size),
        "frequency spread": (uses.highest(uses.starts) - phrases.starts) / size,
        "position": np.log(origin + 1),
        "position share": origin / size,
        "position sentence": np.log(sentence + 1),
        "position in body": np.log(np.where(from_the_end, in_body, FAR)),
        "position of words": _mean(np.log(places), is_inside, length),
        "position in lead": uses.total(sentences == 1) > 0,
        "position in opening": uses.total((sentences == 1) | (sentences == 2)) > 0,
        "headline": in_title,
        "headline spells it": is_spelt,
        "headline share of words": total(text.words_echoed) / characters,
        "headline share of characters": total(text.characters_echoed) / characters,
        "headline has first": text.is_echoed[first],
        "headline has last": text.is_echoed[last],
        "headline position": np.minimum(in_title * origin / np.maximum(title_length, 1), 1),
        "headline and body": is_spelt & (from_the_end > 0),
        "wholeness": np.log(whole + 1),
        "wholeness share": whole / count,
        "wholeness opens": np.log(uses.total(uses.before >= NOUN_LIKE_END) + 1),
        "wholeness closes": np.log(uses.total(uses.after >= NOUN_LIKE_END) + 1),
        "wholeness bound before": bound_before / count,
        "wholeness bound after": bound_after / count,
        "wholeness variety before": np.log(before + 1),
        "wholeness variety after": np.log(after + 1),
        "wholeness share of first": count / counts[0],
        "wholeness share of last": count / counts[-1],
        "wholeness share of rarest": count / counts.min(axis=0),
        "wholeness quoted": uses.total(text.is_quoted(uses.starts, uses.lasts)) / count,
        "wholeness bracketed": uses.total(text.in_brackets[uses.starts]) / count,
        "form tokens": length,
        "form characters": np.minimum(characters, MOST_CHARACTERS),
        "form two characters": characters == 2,
        "form four characters": characters == 4,
        "form length of first": np.minimum(keyterms.sizes[first], 6),
        "form length of last": np.minimum(keyterms.sizes[last], 6),
        "form names": total(running_sums(classes < NAME_END)) * (length > 1),
        "form loose middle": (total(running_sums(is_loose)) - is_loose[first] - is_loose[last])
        * (length > 1),
        "form depth": text.tokens.depths[first] * (length == 1),
    }


def _weights(text: Text, phrases: Phrases, ranks: Floats, idf: Floats) -> Figures:
    """A token that is no keyterm has neither."""
    keyterms, tokens = text.keyterms, tokens_in(phrases)
    articles, best = keyterms.articles[keyterms.firsts], np.zeros(len(text.sizes))
    np.maximum.at(best, articles, ranks)
    ranked, rarities = (
        np.append(values, 0).astype(np.float32)[keyterms.ids][tokens]
        for values in (ranks / best[articles], idf)
    )
    return {
        "pagerank": np.sqrt(
            _mean(ranked, np.arange(LONGEST_RUN)[:, None] < phrases.lengths, phrases.lengths)
        ),
        "pagerank highest": np.sqrt(ranked.max(axis=0)),
        "pagerank lowest": np.sqrt(ranked.min(axis=0)),
        "rarity of first": rarities[0],
        "rarity of last": rarities[-1],
        "rarity highest": rarities.max(axis=0),
        "rarity lowest": rarities.min(axis=0),
    }


def _mean(values: NDArray[Any], is_inside: Flags, lengths: Ints) -> Floats:
    return np.asarray((values * is_inside).sum(axis=0) / lengths)
