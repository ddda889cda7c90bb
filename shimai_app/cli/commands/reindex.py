"""`shimai reindex`."""

from contextlib import closing

import typer

from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption

app = typer.Typer()


@app.command()
def reindex(data: DataOption = DEFAULT_DATA) -> None:
    """Build the search index again from the data folder. Searches go on meanwhile.

    On a search server it fills a new generation of indices, and then moves all
    aliases at once, so the server needs room for two copies. An interrupted
    attempt changes nothing for readers.
    """
    from indexer.opening import uses_search_server
    from indexer.sqlite.database import open_database
    from indexer.sqlite.search_terms import terms_are_stale

    folder = DataFolder(data)
    with closing(open_database(folder)) as db:
        is_stale = terms_are_stale(db, folder)
    # A copy to the search server needs no lock, so the worker that owns the events can stay up.
    if is_stale or not uses_search_server():
        _cut_again(folder, is_stale)
    if uses_search_server():
        _copy_to_server(folder)


def _cut_again(folder: DataFolder, is_stale: bool) -> None:
    from agents.owner import Owner

    with Owner.open(folder) as owner:  # which cuts them again if they are stale
        if not is_stale:
            owner.catch_up(afresh=True)
        owner.settle()
    typer.echo(f"Indexed the articles of {folder.root} again.", err=True)


def _copy_to_server(folder: DataFolder) -> None:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn

    from agents.search_sink import SearchSink

    columns = (SpinnerColumn(), TextColumn("{task.completed:,} records copied"))
    console = Console(stderr=True)
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with closing(SearchSink(folder)) as sink, progress:
        task, server = progress.add_task("", total=None), sink.server
        sink.rebuild(lambda copied: progress.advance(task, copied))
    typer.echo(f"Built the indices {server.prefix}-* at {server.address} from {folder.root}.", err=True)
