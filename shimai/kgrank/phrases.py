"""Candidate phrases (§6.2): the chains of keyterms, and their parts."""

from typing import NamedTuple

import numpy as np
from numba import njit

from shimai.kgrank.keyterms import ADJECTIVE, PERSON, Flags, Ints, Keyterms
from shimai.text.document import Document

# Tokens in a phrase. A longer chain is a clause or a list.
LONGEST = 5


class Phrases(NamedTuple):
    """Every distinct run of tokens within a chain. All fields but the last run in parallel."""

    starts: Ints  # the token where it first stands
    lengths: Ints
    counts: Ints
    wholes: Ints  # the times that it is a whole chain
    shown: Ints  # the token where it is first spelled well, or else last stands
    at_token: Ints  # (tokens, lengths): the phrase that starts there, or -1


def candidate_phrases(document: Document, keyterms: Keyterms, *, split_at_people: bool) -> Phrases:
    """`split_at_people` parts a post from its holder."""
    ids, roles, sentences = keyterms.ids, keyterms.roles, keyterms.sentences
    joins = np.zeros(len(roles) + 1, np.bool_)
    joins[1:-1] = (
        (np.minimum(ids[:-1], ids[1:]) >= 0) & (ids[:-1] != ids[1:]) & (sentences[:-1] == sentences[1:])
    )
    if split_at_people:
        joins[:-1] &= roles != PERSON
    # Headlines abbreviate (粤 for 广东) or capitalise, and English tags mistake a noun for an adjective.
    poor = keyterms.sizes == 1 if document.language == "zh" else (sentences == 0) | (roles == ADJECTIVE)
    return count_phrases(ids, joins, poor)


def count_phrases(pieces: Ints, joins: Flags, poor: Flags, longest: int = LONGEST) -> Phrases:
    """All by token: its id or -1, whether it is tied to the one before, and whether it is poorly spelled.

    `joins` has one more value, which is False.
    """
    most = len(pieces) + (longest - 1) * int(np.count_nonzero(joins))
    table = np.zeros((len(Phrases._fields) - 1, most), np.int64)
    slots = np.zeros((2, 2 << most.bit_length()), np.int64)
    at_token = np.full((len(pieces), longest), -1)
    found = _count_phrases(pieces, joins, poor, table, slots, at_token)
    starts, lengths, counts, wholes, shown = table[:, :found]
    return Phrases(starts, lengths, counts, wholes, shown, at_token)


def phrase_text(document: Document, phrases: Phrases, phrase: int) -> str:
    start = phrases.shown.item(phrase)
    text, *rest = document.words[start : start + phrases.lengths.item(phrase)]
    for word in rest:
        seam = text[-1] + word[0]
        text += " " + word if document.language == "en" or (seam.isascii() and seam.isalnum()) else word
    return text


@njit(cache=True)
def _count_phrases(pieces: Ints, joins: Flags, poor: Flags, table: Ints, slots: Ints, at_token: Ints) -> int:
    """A trie of phrases, kept in the open hash table `slots`: (phrase so far, next piece) to phrase.

    `table` has a row for each field of Phrases.
    """
    found, mask = 0, slots.shape[1] - 1
    for start in range(len(pieces)):
        if pieces[start] < 0:
            continue
        phrase = -1
        for end in range(start, start + at_token.shape[1]):
            key = ((phrase + 2) << 32) + pieces[end]
            slot = ((phrase * 40503 + pieces[end]) * 2654435761 >> 8) & mask
            while slots[0, slot] != 0 and slots[0, slot] != key:
                slot = (slot + 1) & mask
            if slots[0, slot] == 0:
                slots[0, slot], slots[1, slot] = key, found
                table[0, found], table[1, found] = start, end - start + 1
                found += 1
            phrase = at_token[start, end - start] = slots[1, slot]
            if table[2, phrase] == 0 or poor[table[4, phrase]]:
                table[4, phrase] = start
            table[2, phrase] += 1
            if not joins[end + 1]:
                table[3, phrase] += not joins[start]
                break
    return found
