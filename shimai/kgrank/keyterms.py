"""Keyterm selection (§4.1): the article as arrays of integer ids, which every later step reads."""

from functools import cache

import numpy as np
from msgspec import Struct
from numba import njit
from numpy.typing import NDArray

from shimai.text.document import Document
from shimai.text.memo import Memo
from shimai.text.word_lists import word_set

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]

# What a token can be in a phrase. Adjectives and all after them are keyterms.
NOTHING, ADJECTIVE, VERB, NOUN, NAME, PERSON = range(6)
_BY_TAG = 6

# A word's role and size share a byte, which saves a pass over the tokens.
_SIZES = 16

_KIND_ROLES = {"person": PERSON, "ordinal": ADJECTIVE}


class Keyterms(Struct, frozen=True):
    terms: list[str]  # in order of first use; a keyterm's id is its index here
    counts: Ints  # by keyterm
    firsts: Ints  # by keyterm, the token where it first stands
    ids: Ints  # by token; -1 where the token is no keyterm
    roles: Ints  # by token
    sizes: Ints  # by token: its characters in Chinese, its words in English
    sentences: Ints  # by token; 0 is the title


def select_keyterms(document: Document, *, adjectives: bool, verbs: bool) -> Keyterms:
    """Nouns and names. `verbs` count only in Chinese, which builds its terms from them."""
    size = len(document.words)
    seen: dict[str, int] = {}
    first_uses = np.fromiter(map(seen.setdefault, document.terms, range(size)), np.int64, size)
    facts = _look_up(_WORD_FACTS[document.language], document.words)
    # A token's own mention comes first, so is written last.
    named = bytearray(size)
    for mention in reversed(document.mentions):
        named[mention.token] = _KIND_ROLES.get(mention.kind, NAME)
    ids, roles, sizes, counts, firsts = np.zeros((5, size), np.int64)
    kept = _kept_roles(adjectives, verbs and document.language == "zh")
    by_tag = _look_up(_TAG_ROLES, document.tags)
    _assign_roles(
        np.frombuffer(named, np.uint8), facts, by_tag, first_uses, seen.get("", -1), kept, roles, sizes
    )
    found = _number_keyterms(first_uses, roles, ids, counts, firsts)
    terms = list(map(document.terms.__getitem__, firsts[:found].tolist()))
    sentences = np.bincount(np.array(document.sentence_starts[1:], np.int64), minlength=size + 1).cumsum()
    return Keyterms(terms, counts[:found], firsts[:found], ids, roles, sizes, sentences[:size])


@njit(cache=True)
def _assign_roles(
    named: Bytes,
    facts: Bytes,
    by_tag: Bytes,
    first_uses: Ints,
    no_term: int,
    kept: Ints,
    roles: Ints,
    sizes: Ints,
) -> None:
    """A mention settles a token's role; else its word does, or else its tag."""
    for token in range(len(roles)):
        listed, sizes[token] = facts[token] // _SIZES, facts[token] % _SIZES
        role = np.int64(named[token] if named[token] else by_tag[token] if listed == _BY_TAG else listed)
        roles[token] = NOTHING if first_uses[token] == no_term and role >= ADJECTIVE else kept[role]


@njit(cache=True)
def _number_keyterms(first_uses: Ints, roles: Ints, ids: Ints, counts: Ints, firsts: Ints) -> int:
    """Fills the last three, and returns the number of keyterms."""
    for token in range(len(ids)):
        counts[first_uses[token]] += roles[token] >= ADJECTIVE
    found = 0
    for token in range(len(ids)):
        if counts[token]:
            ids[token], counts[found], firsts[found] = found, counts[token], token
            found += 1
    # Backwards, so that a term's first token keeps its id for as long as the later ones need it.
    for token in range(len(ids) - 1, -1, -1):
        ids[token] = ids[first_uses[token]] if roles[token] >= ADJECTIVE else -1
    return found


def _look_up(table: Memo[str, int], keys: list[str]) -> Bytes:
    """Bytes are the quickest way from Python's integers to an array."""
    return np.frombuffer(bytes(map(table.__getitem__, keys)), np.uint8)


@cache
def _kept_roles(adjectives: bool, verbs: bool) -> Ints:
    """For each role, itself or NOTHING."""
    kept = np.arange(_BY_TAG)
    kept[ADJECTIVE] *= adjectives
    kept[VERB] *= verbs
    return kept


def _tag_role(tag: str) -> int:
    if tag.startswith("n") or tag in ("vn", "an", "j", "l", "eng", "s"):
        return NOUN
    if tag in ("v", "i"):
        return VERB
    return ADJECTIVE if tag in ("a", "b") else NOTHING


def _word_role(word: str) -> int:
    # A measure such as 750-acre or 3.7cm. One that tells an event apart, as 7.8级 does, is a mention.
    return NOTHING if word.lower() in word_set("english", "empty words") or word[:1].isdigit() else _BY_TAG


_TAG_ROLES = Memo(_tag_role)
_WORD_FACTS = {
    "zh": Memo[str, int](lambda word: _word_role(word) * _SIZES + min(len(word), _SIZES - 1)),
    "en": Memo[str, int](lambda word: _word_role(word) * _SIZES + min(word.count(" ") + 1, _SIZES - 1)),
}
