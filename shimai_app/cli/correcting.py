"""What the commands that correct share: handing a correction in, and putting its line into words."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from shimai.errors import ShimaiError
from shimai.events.corrections import Correction, LogLine, Mention, Quote, Undo, with_id
from shimai.folder import DataFolder
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import decodable
from shimai_app.cli.terminal import printable

MOST_LISTED = 3

EventIds = Annotated[
    list[str], typer.Argument(metavar="EVENT...", callback=decodable, help="Ids from `shimai events`.")
]
ArticleId = Annotated[
    str, typer.Argument(metavar="ARTICLE", callback=decodable, help="An id from `shimai event ID`.")
]
Title = Annotated[str | None, typer.Argument(metavar="TITLE", callback=decodable)]
TitleOption = Annotated[str | None, typer.Option("--title", callback=decodable, help="Name it so.")]
ClearOption = Annotated[bool, typer.Option("--clear", help="Let its articles give it a title again.")]


class ShowByDefault(TyperGroup):
    """`shimai event ID` is `shimai event show ID`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_bare = args and args[0] not in (*self.commands, "--help")
        return super().parse_args(ctx, ["show", *args] if is_bare else args)


def either(value: str | None, is_none: bool, choices: str) -> str | None:
    """Leaving a value out must not be taken for asking for none."""
    if (value is None) != is_none:
        raise ShimaiError(f"give either {choices}")
    return value


def correct(data: Path, correction: Correction, as_json: bool) -> None:
    from agents.submitting import submit
    from indexer.correction_checks import find_line, outcome_of
    from indexer.sqlite.folder_catalog import SqliteCatalog

    folder, correction = DataFolder(data), with_id(correction)
    outcome = outcome_of(correction.id, None, applied=False)
    if submit(folder, correction):
        with closing(SqliteCatalog(folder)) as catalog:
            outcome = outcome_of(correction.id, find_line(catalog, correction.id), applied=True)
    if as_json:
        write_json_lines([outcome])
    elif not (line := outcome.correction):
        print("Saved. The running worker or server will apply it in a moment.")
        print("`shimai corrections` then shows what it did.")
    elif isinstance(correction, Undo):
        print(f"Undone: {worded(line)}")
    else:
        print(worded(line), *_title_notes(line), f"To take it back: shimai undo {line.id}", sep="\n")


def worded(line: LogLine) -> str:
    target, moved = line.target, _listed([*line.events, *line.articles])
    there = _listed([target]) if target else ""
    left = f" from {_listed(line.sources)}" if line.sources else ""
    named = f" “{line.name}”" if line.name else ""
    match line.type:
        case "merge":
            text = f"Merged into {there}: {moved or 'parts that were not noted'}"
            text += f", and named it{named}" if target and line.name not in (None, target.title) else ""
        case "split" | "new_story" if target:
            text = f"Made the {target.kind} {target.id}{named} of {moved}{left}"
        case "detach":
            text = f"Detached{left}: {moved}"
        case "rename" | "rename_story":
            text = f"Renamed {there} to{named}" if line.name else f"Cleared the name of {there}"
        case _:
            text = (
                f"Moved {moved}{left} to {there}"
                if target
                else f"Took {moved} out{left.replace('from', 'of', 1)}"
            )
    return printable(f"{text}.")


def _title_notes(line: LogLine) -> list[str]:
    notes = [f"The name of {_listed([each])} no longer shows." for each in line.merged if each.is_named]
    if line.merged and line.target and line.name == line.target.title:
        notes.append(
            f"It keeps its title. To let its articles choose: shimai event rename {line.target.id} --clear"
        )
    return list(map(printable, notes))


def _listed(things: Iterable[Mention | Quote]) -> str:
    titled = ((each.id, each.title if isinstance(each, Mention) else each.headline) for each in things)
    texts = [f"{its_id} “{title}”" if title else its_id for its_id, title in titled]
    more = f" and {len(texts) - MOST_LISTED} more" if len(texts) > MOST_LISTED else ""
    return ", ".join(texts[:MOST_LISTED]) + more
