"""`shimai events` and `shimai event`."""

from contextlib import closing
from typing import Annotated

import typer

from shimai.events.corrections import Detach, Merge, MoveEvents, Rename, Split
from shimai.folder import DataFolder
from shimai_app.cli.correcting import (
    ArticleId,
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
from shimai_app.cli.reading_options import MOST_ROWS, decodable

app = typer.Typer()

event = typer.Typer(cls=ShowByDefault, no_args_is_help=True)
app.add_typer(event, name="event", help="Show one event (`shimai event ID`), or correct it.")


@app.command()
def events(
    data: DataOption = DEFAULT_DATA,
    top: Annotated[int, typer.Option("--top", min=1, help="How many to list.")] = 20,
    every: Annotated[bool, typer.Option("--all", help="List every event.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the hottest events, with their keyphrases and suggested queries.

    A JSON line has id, merged_ids, split_from, title, is_named, article_ids
    (reprints too), story_id, series, keyphrases, queries, key_elements, features,
    timeline, look_alikes, heat, burst, state, reports, copies, outlets,
    top_outlets, first_at, last_at and is_dated. Keyphrases and queries come best
    first and have a text. A query's precision and recall are null under ten
    reports.

    If no article is dated, is_dated is false, and first_at and last_at only give
    the event's place in the stream.
    """
    from indexer.opening import open_catalog
    from shimai_app.cli.event_ranking import event_json, ranked_events

    limit = None if every else top
    with closing(open_catalog(DataFolder(data))) as catalog:
        if as_json:
            write_json_lines(event_json(catalog, item) for item in ranked_events(catalog, limit))
        else:
            from shimai_app.cli.event_views import print_events

            print_events(catalog, limit)


EventId = Annotated[str, typer.Argument(metavar="ID", callback=decodable, help="An id from `shimai events`.")]


@event.command()
def show(
    event_id: EventId,
    data: DataOption = DEFAULT_DATA,
    articles: Annotated[int, typer.Option("--articles", min=0, help="How many articles to list.")] = 200,
    as_json: JsonOption = False,
) -> None:
    """Its story, timeline, phrases and queries, and why each article is in it."""
    from indexer.opening import open_catalog
    from indexer.past import now_of
    from indexer.querying import known_event
    from shimai.hotspots.board import rank
    from shimai_app.cli.event_ranking import event_json

    with closing(open_catalog(DataFolder(data))) as catalog:
        found = known_event(catalog, event_id)
        [item] = rank([found], now_of(catalog))
        members = list(catalog.articles(found.id, min(articles, MOST_ROWS)))
        if as_json:
            reasons = [{"id": a.id, "headline": a.headline, "reason": a.reason} for a in members]
            write_json_lines([event_json(catalog, item) | {"articles": reasons}])
        else:
            from shimai_app.cli.event_views import print_event

            print_event(item, catalog.story(found.story_id) if found.story_id else None, members)


@event.command()
def merge(
    event_ids: EventIds,
    title: TitleOption = None,
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Make several events one. The first keeps its id and its title."""
    correct(data, Merge(tuple(event_ids), title), as_json)


@event.command()
def split(
    event_id: EventId,
    article_ids: Annotated[
        list[str],
        typer.Argument(metavar="ARTICLE...", callback=decodable, help="Ids from `shimai event ID`."),
    ],
    title: TitleOption = None,
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Make a new event of some of its articles. The two never rejoin by themselves."""
    correct(data, Split(event_id, tuple(article_ids), title), as_json)


@event.command()
def detach(
    event_id: EventId, article_id: ArticleId, data: DataOption = DEFAULT_DATA, as_json: JsonOption = False
) -> None:
    """Take an article and its reprints out of an event. They do not return by themselves."""
    correct(data, Detach(event_id, article_id), as_json)


@event.command()
def move(
    event_ids: EventIds,
    to: Annotated[str | None, typer.Option("--to", metavar="ID", callback=decodable, help="A story.")] = None,
    out: Annotated[bool, typer.Option("--out", help="Take them out of their story.")] = False,
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Put events in a story, or take them out of theirs. `shimai story new` makes one."""
    correct(data, MoveEvents(tuple(event_ids), either(to, out, "--to ID or --out")), as_json)


@event.command()
def rename(
    event_id: EventId,
    title: Title = None,
    clear: ClearOption = False,
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Give an event a title of your own, or clear it."""
    correct(data, Rename(event_id, either(title, clear, "a title or --clear")), as_json)
