"""New articles that are made from the input's, and still segment like news."""

import math
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import cycle, islice

import rjieba
from msgspec.structs import replace

from shimai.articles import Article

# jieba's tags for what tells one event from another: names of people, places and bodies, nouns and verbs.
PERSON, NAMES, WORDING = "nr", ("nr", "nrt", "nrfg", "ns", "nt", "nz"), ("n", "v", "vn", "eng")
# The commonest nouns and verbs, such as 记者, belong to no event and give the text the shape of news.
WORDS_KEPT = 200
# A word trades places among this many of like frequency, so the spread of frequencies stays real.
NEIGHBOURS = 64
# Rounds are squeezed to fit in this, as dates that are much older are not believed.
LONGEST_ARCHIVE = timedelta(days=3650)

_SENTENCE = re.compile(r"(?<=[。！？\n])|(?<=[.!?] )")


def follow_ups(articles: Sequence[Article], count: int) -> list[Article]:
    """More reports on the latest events: each keeps the lead, and a random third of the other sentences."""
    chance, reports = random.Random(0), []
    for number, article in enumerate(islice(cycle(articles[-count:]), count)):
        lead, *rest = _SENTENCE.split(article.content)
        content = lead + "".join(sentence for sentence in rest if chance.random() < 1 / 3)
        reports.append(replace(article, id=f"follow-up-{number}", url="", content=content))
    return reports


def archive(articles: Sequence[Article], count: int, *, each_day: int | None = None) -> Iterator[Article]:
    """The input over and over, each round with its own names, words and dates. An id is ROUND-POSITION.

    The rounds follow each other; or, with so many articles `each_day`, they all go on at once.
    """
    originals, counts = articles[:count], Counter[tuple[str, str]]()

    def words_of(text: str) -> list[str]:
        tagged = rjieba.tag(text)
        counts.update(tagged)
        return [sys.intern(word) for word, _ in tagged]

    texts = [(words_of(article.title), words_of(article.content)) for article in originals]
    words_by_tag, rounds = _words_by_tag(counts), math.ceil(count / len(originals))
    others = [_other_words(words_by_tag, random.Random(turn)) for turn in range(rounds)]
    moved, last = _calendar(originals, rounds), max(_dates(originals))
    for number in range(count):
        turn, position = divmod(number, rounds)[::-1] if each_day else divmod(number, len(originals))
        article = originals[position]
        title, content = ("".join(map(others[turn].get, words, words)) for words in texts[position])
        if each_day:
            date = last - timedelta(days=(count - number) / each_day)
        else:
            date = article.published_at and moved(article.published_at, turn)
        yield replace(
            article, id=f"{turn}-{position}", url="", title=title, content=content, published_at=date
        )


def _words_by_tag(counts: Counter[tuple[str, str]]) -> dict[str, list[str]]:
    """The words to alter, commonest first, each under its commonest tag."""
    tags: dict[str, str] = {}
    for (word, tag), _ in counts.most_common():
        tags.setdefault(word, tag)
    kept = set(islice((word for word, tag in tags.items() if tag in WORDING), WORDS_KEPT))
    words = defaultdict(list)
    for word, tag in tags.items():
        if tag in NAMES + WORDING and len(word) > 1 and word.isalpha() and word not in kept:
            words[tag].append(word)
    return words


def _other_words(words_by_tag: Mapping[str, Sequence[str]], chance: random.Random) -> dict[str, str]:
    other: dict[str, str] = {}
    for words in words_by_tag.values():
        other |= _traded(words, chance)
    # Each round also has people of its own, so the vocabulary keeps growing.
    people = words_by_tag.get(PERSON, ())
    characters = Counter(character for name in people for character in name[1:])
    given = _traded([character for character, _ in characters.most_common()], chance)
    return other | {name: other[name][0] + _spelled(other[name][1:], given) for name in people}


def _spelled(characters: Iterable[str], other: Mapping[str, str]) -> str:
    return "".join(other[character] for character in characters)


def _traded(ranked: Sequence[str], chance: random.Random) -> dict[str, str]:
    traded: dict[str, str] = {}
    for start in range(0, len(ranked), NEIGHBOURS):
        block = ranked[start : start + NEIGHBOURS]
        traded.update(zip(block, chance.sample(block, len(block)), strict=True))
    return traded


def _dates(articles: Sequence[Article]) -> list[datetime]:
    return [article.published_at for article in articles if article.published_at] or [articles[0].arrived_at]


def _calendar(articles: Sequence[Article], rounds: int) -> Callable[[datetime, int], datetime]:
    """Lays the rounds end to end, up to the input's last date."""
    dates = _dates(articles)
    last, span = max(dates), max(dates) - min(dates) + timedelta(days=1)
    squeeze = min(1, LONGEST_ARCHIVE / span / rounds)
    return lambda date, turn: last - (last - date) * squeeze - span * squeeze * (rounds - 1 - turn)
