"""Saving an export."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import typer

from shimai.errors import ShimaiError

STANDARD_OUTPUT = Path("-")

OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="The file to write; - for standard output."),
]
LanguageOption = Annotated[Literal["zh", "en"], typer.Option(help="The language of headings and labels.")]


def can_be_a_file(path: Path) -> bool:
    """This and the next let a long command refuse its destination before the work."""
    return path != STANDARD_OUTPUT and not path.is_dir() and path.parent.is_dir()


def is_among(path: Path, inputs: Iterable[Path]) -> bool:
    return path.resolve() in map(Path.resolve, inputs)


def save(chunks: Iterable[bytes], path: Path) -> None:
    """A file is replaced only once the new one is whole."""
    if path == STANDARD_OUTPUT:
        sys.stdout.buffer.writelines(chunks)
        return
    if path.exists() and not path.is_file():
        raise ShimaiError(
            f"cannot write {path}: it is not a plain file; name a file, or - for standard output"
        )
    if not path.parent.is_dir():
        raise ShimaiError(f"cannot write {path}: there is no folder {path.parent}")
    unfinished = path.with_name(f"{path.name}.unfinished")
    try:
        with unfinished.open("wb") as file:
            file.writelines(chunks)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    print(f"Wrote {path}.", file=sys.stderr)
