"""Articles with their true events and stories, and the paper's 80/20 split."""

from collections.abc import Sequence
from enum import StrEnum
from hashlib import blake2b
from typing import NamedTuple

from msgspec import Struct

from shimai.articles import Article, RawRecord

UNSEEN_ONE_IN = 5


class Level(StrEnum):
    EVENT = "event"
    STORY = "story"


class Labelled(Struct, frozen=True):
    article: Article  # its id is unique in the set
    record: RawRecord  # what the pipeline is given: the article's fields, and no label
    given_id: str  # as in the file, where it may be repeated
    event: str | None
    category: str | None = None
    story: str | None = None  # as labelled: an event that is in no story has none


class Split(NamedTuple):
    seen: list[Labelled]
    unseen: list[Labelled]


def split(articles: Sequence[Labelled]) -> Split:
    """By a hash of the id, so an article stays on its side whatever else is in the file."""
    sides = Split([], [])
    for each in articles:
        lot = int.from_bytes(blake2b(each.given_id.encode(), digest_size=8).digest())
        (sides.seen if lot % UNSEEN_ONE_IN else sides.unseen).append(each)
    return sides


def truth_of(articles: Sequence[Labelled]) -> dict[str, str]:
    """The true event of each article that has one."""
    return {each.article.id: each.event for each in articles if each.event is not None}


def story_truth_of(articles: Sequence[Labelled]) -> dict[str, str]:
    """The true story of each article. An event that is in none counts as a story of its own."""
    stories = {each.article.id: each.story for each in articles if each.story is not None}
    taken = set(stories.values())
    # Both levels may be numbered from 1.
    events = {
        member: f"{event} (event)" if event in taken else event
        for member, event in truth_of(articles).items()
    }
    return events | stories


def truth_at(level: Level, articles: Sequence[Labelled]) -> dict[str, str]:
    return truth_of(articles) if level == Level.EVENT else story_truth_of(articles)


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
