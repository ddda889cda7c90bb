"""`shimai watch`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict, replace

from shimai.folder import DataFolder
from shimai.search.watches import RemoveWatch, SaveWatch, Watch, checked
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import UntilOption, decodable, read_period
from shimai_app.cli.terminal import printable

watch = typer.Typer(no_args_is_help=True)
app = typer.Typer()
app.add_typer(watch, name="watch", help="Follow a company, a person or a place.")

LONE_SHOWN = 10

Name = Annotated[str, typer.Argument(metavar="NAME", callback=decodable, help="The watch's name.")]
Rules = Annotated[
    str | None,
    typer.Option(
        "--rules", callback=decodable, help="Such as '宁德时代 -股价; 曾毓群'. Without them, the name."
    ),
]
Aliases = Annotated[
    list[str] | None,
    typer.Option("--alias", callback=decodable, help="Another name for it; may be repeated."),
]
Alerts = Annotated[
    bool | None, typer.Option("--alerts/--no-alerts", help="Whether matches go to the webhook.")
]


@watch.command()
def add(
    name: Name,
    rules: Rules = None,
    alias: Aliases = None,
    alerts: Alerts = True,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Save a watch, for all readers.

    Rules are separated by ; , 、 or a line break. An article matches a rule if it
    has all of its terms and none of its -terms. An alias stands in for the name
    in each rule that has the name, or else is a rule of its own. A watch has at
    most 300 terms, and there can be 1,000 watches.
    """
    new = Watch(name=name, rules=rules or "", aliases=tuple(alias or ()), alerts=bool(alerts))
    new = checked(new, _saved(data, may_be_new=True))
    _submit(data, SaveWatch(new), f"Watching {new.name} ({new.id}).")


@watch.command()
def edit(
    name: Name,
    new_name: Annotated[str | None, typer.Option("--name", callback=decodable, help="A new name.")] = None,
    rules: Rules = None,
    alias: Aliases = None,
    alerts: Alerts = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Change what is given, and keep the rest. Aliases replace the old ones; --alias '' leaves none."""
    from indexer.watch_lookup import changeable_watch

    saved = _saved(data)
    given = {"name": new_name, "rules": rules, "aliases": tuple(alias) if alias else None, "alerts": alerts}
    old = changeable_watch(saved, name)
    changed = checked(replace(old, **{field: v for field, v in given.items() if v is not None}), saved)
    _submit(data, SaveWatch(changed), f"Changed {changed.name}.")


@watch.command()
def remove(name: Name, data: DataOption = DEFAULT_DATA) -> None:
    """Remove a watch."""
    from indexer.watch_lookup import changeable_watch

    old = changeable_watch(_saved(data), name)
    _submit(data, RemoveWatch(old.id), f"Removed {old.name}.")


@watch.command("list")
def list_watches(data: DataOption = DEFAULT_DATA, as_json: JsonOption = False) -> None:
    """List the watches: id, name, rules, aliases, and whether each alerts."""
    saved = _saved(data)
    if as_json:
        return write_json_lines(saved)
    for each in saved:
        notes = ["alerts" if each.alerts else "quiet", *["from SHIMAI_WATCH"] * each.from_setting]
        cells = (each.id, each.name, each.rules or "-", ", ".join(each.aliases) or "-", ", ".join(notes))
        print("\t".join(map(printable, cells)))
    return None if saved else print("No watches. Add one with `shimai watch add NAME`.", file=sys.stderr)


@watch.command()
def show(
    name: Name,
    days: Annotated[int, typer.Option("--days", min=1, max=366, help="How many days.")] = 30,
    until: UntilOption = None,
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Its articles a day against the period before, its events, stories, lone articles, outlets and names."""
    from indexer.opening import open_catalog
    from indexer.past import end_of_news
    from indexer.results import marked, read_reports
    from indexer.watch_lookup import known_watch, terms_of, watches_of
    from shimai_app.cli.search_views import print_coverage
    from shimai_app.coverage import coverage_of, period_of

    _, end = read_period(None, until)
    with closing(open_catalog(DataFolder(data))) as catalog:
        found, now = known_watch(watches_of(catalog), name), end_of_news(catalog)
        coverage = coverage_of(catalog, found, days, min(end or now, now))
        only = replace(period_of(found, days, coverage.until), lone=True)
        if as_json:
            lone_ids = [article.id for article in catalog.articles(only=only)]
            write_json_lines([asdict(coverage) | {"lone_article_ids": lone_ids}])
        else:
            latest = read_reports(catalog, only, (), LONE_SHOWN, newest=True).hits
            print_coverage(coverage, marked(catalog, latest, terms_of(found)))


def _saved(data: Path, *, may_be_new: bool = False) -> list[Watch]:
    """From the folder if it is the owner's, since a search server may lag behind it."""
    from agents.submitting import holds_the_events
    from indexer.opening import open_catalog
    from indexer.sqlite.database import open_database
    from indexer.sqlite.watch_store import read_watches
    from indexer.watch_lookup import watches_of

    folder = DataFolder(data)
    if holds_the_events(folder):
        with closing(open_database(folder, create=may_be_new)) as db:
            return read_watches(db)
    with closing(open_catalog(folder)) as catalog:
        return watches_of(catalog)


def _submit(data: Path, change: SaveWatch | RemoveWatch, done: str) -> None:
    from agents.submitting import submit

    applied = submit(DataFolder(data), change)
    print(printable(done) if applied else "Saved. The running worker or server will apply it in a moment.")
