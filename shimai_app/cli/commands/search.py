"""`shimai search`."""

from contextlib import closing
from typing import Annotated, Literal

import typer

from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import (
    FREE_TEXT,
    EventOption,
    SinceOption,
    StoryOption,
    UntilOption,
    check_event,
    decodable,
    read_period,
    typed_text,
)

app = typer.Typer()


@app.command(context_settings=FREE_TEXT)
def search(
    query: Annotated[
        list[str],
        typer.Argument(
            metavar="QUERY", help='Terms, "phrases" that a hit must have, and -terms that it must not.'
        ),
    ],
    data: DataOption = DEFAULT_DATA,
    top: Annotated[int, typer.Option("--top", min=1, max=10_000, help="How many hits to show.")] = 20,
    event: EventOption = None,
    story: StoryOption = None,
    outlet: Annotated[
        str | None,
        typer.Option("--outlet", metavar="NAME", callback=decodable, help="Only this outlet's articles."),
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    sort: Annotated[Literal["best", "newest"], typer.Option("--sort", help="Which come first.")] = "best",
    offset: Annotated[int, typer.Option("--offset", min=0, max=2**31, help="Skip so many articles.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Find the articles that have a term, and show the event that the query maps to.

    A term that no article has is taken loosely, by its words, unless it is in
    quotes. The ten best reports vote for the event, which needs over half of the
    votes and of the query's words. A query has at most 300 characters.

    A JSON line is one article, with id, event_id, story_id, score, is_loose,
    total, query_event_id (or null), title, url, outlet, published_at and copy_of.
    Scores compare only within one search.
    """
    from indexer.opening import open_catalog
    from indexer.results import search_events
    from indexer.selection import Selection
    from shimai_app.stories import known_story

    start, end = read_period(since, until)
    with closing(open_catalog(DataFolder(data))) as catalog:
        check_event(catalog, event)
        story_id = None if story is None else known_story(catalog, story).id
        only = Selection(event_id=event, story_id=story_id, outlet=outlet or None, since=start, until=end)
        result = search_events(catalog, typed_text(query), top, only, offset=offset, newest=sort == "newest")
    if as_json:
        write_json_lines(
            {
                "id": hit.article.id,
                "event_id": hit.article.event_id,
                "score": hit.score,
                "query_event_id": result.event and result.event.id,
                "title": hit.article.title,
                "url": hit.article.url,
                "outlet": hit.article.outlet,
                "published_at": hit.article.published_at,
                "copy_of": hit.article.copy_of,
                "story_id": hit.article.story_id,
                "is_loose": result.meaning.is_loose(hit.article),
                "total": result.total,
            }
            for hit in result.hits[:top]
        )
    else:
        from shimai_app.cli.search_views import print_result

        print_result(result, offset)
