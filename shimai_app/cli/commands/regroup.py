"""`shimai regroup`."""

from contextlib import closing

import typer

from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines

app = typer.Typer()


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
    from agents.inbox import submit, uses_kafka
    from indexer.sqlite.census import count_groups, count_moved, homes
    from indexer.sqlite.database import open_database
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
