"""What jieba's tags say of a phrase. They are often wrong, so it only doubts what few reports vouch for."""

from functools import lru_cache

import rjieba

from shimai.text.normalise import HAS_HAN

# Prepositions, adverbs, conjunctions, particles, pronouns, times and positions.
_FUNCTION_TAGS = frozenset("pdcurtf")


@lru_cache(maxsize=50_000)
def is_noun_phrase(text: str) -> bool:
    """False for a lone verb, and for a piece of a clause: 由新华社主办, 因素带动."""
    if not HAS_HAN.search(text):
        return True
    tags = [tag for _, tag in rjieba.tag(text)]
    return _FUNCTION_TAGS.isdisjoint(tags) and ("n" in tags[-1] or tags[-1] in ("j", "l", "s", "x"))
