"""Articles' tokens by class, and every run of them that could be a phrase."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shimai.kgrank.keyterms import Flags, Ints, Keyterms, first_uses, own_mentions
from shimai.kgrank.phrases import Phrases, count_phrases
from shimai.text.chinese.spellings import is_body, is_role
from shimai.text.document import Document
from shimai.text.token_facts import TokenFacts
from shimai.text.tokens import Token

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
    """All by token."""

    classes: Ints
    before: Ints  # the class of the token before it in its sentence
    after: Ints
    joins: Flags  # whether it is in the sentence of the one before; one more at the end is False
    spellings: Ints  # the first token of its article that is spelt the same
    pieces: Ints  # the same for tokens that are counted as one
    is_other_spelling: Flags  # than the one that its piece is shown in
    has_term: Flags
    depths: Ints  # how many places lie around the one that it names


def tokens_of(documents: Sequence[Document], keyterms: Keyterms) -> Tokens:
    ids, sentences, articles = keyterms.ids, keyterms.sentences, keyterms.articles
    size = len(ids)
    words, classes, has_term = _FACTS.of(documents)
    tokens, mentions = own_mentions(documents)
    depths = np.zeros(size, np.int64)
    classes[tokens] = [_OF_KIND[mention.kind] for mention in mentions]
    depths[tokens] = [len(mention.within) for mention in mentions]
    joins = np.zeros(size + 1, np.bool_)
    joins[1:-1] = (sentences[:-1] == sentences[1:]) & (articles[:-1] == articles[1:])
    before = np.where(joins[:-1], np.roll(classes, 1), _NUMBERS["break"])
    after = np.where(joins[1:], np.roll(classes, -1), _NUMBERS["break"])

    spellings = first_uses(words + articles)
    pieces = np.where(ids >= 0, ids, size + spellings)
    # The headline's spelling is shown, unless that is one character (粤 for 广东); else the commonest.
    liking = np.bincount(spellings, (keyterms.sizes > 1) * np.where(sentences, 1, size))[spellings]
    best = np.zeros(2 * size)
    np.maximum.at(best, pieces, liking)
    return Tokens(
        classes, before, after, joins, spellings, pieces, liking < best[pieces], has_term > 0, depths
    )


def runs_of(tokens: Tokens, keyterms: Keyterms) -> tuple[Phrases, Ints]:
    """As `count_phrases` gives them. An article with no keyterm has none."""
    has_keyterms = np.diff(keyterms.keyterm_starts) > 0
    may_stand = (tokens.classes < len(CLASSES) - len(NOWHERE)) & has_keyterms[keyterms.articles]
    joins = tokens.joins.copy()
    joins[1:-1] &= may_stand[:-1] & may_stand[1:]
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


def _facts_of(tokens: list[Token]) -> list[tuple[int, int, bool]]:
    return [(hash(t.word), _NUMBERS[_class_of(t.word, t.term, t.tag)], bool(t.term)) for t in tokens]


_FACTS = TokenFacts(_facts_of, 3, np.int64)
