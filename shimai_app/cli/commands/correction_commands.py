"""`shimai corrections`, `shimai undo` and `shimai article move`."""

from contextlib import closing
from typing import Annotated

import typer

from shimai.china_time import shown_time
from shimai.events.corrections import MoveArticle, Undo
from shimai.folder import DataFolder
from shimai_app.cli.correcting import ArticleId, correct, either, worded
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import decodable

article = typer.Typer(no_args_is_help=True)
app = typer.Typer()
app.add_typer(article, name="article", help="Move one article.")


@app.command()
def corrections(
    about: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", callback=decodable, help="Only those about this event or story."),
    ] = None,
    data: DataOption = DEFAULT_DATA,
    top: Annotated[int, typer.Option("--top", min=1, help="How many to list.")] = 20,
    every: Annotated[bool, typer.Option("--all", help="List every correction.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List what analysts have corrected, latest first."""
    from indexer.correction_checks import known_group, lines_of, listed
    from indexer.opening import open_catalog

    with closing(open_catalog(DataFolder(data))) as catalog:
        chosen = listed(catalog, None if about is None else known_group(catalog, about))
        lines = lines_of(catalog, chosen[: None if every else top])
    if as_json:
        write_json_lines(lines)
        return
    for line in lines:
        print(
            line.id, shown_time(line.at), f"{'(undone) ' if line.undone_at else ''}{worded(line)}", sep="  "
        )
    if not lines:
        print("Nothing has been corrected.")
    elif len(lines) < len(chosen):
        print(f"{len(chosen) - len(lines)} more; --all lists them.")


@app.command()
def undo(
    correction_id: Annotated[
        str, typer.Argument(metavar="ID", callback=decodable, help="An id from `shimai corrections`.")
    ],
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Take a correction back.

    Corrections are undone in any order, unless a later one touched the same
    things; the refusal then names it. A merged event returns under its own id,
    and one that was split off rejoins its parent. An undo cannot be undone, nor
    can a merge made with 0.1.0: split that event instead.
    """
    correct(data, Undo(correction_id), as_json)


@article.command()
def move(
    article_id: ArticleId,
    to: Annotated[
        str | None, typer.Option("--to", metavar="ID", callback=decodable, help="An event or a story.")
    ] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Keep it out of every event and story.")] = False,
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Put an article and its reprints in an event or a story, where they stay."""
    correct(data, MoveArticle(article_id, either(to, alone, "--to ID or --alone")), as_json)
