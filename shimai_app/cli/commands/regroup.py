"""`shimai regroup`."""

import typer

from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines

app = typer.Typer()


@app.command()
def regroup(data: DataOption = DEFAULT_DATA, as_json: JsonOption = False) -> None:
    """Group the stored articles again by the present method. Ids and corrections hold."""
    from rich.console import Console

    from agents.regrouping import regroup_articles

    with Console(stderr=True).status("Regrouping"):
        done = regroup_articles(DataFolder(data))
    if done is None:
        figures = {}
        line = "Asked the running owner to regroup the articles. It does so beside its other work."
    else:
        figures = {
            "articles": done.articles,
            "moved": done.moved,
            "events_before": done.before.events,
            "events": done.after.events,
            "stories_before": done.before.stories,
            "stories": done.after.stories,
        }
        line = (
            "Regrouped {articles:,} articles, of which {moved:,} changed event. "
            "Events: {events:,} (were {events_before:,}). Stories: {stories:,} (were {stories_before:,})."
        )
    if as_json:
        write_json_lines([{"done": done is not None, **figures}])
    else:
        print(line.format(**figures))
