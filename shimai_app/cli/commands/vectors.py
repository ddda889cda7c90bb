"""`shimai vectors`: use ready-made word vectors in place of the learned ones."""

from pathlib import Path
from typing import Annotated

import typer

from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption

app = typer.Typer()
vectors_app = typer.Typer(
    help="Use your own word vectors in place of the learned ones.", no_args_is_help=True
)
app.add_typer(vectors_app, name="vectors")


@vectors_app.command()
def load(
    file: Annotated[Path, typer.Argument(help="word2vec binary (.bin), gensim KeyedVectors (.kv), or text.")],
    data: DataOption = DEFAULT_DATA,
    limit: Annotated[
        int, typer.Option(min=1, help="Keep this many words from the top of the file.")
    ] = 500_000,
) -> None:
    """Copy word vectors into the data folder. No more are then trained.

    Text may have word2vec's header line or, like GloVe, none. fastText's .bin is
    not read. A .kv file that refers to anything but KeyedVectors and numpy arrays
    is refused without being run.
    """
    from shimai.knowledge.vector_files import import_vectors

    words, dimensions = import_vectors(DataFolder(data), file, limit).matrix.shape
    typer.echo(f"Loaded {words:,} vectors of {dimensions} dimensions.")


@vectors_app.command()
def unload(data: DataOption = DEFAULT_DATA) -> None:
    """Go back to vectors learned from the stream."""
    from shimai.knowledge.vectors import vectors_path

    vectors_path(DataFolder(data)).unlink(missing_ok=True)
    typer.echo("Vectors will be learned from the stream.")
