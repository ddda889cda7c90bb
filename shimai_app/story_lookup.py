"""Looking up a story and its parts, for the command line and the HTTP API alike."""

from collections.abc import Iterator

from indexer.catalog import Catalog, StoredArticle
from indexer.selection import Selection
from shimai.errors import NotFoundError
from shimai.events.records import Event, Story


def known_story(catalog: Catalog, story_id: str) -> Story:
    """The story, or its successor if it was merged away."""
    if story := catalog.story(story_id):
        return story
    advice = "`shimai stories --all` lists them"
    if event := catalog.event(story_id):
        where = f"the story {event.story_id}" if event.story_id else "no story"
        advice = f"that is an event, which is in {where}"
    raise NotFoundError(f"there is no story {story_id!r}; {advice}", "no_story")


def events_of(catalog: Catalog, story: Story) -> list[Event]:
    """In time order. Until the story is described again, two of its ids may lead to one merged event."""
    found = catalog.events_by_id(story.event_ids)
    return list({found[its].id: found[its] for its in story.event_ids if its in found}.values())


def lone_articles(catalog: Catalog, story: Story) -> Iterator[StoredArticle]:
    """Those of its articles that are in no event, oldest first."""
    return catalog.articles(story_id=story.id, only=Selection(lone=True))
