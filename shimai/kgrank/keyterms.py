"""Keyterm selection (§4.1): the article as arrays of integer ids, which every later step reads."""

from functools import cache

import numpy as np
from msgspec import Struct
from numba import njit
from numpy.typing import NDArray

from shimai.text.document import Document
from shimai.text.token_facts import TokenFacts
from shimai.text.tokens import Token
from shimai.text.word_lists import word_set

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# What a token can be in a phrase. Adjectives and all after them are keyterms.
NOTHING, ADJECTIVE, VERB, NOUN, NAME, PERSON = range(6)

_EMPTY = word_set("english", "empty words")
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
    size, is_chinese = len(document.words), document.language == "zh"
    terms, by_word, characters, words = _FACTS.of(document).T
    # A mention settles a token's role. Its own comes first, so is written last.
    named = bytearray(size)
    for mention in reversed(document.mentions):
        named[mention.token] = _KIND_ROLES.get(mention.kind, NAME)
    by_mention = np.frombuffer(named, np.uint8)
    roles = _kept_roles(adjectives, verbs and is_chinese)[np.where(by_mention, by_mention, by_word)] * (
        terms != 0
    )
    ids, counts, firsts = np.zeros((3, size), np.int64)
    found = _number_keyterms(first_uses(terms), roles, ids, counts, firsts)
    spelt = list(map(document.terms.__getitem__, firsts[:found].tolist()))
    sentences = np.bincount(np.array(document.sentence_starts[1:], np.int64), minlength=size + 1).cumsum()
    sizes = characters if is_chinese else words
    return Keyterms(spelt, counts[:found], firsts[:found], ids, roles, sizes, sentences[:size])


@njit(cache=True)
def first_uses(hashes: Ints) -> Ints:
    """For each token, the first with the same hash."""
    firsts, slots = np.zeros(len(hashes), np.int64), np.zeros(3 * len(hashes), np.int64)
    for token in range(len(hashes)):
        slot = hashes[token] % len(slots)
        while slots[slot] and hashes[slots[slot] - 1] != hashes[token]:
            slot = slot + 1 if slot + 1 < len(slots) else 0
        if not slots[slot]:
            slots[slot] = token + 1
        firsts[token] = slots[slot] - 1
    return firsts


@njit(cache=True)
def _number_keyterms(first_of_term: Ints, roles: Ints, ids: Ints, counts: Ints, firsts: Ints) -> int:
    """Fills the last three, and returns the number of keyterms."""
    for token in range(len(ids)):
        counts[first_of_term[token]] += roles[token] >= ADJECTIVE
    found = 0
    for token in range(len(ids)):
        if counts[token]:
            ids[token], counts[found], firsts[found] = found, counts[token], token
            found += 1
    # Backwards, so that a term's first token keeps its id for as long as the later ones need it.
    for token in range(len(ids) - 1, -1, -1):
        ids[token] = ids[first_of_term[token]] if roles[token] >= ADJECTIVE else -1
    return found


@cache
def _kept_roles(adjectives: bool, verbs: bool) -> Ints:
    """For each role, itself or NOTHING."""
    kept = np.arange(PERSON + 1)
    kept[ADJECTIVE] *= adjectives
    kept[VERB] *= verbs
    return kept


def _role_of(word: str, tag: str) -> int:
    # A measure such as 750-acre or 3.7cm. One that tells an event apart, as 7.8级 does, is a mention.
    if word[:1].isdigit() or word.lower() in _EMPTY:
        return NOTHING
    if tag.startswith("n") or tag in ("vn", "an", "j", "l", "eng", "s"):
        return NOUN
    if tag in ("v", "i"):
        return VERB
    return ADJECTIVE if tag in ("a", "b") else NOTHING


def _facts_of(token: Token) -> tuple[int, int, int, int]:
    """The empty term's hash is 0."""
    return hash(token.term), _role_of(token.word, token.tag), len(token.word), token.word.count(" ") + 1


_FACTS = TokenFacts(_facts_of, 4, np.int64)
