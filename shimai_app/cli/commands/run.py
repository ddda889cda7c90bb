"""`shimai run`."""

from typing import Annotated

import typer

from shimai.folder import DataFolder
from shimai_app.cli.input_options import EncodingOption, FieldOption, FilesArgument, read_options
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption

app = typer.Typer()


@app.command()
def run(
    files: FilesArgument,
    data: DataOption = DEFAULT_DATA,
    field: FieldOption = None,
    encoding: EncodingOption = None,
    cluster_every: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Co-cluster after every N new articles.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Add articles and update the events. A later run goes on from there.

    Running a file again changes nothing, so after an interruption just run it
    again. The exit status is 1 when no article could be read.

    If another process owns the folder, the records are handed to it, and --json
    writes read, handed_over and refused.
    """
    from shimai_app.cli.ingestion import add_files

    add_files(DataFolder(data), files, read_options(field, encoding), cluster_every, as_json)
