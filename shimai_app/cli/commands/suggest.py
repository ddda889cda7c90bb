"""`shimai suggest`."""

from contextlib import closing
from typing import Annotated

import typer

from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import FREE_TEXT, typed_text

app = typer.Typer()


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
