"""Looking after a folder: `backup`, `prune`, `regroup`, `reindex` and `kibana`."""

import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.saving import save

app = typer.Typer()


@app.command()
def backup(
    destination: Annotated[Path, typer.Argument(help="A folder that is new or empty.")],
    data: DataOption = DEFAULT_DATA,
    off_kafka: Annotated[
        bool, typer.Option("--off-kafka", help="Make it a folder for `run` and `serve`.")
    ] = False,
) -> None:
    """Copy the data folder as it is now, while it is in use. The copy works with --data."""
    from indexer.sqlite.backup import back_up

    back_up(DataFolder(data), destination, off_kafka=off_kafka)
    typer.echo(f"Copied {data} to {destination}.", err=True)


@app.command()
def prune(
    older_than: Annotated[
        str,
        typer.Option(
            metavar="AGE", help="Such as 36h, 90d, 8w or 2y before now: by an article's date, or its arrival."
        ),
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Remove old articles for good, and the events, stories and refusals that are as old.

    An event or story goes with its last article, and takes its ids, name and
    corrections along. One that keeps some articles is described again from those.
    A pruned article that is sent again is stored again.
    """
    from agents.submitting import holds_the_events, submit
    from indexer.sqlite.database import open_database
    from indexer.sqlite.prune import count_older
    from shimai.commands import Prune, seconds_in

    try:
        before = max(0.0, time.time() - seconds_in(older_than))
    except ValueError as error:
        raise ShimaiError(f"--older-than: {error}; not {older_than!r}") from None
    folder, count = DataFolder(data), None
    if holds_the_events(folder):
        with closing(open_database(folder)) as db:
            count = count_older(db, before)
    amount = "the articles" if count is None else f"{count:,} articles"
    what = f"{amount} from before {datetime.fromtimestamp(before, UTC).astimezone():%Y-%m-%d %H:%M %z}"
    if dry_run:
        print(f"Would remove {what}.")
    elif submit(folder, Prune(before)):
        print(f"Removed {what}.")
    else:
        print(f"Asked the running owner to remove {what}.")


@app.command()
def regroup(data: DataOption = DEFAULT_DATA, as_json: JsonOption = False) -> None:
    """Group the stored articles again by the present method. Ids and corrections hold.

    Texts are not analysed again. If another process owns the folder, it is asked
    to do the work. If it is interrupted, run it again.

    --json writes done and, if that is true, articles, moved, events, stories,
    events_before and stories_before.
    """
    from rich.console import Console

    with Console(stderr=True).status("Regrouping"):
        figures = _regroup(DataFolder(data))
    if figures is None:
        line = "Asked the running owner to regroup the articles. It does so beside its other work."
    else:
        line = (
            "Regrouped {articles:,} articles, of which {moved:,} changed event. "
            "Events: {events:,} (were {events_before:,}). Stories: {stories:,} (were {stories_before:,})."
        )
    if as_json:
        write_json_lines([{"done": figures is not None, **(figures or {})}])
    else:
        print(line.format_map(figures or {}))


def _regroup(folder: DataFolder) -> dict[str, int] | None:
    from agents.submitting import submit, uses_kafka
    from indexer.sqlite.database import open_database
    from indexer.sqlite.status import count_groups, count_moved, homes
    from shimai.commands import Regroup

    if uses_kafka():
        submit(folder, Regroup())
        return None
    with closing(open_database(folder)) as db:
        before, old_homes = count_groups(db), homes(db)
        if not submit(folder, Regroup()):
            return None
        after = count_groups(db)
        return {
            "articles": len(old_homes),
            "moved": count_moved(db, old_homes),
            "events_before": before.events,
            "events": after.events,
            "stories_before": before.stories,
            "stories": after.stories,
        }


@app.command()
def reindex(data: DataOption = DEFAULT_DATA) -> None:
    """Build the search index again from the data folder. Searches go on meanwhile.

    On a search server it fills a new generation of indices, and then moves all
    aliases at once, so the server needs room for two copies. An interrupted
    attempt changes nothing for readers.
    """
    from indexer.opening import uses_search_server
    from indexer.sqlite.database import open_database
    from indexer.sqlite.term_refresh import terms_are_stale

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


@app.command()
def kibana(
    url: Annotated[
        str | None, typer.Option("--url", envvar="SHIMAI_KIBANA_URL", help="Kibana's address.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Write them to this NDJSON file (or -) instead, to import by hand."
        ),
    ] = None,
) -> None:
    """Install the data views and dashboards in Kibana.

    The dashboards are Hotspots, Event explorer, Story and Event, in the format of
    Kibana 8.9, and replace earlier copies. It logs in as SHIMAI_ELASTICSEARCH_*
    say. Only the outlets panel follows the time picker. In Discover, sort by
    _score to see the best matches first.
    """
    from indexer.elastic.server_settings import ServerSettings
    from indexer.kibana.install import install
    from indexer.kibana.saved_objects import saved_objects
    from shimai.environment import read_environment

    settings = read_environment(ServerSettings)
    if output is not None:
        save([saved_objects(settings.prefix)], output)
    elif url:
        print(*install(url, settings), sep="\n")
    else:
        raise ShimaiError("name Kibana with --url or SHIMAI_KIBANA_URL, or a file to write with --output")
