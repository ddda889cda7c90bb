"""Stories, and the events and articles of one."""

from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Query
from msgspec import Struct

from indexer.past import now_of
from shimai.events.records import Story
from shimai.hotspots.board import has_words, rank_stories, wording_of
from shimai.hotspots.heat import Heat, heat_of
from shimai.hotspots.history import Period, history
from shimai_app.story_lookup import events_of, lone_articles
from shimai_app.web.api.cards import EventCard, StoryCard, begun, event_card, story_card
from shimai_app.web.api.event_routes import CHART_PERIODS
from shimai_app.web.api.members import PAGE, ArticlePage, Limit, Offset, page_of
from shimai_app.web.api.routing import Seen, route

router = APIRouter()

StoryId = Annotated[str, Path(description="The story's id, or one that was merged into it.")]


class StoryList(Struct, frozen=True):
    now: datetime
    total: int
    stories: list[StoryCard]


class StoryDetail(Struct, frozen=True):
    story: Story
    now: datetime
    heat: Heat
    periods: list[Period]
    events: list[EventCard]  # those that had begun by `now`, in time order


@route(router, "GET", "/stories")
def get_stories(
    backend: Seen,
    text: Annotated[
        str, Query(max_length=200, description="Words in the title, phrases, key elements or timeline.")
    ] = "",
    offset: Annotated[int, Query(ge=0, description="Skip so many stories.")] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000, description="At most so many stories.")] = 30,
) -> StoryList:
    """The stories that have begun, hottest first."""
    now = now_of(backend.catalog)
    stories = (story for story in backend.catalog.stories() if not text or has_words(text, wording_of(story)))
    ranked = [item for item in rank_stories(stories, now) if item.heat.copies]
    return StoryList(now, len(ranked), [story_card(item, now) for item in ranked[offset : offset + limit]])


@route(router, "GET", "/stories/{story_id}")
def get_story(backend: Seen, story_id: StoryId) -> StoryDetail:
    """A story's events in time order, its key elements and queries, and its heat over time."""
    story, now = backend.story(story_id), now_of(backend.catalog)
    events = [event_card(item, now) for item in begun(events_of(backend.catalog, story), now)]
    return StoryDetail(story, now, heat_of(story, now), history(story, now, CHART_PERIODS), events)


@route(router, "GET", "/stories/{story_id}/articles")
def get_story_articles(
    backend: Seen,
    story_id: StoryId,
    lone: Annotated[bool, Query(description="Only those that are in no event.")] = False,
    offset: Offset = 0,
    limit: Limit = PAGE,
) -> ArticlePage:
    """A story's articles, newest first, with reprints folded under their report.

    A report whose reprints span several pages is on each of them.
    """
    catalog, story = backend.catalog, backend.story(story_id)
    if lone:
        alone = list(lone_articles(catalog, story))
        return page_of(catalog, lambda count, start: alone[start : start + count], len(alone), offset, limit)
    total = len(catalog.story_article_ids(story.id))
    return page_of(catalog, partial(catalog.articles, None, story_id=story.id), total, offset, limit)
