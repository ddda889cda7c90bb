"""`shimai rejects`."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.input_options import EncodingOption, FieldOption, read_options
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.terminal import printable

if TYPE_CHECKING:
    from shimai.articles import Reject
    from streams.files import ReadOptions

app = typer.Typer()


@app.command()
def rejects(
    data: DataOption = DEFAULT_DATA,
    retry: Annotated[
        bool, typer.Option("--retry", help="Run them again, with any --field or --encoding given now.")
    ] = False,
    field: FieldOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the records that were refused, with where each came from and why.

    A place is file:line or file:sheet:row, and ends in #3 for the third record on
    a line. A JSON line has source and reason.

    A retry needs no access to the file, and counts relative dates from the
    refusal. It cannot mend broken syntax or a file that was refused whole: run
    that file again. Only a retry or pruning takes a record off the list.
    """
    from indexer.sqlite.catalog import SqliteCatalog

    if (field or encoding) and not retry:
        raise ShimaiError("--field and --encoding say how to read the records again; add --retry")
    folder = DataFolder(data)
    with closing(SqliteCatalog(folder)) as catalog:
        refused = list(catalog.rejects())
    if not refused:
        typer.echo("No record has been refused.", err=True)
    elif retry:
        _retry(folder, refused, read_options(field, encoding), as_json)
    elif as_json:
        write_json_lines(
            {"source": each.source, "reason": each.reason, "record": each.payload.decode(errors="replace")}
            for each in refused
        )
    else:
        for reject in refused:
            print(printable(f"{reject.source}: {reject.reason}"))


def _retry(folder: DataFolder, refused: "list[Reject]", options: "ReadOptions", as_json: bool) -> None:
    from indexer.sqlite.database import open_database
    from indexer.sqlite.rejects import refusal_times
    from shimai_app.cli.ingestion import add_again
    from streams.files import retry_record

    with closing(open_database(folder)) as db:
        times = refusal_times(db)
    # An analyst's correction that could not be applied is not an article, and stays as it is.
    tried = [each for each in refused if each.source != "correction"]
    records = [record for each in tried for record in retry_record(each, options, times.get(each.source))]
    add_again(folder, records, tried, as_json)
