"""An article's tokens by class, and every run of them that could be a phrase."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from shimai.kgrank.keyterms import Floats, Ints, Keyterms, first_uses
from shimai.kgrank.phrases import Phrases, count_phrases
from shimai.text.chinese.spellings import is_body, is_role
from shimai.text.document import Document
from shimai.text.token_facts import TokenFacts

# A quoted name and its head are six tokens: “无事不扰”清单.
LONGEST_RUN = 6

# By where a class may stand in a phrase.
NOUN_LIKE = (
    *("person", "place", "organisation", "name", "code", "noun", "verbal noun", "abbreviation", "latin"),
    *("post", "body", "set phrase", "adjective", "noun character", "other character"),
)
ANYWHERE = (
    *NOUN_LIKE,
    *("verb", "verb character", "stop noun", "stop verb", "unknown", "ordinal", "number", "time", "position"),
)
NOT_LAST = ("adverb", "preposition", "pronoun", "opening quote")
INSIDE = ("closing quote", "conjunction", "hyphen")
NOWHERE = ("particle", "title mark", "colon", "list comma", "bracket", "break")
CLASSES = (*ANYWHERE, *NOT_LAST, *INSIDE, *NOWHERE)

_NUMBERS = {name: number for number, name in enumerate(CLASSES)}
_OF_KIND = _NUMBERS | {"date": _NUMBERS["code"], "figure": _NUMBERS["ordinal"]}
_OF_MARK = {
    mark: name
    for name, marks in {
        "opening quote": "“「",
        "closing quote": "”」",
        "hyphen": "-—·",
        "title mark": "《》",
        "colon": ":",
        "list comma": "、",
        "bracket": "()",
    }.items()
    for mark in marks
}
_OF_TAG = {
    tag: name
    for name, tags in {
        "noun": "n s",
        "verbal noun": "vn an",
        "abbreviation": "j",
        "latin": "eng",
        "set phrase": "l i",
        "adjective": "a b z",
        "verb": "v",
        "number": "m q",
        "time": "t",
        "position": "f",
        "adverb": "d",
        "preposition": "p",
        "pronoun": "r",
        "conjunction": "c",
        "particle": "u y e",
    }.items()
    for tag in tags.split()
}
_ALONE = dict.fromkeys(("noun", "verbal noun", "abbreviation"), "noun character")
_ALONE |= {"verb": "verb character", "adjective": "other character", "unknown": "other character"}
_STOPPED = dict.fromkeys(("noun", "verbal noun", "abbreviation", "set phrase"), "stop noun") | {
    "verb": "stop verb"
}
_OFFICES = "部局厅委署院"


class Tokens(NamedTuple):
    """All by token, but for `characters`."""

    classes: Ints
    before: Ints  # the class of the token before it in its sentence
    after: Ints
    pieces: Ints  # the same for tokens that are counted as one
    is_other_spelling: NDArray[np.bool_]  # than the one that its piece is shown in
    sentences: Ints
    has_term: NDArray[np.bool_]
    idf: Floats  # 0 unless it is a keyterm
    depths: NDArray[np.uint8]  # how many places lie around the one that it names
    bounds: Ints  # where it starts in `characters`, and where the last one ends
    characters: NDArray[np.uint32]


def tokens_of(document: Document, keyterms: Keyterms, idf: Floats) -> Tokens:
    """`idf` is by keyterm."""
    size = len(document.words)
    words, classes, has_term = _FACTS.of(document).T
    kinds, depths = bytearray(size), bytearray(size)
    for mention in reversed(document.mentions):  # a token's own mention comes first
        kinds[mention.token], depths[mention.token] = _OF_KIND[mention.kind] + 1, len(mention.within)
    table = np.zeros((5, size), np.int64)
    named = np.frombuffer(kinds, np.uint8)
    _fill(
        keyterms.ids,
        keyterms.sizes,
        keyterms.sentences,
        first_uses(words),
        classes,
        named,
        _NUMBERS["break"],
        table,
    )
    classes, before, after, pieces, is_other_spelling = table
    bounds = np.zeros(size + 1, np.int64)
    keyterms.sizes.cumsum(out=bounds[1:])
    characters = np.frombuffer("".join(document.words).encode("utf-32-le"), np.uint32)
    idf = np.append(idf, 0)[keyterms.ids]
    depth = np.frombuffer(depths, np.uint8)
    return Tokens(
        classes,
        before,
        after,
        pieces,
        is_other_spelling > 0,
        keyterms.sentences,
        has_term > 0,
        idf,
        depth,
        bounds,
        characters,
    )


@njit(cache=True)
def _fill(
    ids: Ints,
    sizes: Ints,
    sentences: Ints,
    by_word: Ints,
    classes: Ints,
    named: NDArray[np.uint8],
    edge: int,
    table: Ints,
) -> None:
    """The first five fields of Tokens."""
    size = len(ids)
    # The headline's spelling is shown, unless that is one character (粤 for 广东); else the commonest.
    liking, best = np.zeros(size, np.int64), np.zeros(2 * size, np.int64)
    for token in range(size):
        table[0, token] = named[token] - 1 if named[token] else classes[token]
        table[1, token] = table[2, token] = edge
        if token and sentences[token] == sentences[token - 1]:
            table[1, token], table[2, token - 1] = table[0, token - 1], table[0, token]
        table[3, token] = ids[token] if ids[token] >= 0 else size + by_word[token]
        liking[by_word[token]] += (sizes[token] > 1) * (1 if sentences[token] else size)
        best[table[3, token]] = max(best[table[3, token]], liking[by_word[token]])
    for token in range(size):
        table[4, token] = liking[by_word[token]] < best[table[3, token]]


def runs_of(tokens: Tokens) -> Phrases:
    may_stand = tokens.classes < len(CLASSES) - len(NOWHERE)
    joins = np.zeros(len(may_stand) + 1, np.bool_)
    joins[1:-1] = may_stand[:-1] & may_stand[1:] & (tokens.sentences[:-1] == tokens.sentences[1:])
    return count_phrases(np.where(may_stand, tokens.pieces, -1), joins, tokens.is_other_spelling, LONGEST_RUN)


def _class_of(word: str, term: str, tag: str) -> str:
    if not (term or any(map(str.isalnum, word))):
        return _OF_MARK.get(word, "break")
    name = _OF_TAG.get(tag) or _OF_TAG.get(tag[0], "unknown")
    if len(word) == 1:
        return _ALONE.get(name, name)
    if not term:
        return _STOPPED.get(name, name)
    return "post" if is_role(word) else "body" if is_body(word) or word[-1] in _OFFICES else name


_FACTS = TokenFacts(
    lambda token: (
        hash(token.word),
        _NUMBERS[_class_of(token.word, token.term, token.tag)],
        bool(token.term),
    ),
    3,
    np.int64,
)
