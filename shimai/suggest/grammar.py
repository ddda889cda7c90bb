"""What jieba's tags say of a phrase. They are often wrong, so it only doubts what few reports vouch for."""

from functools import lru_cache
from types import ModuleType

from shimai.knowledge.prior import prior_idf
from shimai.text.normalise import HAS_HAN
from shimai.text.word_lists import character_set

# Prepositions, adverbs, conjunctions, particles, pronouns, times and positions.
_FUNCTION_TAGS = frozenset("pdcurtf")

# A phrase is a piece of a longer one if one loose character adjoins so many, and such a share, of its uses.
GLUED_USES, GLUED_SHARE, USES_READ = 3, 0.8, 10
# Reports of any event use the verbs that are less rare than this: 发生, 举行.
TELLING_IDF = 5.8
_GRAMMAR = character_set("chinese", "function characters")
_PARTICLES = character_set("search", "function characters") | {"的", "了"}


def is_glued(text: str, openings: str) -> bool:
    """Whether it is nearly always the tail or the head of the same thing: 联者 of 失联者."""
    pieces = openings.split(text, USES_READ)
    if len(pieces) <= GLUED_USES:
        return False
    before = [piece[-6:] for piece in pieces[:-1]]
    return _is_usually_bound(before, -1) or _is_usually_bound([piece[:6] for piece in pieces[1:]], 0)


def _is_usually_bound(contexts: list[str], edge: int) -> bool:
    """A neighbour binds if it is no word of its own, or a number before the phrase."""
    nearest = [context[edge] if context else "" for context in contexts]
    usual = max(nearest, key=nearest.count, default="")
    if (
        not usual.isalnum()
        or usual in _PARTICLES
        or nearest.count(usual) < max(GLUED_USES, GLUED_SHARE * len(nearest))
    ):
        return False
    word, tag = _jieba().tag(contexts[nearest.index(usual)])[edge]
    return (len(word) == 1 and tag not in ("p", "d", "c") and (edge == -1 or tag != "v")) or (
        tag == "m" and edge == -1 and not word.isascii()
    )


@lru_cache(maxsize=50_000)
def is_telling(text: str) -> bool:
    """False if it begins with a word that any report might use, or is glued together by grammar."""
    (first, tag), *_ = words = _jieba().tag(text)
    is_rare = prior_idf()(first) >= TELLING_IDF
    return is_rare if len(words) == 1 else not _is_clause(words) and (tag != "v" or is_rare)


@lru_cache(maxsize=50_000)
def is_noun_phrase(text: str) -> bool:
    """False for a lone verb, and for a piece of a clause: 由新华社主办, 因素带动, 深入推进."""
    if not HAS_HAN.search(text):
        return True
    words = _jieba().tag(text)
    first, last = words[0][1], words[-1][1]
    ends_well = "n" in last or last == "j" or (len(words) == 1 and last in ("l", "s", "x"))
    return ends_well and first != "v" and not _is_clause(words)


def _is_clause(words: list[tuple[str, str]]) -> bool:
    (first, _), (last, last_tag) = words[0], words[-1]
    is_ragged = len(words) > 1 and (
        _is_character(first) or (_is_character(last) and last_tag != "n") or last_tag == "s"
    )
    is_run_together = any(not (_jieba().has_word(word) or _GRAMMAR.isdisjoint(word)) for word, _ in words)
    return is_ragged or is_run_together or any(tag in _FUNCTION_TAGS for _, tag in words)


def _is_character(word: str) -> bool:
    return len(word) == 1 and not word.isascii()


def _jieba() -> ModuleType:
    import rjieba  # slow to load, and the owner only writes what jobs return

    return rjieba
