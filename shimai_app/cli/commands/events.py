"""`shimai events`."""

from contextlib import closing
from typing import Annotated

import typer

from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines

app = typer.Typer()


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
