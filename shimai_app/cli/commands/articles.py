"""`shimai articles`."""

from contextlib import closing
from typing import Annotated

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import MOST_ROWS, EventOption, StoryOption, check_event

app = typer.Typer()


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
    from shimai_app.stories import known_story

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
