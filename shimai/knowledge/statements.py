"""Names, aliases and relations that the news itself states: 法国总统马克龙, 中国铁路总公司(简称中铁总)."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from pathlib import Path
from typing import TypeVar

from shimai.knowledge.graph import StatedFacts, Statement
from shimai.knowledge.prior import prior_idf
from shimai.knowledge.short_forms import ShortForms
from shimai.text.document import Document, EntityKind, Mention
from shimai.text.gazetteer import gazetteer

# A name that the text stage guessed is kept once this many articles agree on its kind.
NAME_DOCUMENTS = 2
# Two characters are too often part of something else to be taken for a name everywhere.
SHORTEST_NAME = 3
# Of each sort of fact, the newest this many are kept, so that a snapshot stays quick to load.
FACTS_KEPT = 5_000
# A short form less rare than this (公司, 意见) stands for something else in the next article.
RARE_IDF = 10.0
LONGEST_FULL_NAME = 10  # tokens
LONGEST_BRACKET = 10  # tokens

_TEXT = (Path(__file__).with_name("data") / "statements.toml").read_text("utf-8")
_WORDS = {heading: tuple(words.split()) for heading, words in tomllib.loads(_TEXT).items()}
_SHORT_FORM = re.compile(rf"(?:{'|'.join(_WORDS['abbreviators'])}):?[“\"「]?(\w{{2,12}})[”\"」]?")
_INITIALS = re.compile("[A-Z]{3,8}")

Key = TypeVar("Key")
Value = TypeVar("Value")

# They stand among so many sentences at either end of the body, and have at least so many tokens.
AT_EACH_END, FEWEST_TOKENS = 2, 6
FEWEST_HEADLINES = 4


class FactGatherer:
    def __init__(self) -> None:
        self._guessed: Counter[tuple[str, EntityKind]] = Counter()
        self._declared: dict[str, EntityKind] = {}
        self._aliases: dict[str, str] = {}
        self._short_forms = ShortForms()
        self._stock_sentences = StockSentences()
        self._statements: dict[Statement, None] = {}

    def read(self, document: Document) -> None:
        mentions = document.own_mentions()
        known = gazetteer(document.language)
        guessed = {
            (document.words[m.token], m.kind): None
            for m in document.mentions
            if m.kind in ("person", "organisation")
        }
        self._guessed.update(
            pair for pair in guessed if _is_distinctive(pair[0]) and not known.senses(pair[0])
        )
        self._statements |= dict.fromkeys(_posts_held(document, mentions))
        self._stock_sentences.read(document)
        self._short_forms.read(document, mentions)
        for short, full in _declared_short_forms(document, mentions):
            self._aliases[short] = full
            if full.endswith(_WORDS["organisation_endings"]):
                self._declared |= {name: "organisation" for name in (short, full) if _is_distinctive(name)}

    def facts(self, earlier: StatedFacts) -> StatedFacts:
        agreed = {
            name: kind
            for (name, kind), count in reversed(self._guessed.most_common())
            if count >= NAME_DOCUMENTS
        }
        return StatedFacts(
            _newest(earlier.names, agreed | self._declared),
            _newest(earlier.aliases, self._short_forms.agreed() | self._aliases),
            tuple(_newest(dict.fromkeys(earlier.statements), self._statements)),
            tuple(_newest(*map(dict.fromkeys, (earlier.stock_sentences, self._stock_sentences.agreed())))),
        )


def _newest(earlier: Mapping[Key, Value], later: Mapping[Key, Value]) -> dict[Key, Value]:
    merged = {key: value for key, value in earlier.items() if key not in later} | dict(later)
    return dict(islice(merged.items(), max(len(merged) - FACTS_KEPT, 0), None))


def _is_distinctive(name: str) -> bool:
    """A lone English word (Smith, Craft) or a withheld name (王某某) is someone else in the next article."""
    return " " in name if name.isascii() else len(name) >= SHORTEST_NAME and "某" not in name


def _posts_held(document: Document, mentions: Mapping[int, Mention]) -> Iterator[Statement]:
    """A place or organisation, then a post, then a person."""
    words = document.words
    for person in document.mentions:
        if person.kind != "person" or person.token < 2:
            continue
        post = words[person.token - 1].lower()
        public = post.endswith(_WORDS["public_posts"])
        if not (public or post.endswith(_WORDS["other_posts"])):
            continue
        start = person.token - 1
        while start > 1 and words[start - 1].lower() in _WORDS["modifiers"]:
            start -= 1
        employer = mentions.get(start - 1)
        # 驻德国大使 is an ambassador to Germany, not of it.
        if not employer or words[start - 2] == "驻":
            continue
        name = words[person.token] if document.language == "en" else person.name
        if (employer.kind == "organisation" or (public and employer.kind == "place")) and (
            document.language == "zh" or _is_distinctive(name)
        ):
            # The modifiers stay in the predicate: a 副总统 is not a 总统.
            predicate = _joined(document, start, person.token).lower().removeprefix("'s ")
            yield Statement(name, predicate, employer.name)


def _declared_short_forms(document: Document, mentions: Mapping[int, Mention]) -> Iterator[tuple[str, str]]:
    """(short, full) for each bracket that declares a short form, or that holds the initials of a name."""
    words = document.words
    for opening in [index for index, word in enumerate(words) if word == "(" and index]:
        following = words[opening + 1 : opening + 1 + LONGEST_BRACKET]
        inside = "".join(following[: following.index(")")]) if ")" in following else ""
        before = mentions.get(opening - 1)
        if declared := _SHORT_FORM.fullmatch(inside):
            short, full = declared[1], _abbreviated(document, opening, declared[1], mentions)
        elif _INITIALS.fullmatch(inside) and before and before.kind == "organisation":
            short, full = inside, before.name
        else:
            continue
        if full and full != short and prior_idf()(short.lower()) >= RARE_IDF:
            yield short, full


def _abbreviated(document: Document, end: int, short: str, mentions: Mapping[int, Mention]) -> str:
    """The fewest words before `end` that hold the short form's characters in order, and a place before."""
    if document.tags[end - 1] == "v":  # 从某公司获悉(简称…)
        end -= 1
    for start in range(end - 1, max(end - 1 - LONGEST_FULL_NAME, -1), -1):
        if not document.words[start].isalnum():
            break
        characters = iter(_joined(document, start, end))
        if all(character in characters for character in short):
            place = mentions.get(start - 1)
            full = _joined(document, start - 1 if place and place.kind == "place" else start, end)
            # Without its place a company is still itself, but every city has a 卫健委 and a 经开区.
            return full if full[0] == short[0] or full.endswith(_WORDS["company_endings"]) else ""
    return ""


def _joined(document: Document, start: int, end: int) -> str:
    return (" " if document.language == "en" else "").join(document.words[start:end])


class StockSentences:
    def __init__(self) -> None:
        self._headlines: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
        self._on_topic: set[str] = set()

    def read(self, document: Document) -> None:
        (_, title_end), *body = pairwise([*document.sentence_starts, len(document.words)])
        headline = frozenset(filter(None, document.terms[:title_end]))
        for start, end in {*body[:AT_EACH_END], *body[-AT_EACH_END:]} if document.language == "zh" else ():
            if headline and end - start >= FEWEST_TOKENS:
                sentence = "".join(document.words[start:end])
                self._headlines[sentence].add(headline)
                if len(headline.intersection(document.terms[start:end])) > 1:
                    self._on_topic.add(sentence)

    def agreed(self) -> list[str]:
        """Reports of one matter share their background too, but then their headlines share a term."""
        return sorted(
            sentence
            for sentence, headlines in self._headlines.items()
            if len(headlines) >= FEWEST_HEADLINES and sentence not in self._on_topic
            if 2 * max(Counter([term for headline in headlines for term in headline]).values())
            <= len(headlines)
        )
