"""Finding articles: `search`, `suggest` and `articles`."""

from contextlib import closing
from typing import Annotated, Literal

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import (
    FREE_TEXT,
    MOST_ROWS,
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
    from shimai_app.story_lookup import known_story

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


@app.command(context_settings=FREE_TEXT)
def suggest(
    text: Annotated[
        list[str],
        typer.Argument(metavar="TEXT", help="The start of a word, in characters, pinyin or initials."),
    ],
    data: DataOption = DEFAULT_DATA,
    top: Annotated[int, typer.Option("--top", min=1, max=1000, help="How many to offer.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Complete what you type to suggested queries, hottest event first.

    Type up to 100 characters: the start of any word, or several starts in any
    order. In pinyin, ü is v. Characters and pinyin cannot be mixed inside one
    word.

    A JSON line has text, event_id, story_id (for a story's name) and precision.
    """
    from indexer.opening import open_catalog
    from indexer.querying import complete

    with closing(open_catalog(DataFolder(data))) as catalog:
        suggestions = complete(catalog, typed_text(text), top)
        if as_json:
            write_json_lines(suggestions)
        else:
            from shimai_app.cli.search_views import print_suggestions

            print_suggestions(catalog, suggestions)


@app.command()
def articles(
    data: DataOption = DEFAULT_DATA,
    event: EventOption = None,
    story: StoryOption = None,
    limit: Annotated[int | None, typer.Option("--limit", min=1, help="Stop after this many.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the stored articles, oldest first.

    A line has the date, id, event, story and headline, with tabs between them. In
    JSON it has id, title, headline, content, url, outlet, language, published_at
    (null if undated), moment (its place in the stream), event_id, story_id,
    reason (why it is in that event), copy_of, keyphrases, names and places.
    """
    from indexer.opening import open_catalog
    from shimai_app.story_lookup import known_story

    if event is not None and story is not None:
        raise ShimaiError("give --event or --story, not both")
    limit = limit and min(limit, MOST_ROWS)
    with closing(open_catalog(DataFolder(data))) as catalog:
        check_event(catalog, event)
        story_id = None if story is None else known_story(catalog, story).id
        listed = catalog.articles(event, limit, story_id=story_id)
        if as_json:
            write_json_lines(listed)
        else:
            from shimai_app.cli.search_views import print_articles

            print_articles(listed)
