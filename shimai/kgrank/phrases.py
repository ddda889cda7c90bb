"""Candidate phrases (§6.2): the chains of keyterms, and their parts."""

from functools import partial
from typing import NamedTuple

import numpy as np

from shimai.kgrank.keyterms import ADJECTIVE, PERSON, Flags, Ints, Keyterms, first_places, first_uses
from shimai.text.document import Document

# Tokens in a phrase. A longer chain is a clause or a list.
LONGEST = 5


class Phrases(NamedTuple):
    """Distinct runs of tokens, in order of first use. The fields run in parallel."""

    starts: Ints  # the token where it first stands
    lengths: Ints
    counts: Ints
    wholes: Ints  # the times that it is a whole chain
    shown: Ints  # the token where it is first spelled well, or else last stands

    def only(self, chosen: Ints | slice) -> "Phrases":
        return Phrases(*[field[chosen] for field in self])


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
    return count_phrases(ids, joins, poor)[0]


def count_phrases(pieces: Ints, joins: Flags, poor: Flags, longest: int = LONGEST) -> tuple[Phrases, Ints]:
    """Every run within a chain; and, as (tokens, lengths), the one that starts at each token, or -1.

    All by token: its id or -1, whether it is tied to the one before, and whether it is poorly spelled.
    `joins` has one more value, which is False.
    """
    size = len(pieces)
    stands, again, origins = _repeats(pieces, joins, longest)
    stands[again] = False
    places = np.flatnonzero(stands)
    at_token = np.full(size * longest, -1)
    at_token[places] = np.arange(len(places))
    at_token[again] = repeated = at_token[origins]

    starts, later = places // longest, again // longest
    lengths = places - starts * longest + 1
    counts, wholes = np.ones_like(starts), (~(joins[starts] | joins[starts + lengths])).astype(np.int64)
    np.add.at(counts, repeated, 1)
    np.add.at(wholes, repeated[~(joins[later] | joins[later + lengths[repeated]])], 1)
    shown, needs_better = starts.copy(), poor[starts[repeated]]
    repeated, later = repeated[needs_better], later[needs_better]
    np.maximum.at(shown, repeated, later)
    np.minimum.at(shown, repeated[~poor[later]], later[~poor[later]])
    return Phrases(starts, lengths, counts, wholes, shown), at_token.reshape(size, longest)


def _repeats(pieces: Ints, joins: Flags, longest: int) -> tuple[Flags, Ints, Ints]:
    """Whether a run stands at each place, the places of those that stood before, and where they first did.

    A place is token * longest + length - 1.
    """
    size = len(pieces)
    stands = np.zeros((size, longest), np.bool_)
    stands[:, 0] = pieces >= 0
    for extra in range(1, min(longest, size)):
        stands[:-extra, extra] = stands[:-extra, extra - 1] & joins[extra:-1]
    again, origins = [], []
    starts = np.flatnonzero(pieces >= 0)
    firsts = starts[first_places(pieces[starts])]
    for extra in range(longest):
        if extra:
            # Only a run that recurs can begin a longer one that does, and few do.
            goes_on = (np.bincount(firsts)[firsts] > 1) & joins[starts + extra]
            starts, firsts = starts[goes_on], firsts[goes_on]
            firsts = starts[first_uses(firsts << 32 | pieces[starts + extra])]
        is_again = np.flatnonzero(firsts != starts)
        again.append(starts[is_again] * longest + extra)
        origins.append(firsts[is_again] * longest + extra)
    return stands.ravel(), np.concatenate(again), np.concatenate(origins)


def phrase_text(document: Document, start: int, length: int) -> str:
    text = document.words[start]
    for word in document.words[start + 1 : start + length]:
        seam = text[-1] + word[0]
        text += " " + word if document.language == "en" or (seam.isascii() and seam.isalnum()) else word
    return text


def phrase_texts(document: Document, phrases: Phrases) -> list[str]:
    return list(map(partial(phrase_text, document), phrases.shown.tolist(), phrases.lengths.tolist()))
