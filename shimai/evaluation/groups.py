"""What a method makes of a set of articles, in the one form that is scored."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from shimai.events.records import Query


class Group(Struct, frozen=True):
    """An event, a story, a bicluster or an LDA topic. No article is in two groups of one method."""

    id: str
    title: str
    article_ids: list[str]
    queries: list[Query] = []
    merged_ids: list[str] = []


def group_of_each(groups: Sequence[Group]) -> dict[str, Group]:
    return {article_id: group for group in groups for article_id in group.article_ids}


def overlaps(truth: Mapping[str, str], groups: Sequence[Group]) -> dict[str, Counter[int]]:
    """For each true event or story, how many of its articles each group holds, by the group's position."""
    shared: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for position, group in enumerate(groups):
        for article_id in group.article_ids:
            if article_id in truth:
                shared[truth[article_id]][position] += 1
    return dict(shared)
