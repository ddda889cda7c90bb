"""An article's tokens by class, and every run of them that could be a phrase."""

from collections.abc import Callable
from struct import pack
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shimai.kgrank.keyterms import Floats, Ints, Keyterms
from shimai.kgrank.phrases import Phrases, count_phrases
from shimai.text.chinese.spellings import is_body, is_role
from shimai.text.document import Document
from shimai.text.memo import Memo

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
    pieces: Ints  # the same for tokens that are counted as one
    is_other_spelling: NDArray[np.bool_]  # than the one that its piece is shown in
    sentences: Ints
    has_term: NDArray[np.bool_]
    idf: Floats
    depths: Ints  # how many places lie around the one that it names
    bounds: Ints  # where it starts in `characters`, and where the last one ends
    characters: NDArray[np.uint32]


class RunFinder:
    def __init__(self, idf: Callable[[str], float]) -> None:
        def facts_of(token: tuple[str, str, str]) -> bytes:
            word, term, tag = token
            return pack("4d", _NUMBERS[_class_of(word, term, tag)], len(word), bool(term), idf(term or word))

        self._facts = Memo(facts_of).__getitem__

    def tokens(self, document: Document, keyterms: Keyterms) -> Tokens:
        words = document.words
        packed = b"".join(map(self._facts, zip(words, document.terms, document.tags, strict=True)))
        facts = np.frombuffer(packed).reshape(-1, 4).T
        classes, depths, bounds = (
            facts[0].astype(np.int64),
            bytearray(len(words)),
            np.zeros(len(words) + 1, np.int64),
        )
        kinds = bytearray(len(words))
        for mention in reversed(document.mentions):  # a token's own mention comes first
            kinds[mention.token], depths[mention.token] = _OF_KIND[mention.kind] + 1, len(mention.within)
        named = np.frombuffer(kinds, np.uint8)
        classes = np.where(named > 0, named - 1, classes)
        seen: dict[str, int] = {}
        by_word = np.fromiter(
            map(seen.setdefault, words, range(len(words), 2 * len(words))), np.int64, len(words)
        )
        bounds[1:] = facts[1].cumsum()
        pieces = np.where(keyterms.ids >= 0, keyterms.ids, by_word)
        # The headline's, unless that is one character (粤 for 广东); else the commonest.
        liking = np.bincount(by_word, np.where(keyterms.sentences, 1, len(words)))[by_word] * (facts[1] > 1)
        best = np.zeros(2 * len(words))
        np.maximum.at(best, pieces, liking)
        return Tokens(
            classes,
            pieces,
            liking < best[pieces],
            keyterms.sentences,
            facts[2] > 0,
            facts[3].copy(),
            np.frombuffer(depths, np.uint8).astype(np.int64),
            bounds,
            np.frombuffer("".join(words).encode("utf-32-le"), np.uint32),
        )


def runs_of(tokens: Tokens) -> Phrases:
    may_stand = tokens.classes < len(CLASSES) - len(NOWHERE)
    joins = np.zeros(len(may_stand) + 1, np.bool_)
    joins[1:-1] = may_stand[:-1] & may_stand[1:] & (tokens.sentences[:-1] == tokens.sentences[1:])
    return count_phrases(np.where(may_stand, tokens.pieces, -1), joins, tokens.is_other_spelling, LONGEST_RUN)


def _class_of(word: str, term: str, tag: str) -> str:
    if not any(map(str.isalnum, word)):
        return _OF_MARK.get(word, "break")
    name = _OF_TAG.get(tag) or _OF_TAG.get(tag[0], "unknown")
    if len(word) == 1:
        return _ALONE.get(name, name)
    if not term:
        return _STOPPED.get(name, name)
    return "post" if is_role(word) else "body" if is_body(word) or word[-1] in _OFFICES else name
