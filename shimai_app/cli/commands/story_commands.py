"""`shimai stories` and `shimai story`."""

from contextlib import closing
from typing import Annotated

import typer

from shimai.events.corrections import NewStory, RenameStory
from shimai.folder import DataFolder
from shimai_app.cli.correcting import (
    ClearOption,
    EventIds,
    ShowByDefault,
    Title,
    TitleOption,
    correct,
    either,
)
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import decodable

story = typer.Typer(cls=ShowByDefault, no_args_is_help=True)
app = typer.Typer()
app.add_typer(story, name="story", help="Show one story (`shimai story ID`), make one, or name it.")

StoryId = Annotated[
    str, typer.Argument(metavar="ID", callback=decodable, help="An id from `shimai stories`.")
]


@app.command()
def stories(
    data: DataOption = DEFAULT_DATA,
    top: Annotated[int, typer.Option("--top", min=1, help="How many to list.")] = 20,
    every: Annotated[bool, typer.Option("--all", help="List every story.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the hottest stories: running matters, whose events lead to each other.

    A JSON line has id, merged_ids, title, routine, event_ids (in time order) and
    article_ids (its events' articles and its lone ones), with keyphrases,
    queries, heat, counts and times as in `shimai events`. `shimai story ID
    --json` adds events and lone_articles.
    """
    from indexer.opening import open_catalog
    from shimai_app.cli.event_ranking import ranked_stories, story_json

    with closing(open_catalog(DataFolder(data))) as catalog:
        ranked = ranked_stories(catalog, None if every else top)
        if as_json:
            write_json_lines(story_json(catalog, item) for item in ranked)
        else:
            from shimai_app.cli.event_views import print_stories

            print_stories(ranked)


@story.command()
def show(
    story_id: StoryId,
    data: DataOption = DEFAULT_DATA,
    articles: Annotated[int, typer.Option("--articles", min=0, help="How many lone articles to list.")] = 200,
    as_json: JsonOption = False,
) -> None:
    """Its events in time order, its lone articles, phrases and queries."""
    from indexer.opening import open_catalog
    from indexer.past import now_of
    from shimai.hotspots.board import rank_stories
    from shimai_app.cli.event_ranking import story_json, story_parts_json
    from shimai_app.story_lookup import events_of, known_story, lone_articles

    with closing(open_catalog(DataFolder(data))) as catalog:
        found = known_story(catalog, story_id)
        [item] = rank_stories([found], now_of(catalog))
        events, lone = events_of(catalog, found), list(lone_articles(catalog, found))
        if as_json:
            write_json_lines([story_json(catalog, item) | story_parts_json(events, lone[:articles])])
        else:
            from shimai_app.cli.event_views import print_story

            print_story(item, events, lone, articles)


@story.command()
def new(
    event_ids: EventIds,
    title: TitleOption = None,
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Make a new story of these events, which stay in it."""
    correct(data, NewStory(tuple(event_ids), title), as_json)


@story.command()
def rename(
    story_id: StoryId,
    title: Title = None,
    clear: ClearOption = False,
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Give a story a title of your own, or clear it."""
    correct(data, RenameStory(story_id, either(title, clear, "a title or --clear")), as_json)
