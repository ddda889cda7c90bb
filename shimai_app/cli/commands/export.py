"""`shimai export`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption
from shimai_app.cli.reading_options import (
    EventOption,
    SinceOption,
    StoryOption,
    UntilOption,
    WatchOption,
    read_period,
)
from shimai_app.cli.saving import STANDARD_OUTPUT, LanguageOption, OutputOption, save

app = typer.Typer()


@app.command()
def export(
    what: Annotated[Literal["events", "articles"], typer.Argument(help="What to make a row of.")],
    output: OutputOption = None,
    data: DataOption = DEFAULT_DATA,
    event: EventOption = None,
    story: StoryOption = None,
    watch: WatchOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    language: LanguageOption = "zh",
) -> None:
    """Write events or articles for Excel: xlsx, or CSV if the output is FILE.csv or -.

    An event's row has its id, title, state, heat, counts, times, key elements,
    keyphrases, best query with its precision, main outlets, story and series. An
    article's has its id, title, time, outlet, URL, event, story, the article that
    it reprints, keyphrases and text. Times are China's.

    CSV is UTF-8 with a byte order mark. So that Excel shows text as it is, ' is
    put before a cell that starts with = + - @ or a tab, and a tab after one that
    looks like a number or a date. Control characters are dropped, a cell is cut
    at 32,764 characters, and xlsx goes on in a new sheet after 1,048,575 rows.
    """
    from msgspec.structs import replace

    from indexer.opening import open_catalog
    from indexer.past import as_of, now_of
    from indexer.scope import Scope, event_filter
    from indexer.watches import known_watch, watched_by, watches_of
    from shimai_app.exports.downloads import articles_table, events_table
    from shimai_app.stories import known_story

    form = _format_of(output)
    start, end = read_period(since, until)
    if what == "events" and (event, story) != (None, None):
        raise ShimaiError("--event and --story choose articles; use them with `shimai export articles`")
    with closing(open_catalog(DataFolder(data))) as catalog:
        watched = None if watch is None else known_watch(watches_of(catalog), watch)
        if what == "events":
            then = as_of(catalog, end)
            chosen = (
                event_filter(then, Scope(watch=watched), start, dormant=True) if watched or start else None
            )
            download = events_table(then, now_of(then), form, language, chosen)
        else:
            story_id = None if story is None else known_story(catalog, story).id
            only = replace(watched_by(watched), event_id=event, story_id=story_id, since=start, until=end)
            download = articles_table(catalog, only, form, language)
        save(download.chunks, output or Path(download.filename))


def _format_of(output: Path | None) -> Literal["csv", "xlsx"]:
    if output is None or output.suffix.lower() == ".xlsx":
        return "xlsx"
    if output == STANDARD_OUTPUT or output.suffix.lower() == ".csv":
        return "csv"
    raise ShimaiError(f"cannot tell the format of {output}; end its name in .csv or .xlsx")
