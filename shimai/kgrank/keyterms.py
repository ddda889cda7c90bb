"""Keyterm selection (§4.1): articles end to end as arrays of integer ids, which every later step reads."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from shimai.text.document import Document, Mention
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
    """Of one article, or of several. A term of two articles is two keyterms."""

    terms: list[str]  # in order of first use; a keyterm's id is its index here
    counts: Ints  # by keyterm
    firsts: Ints  # by keyterm, the token where it first stands
    ids: Ints  # by token; -1 where the token is no keyterm
    roles: Ints  # by token
    sizes: Ints  # by token: its characters in Chinese, its words in English
    sentences: Ints  # by token; 0 is its article's title
    articles: Ints  # by token
    starts: Ints  # the token where each article starts, and where the last one ends

    @property
    def keyterm_starts(self) -> Ints:
        return self.firsts.searchsorted(self.starts)

    def apart(self) -> "list[Keyterms]":
        """Each article's, as if it were alone."""
        keyterm_starts = self.keyterm_starts
        ids = np.maximum(self.ids - keyterm_starts[self.articles], -1)
        firsts = self.firsts - self.starts[self.articles[self.firsts]]
        zeros, bounds = np.zeros_like(ids), np.diff(self.starts)[:, None] * [0, 1]
        return [
            Keyterms(
                self.terms[first:last],
                self.counts[first:last],
                firsts[first:last],
                ids[start:end],
                self.roles[start:end],
                self.sizes[start:end],
                self.sentences[start:end],
                zeros[start:end],
                its_bounds,
            )
            for (start, end), (first, last), its_bounds in zip(
                pairwise(self.starts.tolist()), pairwise(keyterm_starts.tolist()), bounds, strict=True
            )
        ]


def select_keyterms(*documents: Document, adjectives: bool, verbs: bool) -> Keyterms:
    """Nouns and names, in one language. `verbs` count only in Chinese, which builds its terms from them."""
    is_chinese = documents[0].language == "zh"
    terms, by_word, characters, words = _FACTS.of(documents)
    lengths = [len(document.words) for document in documents]
    starts, articles = np.cumsum([0, *lengths]), np.arange(len(documents)).repeat(lengths)
    # A mention settles a token's role.
    tokens, mentions = own_mentions(documents)
    by_word[tokens] = [_KIND_ROLES.get(mention.kind, NAME) for mention in mentions]
    roles = _kept_roles(adjectives, verbs and is_chinese)[by_word] * (terms != 0)

    first_of_term, is_keyterm = first_uses(terms + articles), roles >= ADJECTIVE
    counts = np.bincount(first_of_term[is_keyterm], minlength=len(roles))
    firsts = np.flatnonzero(counts > 0)
    ids = np.where(is_keyterm, (counts > 0).cumsum()[first_of_term] - 1, -1)
    places = zip(articles[firsts].tolist(), (firsts - starts[articles[firsts]]).tolist(), strict=True)
    spelt = [document.terms for document in documents]
    openings = [
        start + opening
        for document, start in zip(documents, starts.tolist(), strict=False)
        for opening in document.sentence_starts[1:]
        if opening < len(document.words)
    ]
    opened = np.bincount(np.array(openings, np.int64) + 1, minlength=len(roles) + 1).cumsum()
    return Keyterms(
        [spelt[article][token] for article, token in places],
        counts[firsts],
        firsts,
        ids,
        roles,
        characters if is_chinese else words,
        opened[1:] - opened[starts[:-1]].repeat(lengths),
        articles,
        starts,
    )


def own_mentions(documents: Sequence[Document]) -> tuple[list[int], list[Mention]]:
    """The tokens that name something, counted through all the documents, and what each names."""
    tokens: list[int] = []
    mentions: list[Mention] = []
    start = 0
    for document in documents:
        own = document.own_mentions()
        tokens += map(start.__add__, own)
        mentions += own.values()
        start += len(document.words)
    return tokens, mentions


def first_uses(keys: Ints) -> Ints:
    """For each key, where it first stands."""
    order = keys.argsort()
    ordered, is_new = keys[order], np.ones(len(keys), np.bool_)
    is_new[1:] = ordered[1:] != ordered[:-1]
    numbers = np.empty_like(order)
    numbers[order] = is_new.cumsum()
    return first_places(numbers)


def first_places(numbers: Ints) -> Ints:
    """`first_uses` with no sorting, for numbers that are not far above their count."""
    firsts = np.full(numbers.max(initial=0) + 1, len(numbers))
    np.minimum.at(firsts, numbers, np.arange(len(numbers)))
    return firsts[numbers]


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


def _facts_of(tokens: list[Token]) -> list[tuple[int, int, int, int]]:
    """The empty term's hash is 0."""
    return [(hash(t.term), _role_of(t.word, t.tag), len(t.word), t.word.count(" ") + 1) for t in tokens]


_FACTS = TokenFacts(_facts_of, 4, np.int64)
