"""`shimai stories` and `shimai story`."""

from contextlib import closing
from typing import Annotated

import typer

from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import decodable

app = typer.Typer()


@app.command()
def stories(
    data: DataOption = DEFAULT_DATA,
    top: Annotated[int, typer.Option("--top", min=1, help="How many to list.")] = 20,
    every: Annotated[bool, typer.Option("--all", help="List every story.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the hottest stories: running matters, whose events lead to each other."""
    from indexer.opening import open_catalog
    from shimai_app.cli.event_ranking import ranked_stories, story_json

    with closing(open_catalog(DataFolder(data))) as catalog:
        ranked = ranked_stories(catalog, None if every else top)
        if as_json:
            write_json_lines(story_json(catalog, item) for item in ranked)
        else:
            from shimai_app.cli.event_views import print_stories

            print_stories(ranked)


@app.command()
def story(
    story_id: Annotated[
        str, typer.Argument(metavar="ID", callback=decodable, help="An id from `shimai stories`.")
    ],
    data: DataOption = DEFAULT_DATA,
    articles: Annotated[int, typer.Option("--articles", min=0, help="How many lone articles to list.")] = 200,
    as_json: JsonOption = False,
) -> None:
    """Show one story: its events in time order, its lone articles, phrases and queries."""
    from indexer.opening import open_catalog
    from shimai.hotspots.board import rank_stories
    from shimai_app.cli.event_ranking import now_of, story_json, story_parts_json
    from shimai_app.stories import events_of, known_story, lone_articles

    with closing(open_catalog(DataFolder(data))) as catalog:
        found = known_story(catalog, story_id)
        [item] = rank_stories([found], now_of(catalog))
        events, lone = events_of(catalog, found), list(lone_articles(catalog, found))
        if as_json:
            write_json_lines([story_json(catalog, item) | story_parts_json(events, lone[:articles])])
        else:
            from shimai_app.cli.event_views import print_story

            print_story(item, events, lone, articles)
