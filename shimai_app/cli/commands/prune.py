"""`shimai prune`."""

import time
from contextlib import closing
from datetime import UTC, datetime
from typing import Annotated

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption

app = typer.Typer()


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
    from agents.inbox import holds_the_events, submit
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
