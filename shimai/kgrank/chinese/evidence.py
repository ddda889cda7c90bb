"""What is known of each candidate phrase, as numbers that name no word."""

from math import log, log1p, sqrt
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from shimai.kgrank.chinese.runs import ANYWHERE, CLASSES, NOT_LAST, NOUN_LIKE, Tokens
from shimai.kgrank.keyterms import Floats, Ints
from shimai.kgrank.phrases import Phrases
from shimai.networks import Matrix

MOST_CHARACTERS = 16
# In a text of fewer tokens, a noun phrase need not recur to count.
SHORT_TEXT = 150
# Where a phrase that only the title has is taken to stand in the body, in tokens.
FAR = 500


class Figures(NamedTuple):
    """Each is named after the part of the score that it counts towards. Counts are logarithms."""

    frequency: float
    frequency_once: float
    frequency_in_body: float
    frequency_of_first: float
    frequency_of_last: float
    frequency_of_words: float
    frequency_to_commonest: float
    frequency_tokens_read: float
    frequency_spread: float
    position: float
    position_share: float
    position_sentence: float
    position_in_body: float
    position_of_words: float
    position_in_lead: float
    position_in_opening: float
    headline: float
    headline_spells_it: float
    headline_share_of_words: float
    headline_share_of_characters: float
    headline_has_first: float
    headline_has_last: float
    headline_position: float
    headline_and_body: float
    pagerank: float
    pagerank_highest: float
    pagerank_lowest: float
    rarity_of_first: float
    rarity_of_last: float
    rarity_highest: float
    rarity_lowest: float
    wholeness: float
    wholeness_share: float
    wholeness_opens: float
    wholeness_closes: float
    wholeness_bound_before: float
    wholeness_bound_after: float
    wholeness_variety_before: float
    wholeness_variety_after: float
    wholeness_share_of_first: float
    wholeness_share_of_last: float
    wholeness_share_of_rarest: float
    wholeness_quoted: float
    wholeness_bracketed: float
    form_tokens: float
    form_characters: float
    form_two_characters: float
    form_four_characters: float
    form_length_of_first: float
    form_length_of_last: float
    form_names: float
    form_loose_middle: float
    form_depth: float


_ROLES = ("form only", "form first", "form last", "wholeness before", "wholeness after")
NAMES = (
    *(name.replace("_", " ") for name in Figures._fields),
    *(f"{role} {name}" for role in _ROLES for name in CLASSES),
)


class _Classes(NamedTuple):
    """An argument to the kernels, because numba's cache would keep the old values of another file's."""

    size: int = len(CLASSES)
    names_end: int = CLASSES.index("noun")
    nouns_end: int = CLASSES.index("adjective")
    noun_like_end: int = len(NOUN_LIKE)
    last_end: int = len(ANYWHERE)
    first_end: int = len(ANYWHERE) + len(NOT_LAST)
    opening_quote: int = CLASSES.index("opening quote")
    closing_quote: int = CLASSES.index("closing quote")
    title_mark: int = CLASSES.index("title mark")
    bracket: int = CLASSES.index("bracket")


_CLASSES = _Classes()

# Columns of what is gathered over a phrase's uses. The last three have one for each side: before, after.
_LAST, _IN_BODY, _IN_LEAD, _IN_OPENING, _WHOLE, _QUOTED, _BRACKETED, _FREE, _, _BOUND, _, _VARIETY, _ = range(
    13
)
# Columns of what is known of each token.
_COUNT, _FIRST, _ECHOED, _CHARACTERS_ECHOED, _IN_BRACKETS = range(5)


def evidence_on(tokens: Tokens, runs: Phrases, ranks: Floats) -> tuple[Ints, Matrix]:
    """The runs that are worth judging, and a row of NAMES for each. `ranks` are by token."""
    judged, rows = _evidence_on(tokens, runs, ranks, _CLASSES, len(Figures._fields), len(NAMES))
    return judged, rows


@njit(cache=True)
def _evidence_on(
    tokens: Tokens, runs: Phrases, ranks: Floats, classes: _Classes, figures: int, width: int
) -> tuple[Ints, Matrix]:
    """One call, since handing over the tuples costs more than most of the steps."""
    words = _word_facts(tokens, classes)
    uses = _uses(tokens, runs, words, classes)
    judged = _judged(tokens, runs, words, uses, classes)
    rows = np.zeros((len(judged), width), np.float32)
    _write_figures(tokens, runs, words, uses, ranks, judged, classes, rows)
    _write_classes(tokens, runs, judged, classes, rows[:, figures:])
    return judged, rows


@njit(cache=True)
def _word_facts(tokens: Tokens, classes: _Classes) -> Ints:
    size, bounds = len(tokens.pieces), tokens.bounds
    by_piece, words = np.zeros((2 * size, 2), np.int64), np.zeros((size, 5), np.int64)
    for token in range(size - 1, -1, -1):
        by_piece[tokens.pieces[token], 0] += 1
        by_piece[tokens.pieces[token], 1] = token
    title_end, bracketed = bounds[_title_length(tokens)], 0
    for token in range(size):
        count, first = by_piece[tokens.pieces[token], 0], by_piece[tokens.pieces[token], 1]
        start, end, found = bounds[token], bounds[token + 1], 0
        for at in range(start, end):
            found += _is_in_title(tokens.characters, at, at + 1, title_end)
        is_spelt = found == end - start and _is_in_title(tokens.characters, start, end, title_end)
        if token and tokens.sentences[token] != tokens.sentences[token - 1]:
            bracketed = 0
        bracketed ^= tokens.classes[token] == classes.bracket
        words[token, _COUNT], words[token, _FIRST], words[token, _IN_BRACKETS] = count, first, bracketed
        words[token, _ECHOED], words[token, _CHARACTERS_ECHOED] = (
            is_spelt or tokens.sentences[first] == 0,
            found,
        )
    return words


@njit(cache=True)
def _title_length(tokens: Tokens) -> int:
    length = 0
    while length < min(len(tokens.sentences), 100) and tokens.sentences[length] == 0:
        length += 1
    return length


@njit(cache=True)
def _is_in_title(characters: NDArray[np.uint32], start: int, end: int, title_end: int) -> bool:
    for origin in range(title_end - (end - start) + 1):
        at = 0
        while start + at < end and characters[origin + at] == characters[start + at]:
            at += 1
        if start + at == end:
            return True
    return False


@njit(cache=True)
def _uses(tokens: Tokens, runs: Phrases, words: Ints, classes: _Classes) -> Ints:
    uses = np.zeros((len(runs.starts), _VARIETY + 2), np.int64)
    longest = runs.at_token.shape[1]
    for start in range(len(runs.at_token)):
        sentence, before = tokens.sentences[start], tokens.before[start]
        for extra in range(longest):
            run = runs.at_token[start, extra]
            if run < 0:
                break
            after = tokens.after[start + extra]
            uses[run, _LAST] = start
            if sentence and not uses[run, _IN_BODY]:
                uses[run, _IN_BODY] = start + 1
            uses[run, _IN_LEAD] |= sentence == 1
            uses[run, _IN_OPENING] |= 1 <= sentence <= 2
            uses[run, _WHOLE] += min(before, after) >= classes.noun_like_end
            is_quoted = before == classes.opening_quote and after == classes.closing_quote
            uses[run, _QUOTED] += is_quoted or before == after == classes.title_mark
            uses[run, _BRACKETED] += words[start, _IN_BRACKETS]
            for side in range(2):
                neighbour, origin = (after, start) if side else (before, start - 1)
                is_word = neighbour < classes.opening_quote and extra + 1 < longest
                longer = runs.at_token[origin, extra + 1] if is_word else -1
                uses[run, _FREE + side] += neighbour >= classes.noun_like_end
                uses[run, _VARIETY + side] += longer < 0 or runs.starts[longer] == origin
                if longer >= 0 and runs.counts[longer] > max(uses[run, _BOUND + side], 1):
                    uses[run, _BOUND + side] = runs.counts[longer]
    return uses


@njit(cache=True)
def _judged(tokens: Tokens, runs: Phrases, words: Ints, uses: Ints, classes: _Classes) -> Ints:
    """Well formed, and with something to show: most runs stand once, deep in the text and inside others."""
    judged, found = np.zeros(len(runs.starts), np.int64), 0
    for run in range(len(runs.starts)):
        start, length = runs.shown[run], runs.lengths[run]
        first, last = tokens.classes[start], tokens.classes[start + length - 1]
        size = tokens.bounds[start + length] - tokens.bounds[start]
        if first >= classes.first_end or last >= classes.last_end or size < 2:
            continue
        terms = quotes = echoed = nouns = 0
        for token in range(start, start + length):
            terms += tokens.has_term[token]
            echoed += words[token, _ECHOED] * (tokens.bounds[token + 1] - tokens.bounds[token])
            nouns += tokens.classes[token] < classes.noun_like_end
            quotes += tokens.classes[token] == classes.opening_quote
            quotes -= (tokens.classes[token] == classes.closing_quote) * (1 if quotes else length)
        is_whole, is_quoted = uses[run, _WHOLE] > 0, uses[run, _QUOTED] > 0
        is_noun_phrase = nouns == length and last < classes.nouns_end and (length == 1 or is_whole)
        if runs.counts[run] > 1 or tokens.sentences[runs.starts[run]] == 0 or is_quoted:
            shows = True
        elif uses[run, _IN_OPENING] or 2 * echoed > size:
            shows = last < classes.noun_like_end and (length < 3 or is_whole)
        else:
            shows = is_noun_phrase and (len(words) < SHORT_TEXT or (length == 1 and last < classes.names_end))
        if shows and (terms > 0 or is_quoted) and not quotes and (length == 1 or size <= MOST_CHARACTERS):
            judged[found] = run
            found += 1
    return judged[:found]


@njit(cache=True)
def _write_figures(
    tokens: Tokens,
    runs: Phrases,
    words: Ints,
    uses: Ints,
    ranks: Floats,
    judged: Ints,
    classes: _Classes,
    rows: Matrix,
) -> None:
    size, title_length, bounds = len(words), _title_length(tokens), tokens.bounds
    commonest = 1
    for token in range(size):
        commonest = max(commonest, words[token, _COUNT] * tokens.has_term[token])
    for row in range(len(judged)):
        run = judged[row]
        origin, length, count, use = runs.starts[run], runs.lengths[run], runs.counts[run], uses[run]
        first = runs.shown[run]
        last = first + length - 1
        characters, in_title = bounds[last + 1] - bounds[first], int(tokens.sentences[origin] == 0)
        counts = places = rank = echoed = characters_echoed = names = loose = top_rank = top_idf = 0.0
        low_rank, low_idf, fewest = 1.0, tokens.idf[first], size
        for token in range(first, last + 1):
            counts += log(words[token, _COUNT])
            places += log(words[token, _FIRST] + 1)
            echoed += words[token, _ECHOED] * (bounds[token + 1] - bounds[token])
            characters_echoed += words[token, _CHARACTERS_ECHOED]
            names += tokens.classes[token] < classes.names_end
            loose += first < token < last and tokens.classes[token] >= classes.noun_like_end
            rank += ranks[token]
            top_rank, low_rank = max(top_rank, ranks[token]), min(low_rank, ranks[token])
            top_idf, low_idf = max(top_idf, tokens.idf[token]), min(low_idf, tokens.idf[token])
            fewest = min(fewest, words[token, _COUNT])
        is_spelt = in_title > 0 or (
            characters_echoed == characters
            and _is_in_title(tokens.characters, bounds[first], bounds[last + 1], bounds[title_length])
        )
        in_body = max(use[_IN_BODY] - title_length, 1) if use[_IN_BODY] else FAR
        figures = Figures(
            frequency=log(count),
            frequency_once=1.0 * (count == 1),
            frequency_in_body=log(count + 1 - in_title),
            frequency_of_first=log(words[first, _COUNT]),
            frequency_of_last=log(words[last, _COUNT]),
            frequency_of_words=counts / length,
            frequency_to_commonest=min(count / commonest, 1.0),
            frequency_tokens_read=log(size),
            frequency_spread=(use[_LAST] - origin) / size,
            position=log(origin + 1),
            position_share=origin / size,
            position_sentence=log1p(tokens.sentences[origin]),
            position_in_body=log(in_body),
            position_of_words=places / length,
            position_in_lead=1.0 * use[_IN_LEAD],
            position_in_opening=1.0 * use[_IN_OPENING],
            headline=1.0 * in_title,
            headline_spells_it=1.0 * is_spelt,
            headline_share_of_words=echoed / characters,
            headline_share_of_characters=characters_echoed / characters,
            headline_has_first=1.0 * words[first, _ECHOED],
            headline_has_last=1.0 * words[last, _ECHOED],
            headline_position=min(in_title * origin / max(title_length, 1), 1.0),
            headline_and_body=1.0 * is_spelt * (use[_IN_BODY] > 0),
            pagerank=sqrt(rank / length),
            pagerank_highest=sqrt(top_rank),
            pagerank_lowest=sqrt(low_rank),
            rarity_of_first=tokens.idf[first],
            rarity_of_last=tokens.idf[last],
            rarity_highest=top_idf,
            rarity_lowest=low_idf,
            wholeness=log(use[_WHOLE] + 1),
            wholeness_share=use[_WHOLE] / count,
            wholeness_opens=log(use[_FREE] + 1),
            wholeness_closes=log(use[_FREE + 1] + 1),
            wholeness_bound_before=use[_BOUND] / count,
            wholeness_bound_after=use[_BOUND + 1] / count,
            wholeness_variety_before=log(use[_VARIETY] + 1),
            wholeness_variety_after=log(use[_VARIETY + 1] + 1),
            wholeness_share_of_first=count / words[first, _COUNT],
            wholeness_share_of_last=count / words[last, _COUNT],
            wholeness_share_of_rarest=count / fewest,
            wholeness_quoted=use[_QUOTED] / count,
            wholeness_bracketed=use[_BRACKETED] / count,
            form_tokens=1.0 * length,
            form_characters=1.0 * min(characters, MOST_CHARACTERS),
            form_two_characters=1.0 * (characters == 2),
            form_four_characters=1.0 * (characters == 4),
            form_length_of_first=1.0 * min(bounds[first + 1] - bounds[first], 6),
            form_length_of_last=1.0 * min(bounds[last + 1] - bounds[last], 6),
            form_names=names * (length > 1),
            form_loose_middle=loose,
            form_depth=1.0 * tokens.depths[first] * (length == 1),
        )
        for column, value in enumerate(figures):
            rows[row, column] = value


@njit(cache=True)
def _write_classes(tokens: Tokens, runs: Phrases, judged: Ints, classes: _Classes, rows: Matrix) -> None:
    """A block of columns for each of _ROLES. Its neighbours' classes are shares of its uses."""
    row_of = np.zeros(len(runs.starts), np.int64)
    for row, run in enumerate(judged):
        row_of[run] = row + 1
        first, last = tokens.classes[runs.shown[run]], tokens.classes[runs.shown[run] + runs.lengths[run] - 1]
        if runs.lengths[run] == 1:
            rows[row, first] = 1
        else:
            rows[row, classes.size + first] = rows[row, 2 * classes.size + last] = 1
    for start in range(len(runs.at_token)):
        for extra in range(runs.at_token.shape[1]):
            run = runs.at_token[start, extra]
            if run >= 0 and row_of[run]:
                row, share = row_of[run] - 1, 1 / runs.counts[run]
                rows[row, 3 * classes.size + tokens.before[start]] += share
                rows[row, 4 * classes.size + tokens.after[start + extra]] += share
