"""What is sent to others: `export`, `briefing` and `alerts`."""

import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from shimai.china_time import shown_time
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.reading_options import (
    EventOption,
    SinceOption,
    StoryOption,
    UntilOption,
    WatchOption,
    decodable,
    read_period,
)
from shimai_app.cli.saving import STANDARD_OUTPUT, LanguageOption, OutputOption, save
from shimai_app.cli.terminal import printable

if TYPE_CHECKING:
    from indexer.briefing.briefing_records import Briefing, Language
    from indexer.scope import Scope

app = typer.Typer()

Format = Literal["html", "docx", "md", "json"]
FORMATS: dict[str, Format] = {".docx": "docx", ".md": "md", ".markdown": "md", ".json": "json"}


@app.command()
def export(
    what: Annotated[Literal["events", "articles"], typer.Argument(help="What to make a row of.")],
    output: OutputOption = None,
    data: DataOption = DEFAULT_DATA,
    event: EventOption = None,
    story: StoryOption = None,
    watch: WatchOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    language: LanguageOption = "zh",
) -> None:
    """Write events or articles for Excel: xlsx, or CSV if the output is FILE.csv or -.

    An event's row has its id, title, state, heat, counts, times, key elements,
    keyphrases, best query with its precision, main outlets, story and series. An
    article's has its id, title, time, outlet, URL, event, story, the article that
    it reprints, keyphrases and text. Times are China's.

    CSV is UTF-8 with a byte order mark. So that Excel shows text as it is, ' is
    put before a cell that starts with = + - @ or a tab, and a tab after one that
    looks like a number or a date. Control characters are dropped, a cell is cut
    at 32,764 characters, and xlsx goes on in a new sheet after 1,048,575 rows.
    """
    from msgspec.structs import replace

    from indexer.opening import open_catalog
    from indexer.past import as_of, now_of
    from indexer.scope import Scope, event_filter
    from indexer.watch_lookup import known_watch, watched_by, watches_of
    from shimai_app.exports.downloads import articles_table, events_table
    from shimai_app.story_lookup import known_story

    form = _table_format(output)
    start, end = read_period(since, until)
    if what == "events" and (event, story) != (None, None):
        raise ShimaiError("--event and --story choose articles; use them with `shimai export articles`")
    with closing(open_catalog(DataFolder(data))) as catalog:
        watched = None if watch is None else known_watch(watches_of(catalog), watch)
        if what == "events":
            then = as_of(catalog, end)
            chosen = (
                event_filter(then, Scope(watch=watched), start, dormant=True) if watched or start else None
            )
            download = events_table(then, now_of(then), form, language, chosen)
        else:
            story_id = None if story is None else known_story(catalog, story).id
            only = replace(watched_by(watched), event_id=event, story_id=story_id, since=start, until=end)
            download = articles_table(catalog, only, form, language)
        save(download.chunks, output or Path(download.filename))


def _table_format(output: Path | None) -> Literal["csv", "xlsx"]:
    if output is None or output.suffix.lower() == ".xlsx":
        return "xlsx"
    if output == STANDARD_OUTPUT or output.suffix.lower() == ".csv":
        return "csv"
    raise ShimaiError(f"cannot tell the format of {output}; end its name in .csv or .xlsx")


@app.command()
def briefing(
    day: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="A day in China; the latest if left out."
        ),
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    watch: WatchOption = None,
    place: Annotated[str, typer.Option(callback=decodable, help="Only news at or within this place.")] = "",
    text: Annotated[str, typer.Option(callback=decodable, help="Only news with these words.")] = "",
    mute: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", callback=decodable, help="A routine story to leave out; may be repeated."),
    ] = None,
    omit: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An item or line to leave out; may be repeated.")
    ] = None,
    saved: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Take the briefing that --json wrote there.")
    ] = None,
    send: Annotated[bool, typer.Option("--send", help="Post it to the webhook.")] = False,
    output: OutputOption = None,
    as_json: JsonOption = False,
    data: DataOption = DEFAULT_DATA,
    language: Annotated[
        Literal["zh", "en"] | None, typer.Option(help="Of headings and labels: zh, or the webhook's if sent.")
    ] = None,
) -> None:
    """Write a period's briefing: HTML, or Word or Markdown if the output is FILE.docx or FILE.md.

    It has five leading items, 30 new and running events, up to ten more
    accidents, penalties and resignations, 20 lone reports, five routine series
    and ten passing mentions of a watched name, and counts the rest. Items are
    ordered by the heat that the period added, and more so if that was unusual or
    there were casualties.

    An item leads with its most typical plain report. A Before line is from before
    the period, an Also line adds something, and a Related line is another event
    of its story. Nothing later than the period is quoted.

    To leave items out, save --json, then give it to --from with --omit. Nothing
    moves up to fill a gap. --send tries once, and does not count as the daily
    briefing.
    """
    from indexer.briefing.briefing_records import MOST_BYTES, read_briefing, without
    from indexer.scope import Scope

    form = "json" if as_json else _briefing_format(output)
    if as_json and output and _briefing_format(output) in ("docx", "md"):
        raise ShimaiError(f"--json cannot be written as {output}; end its name in .json")
    if day and (since or until):
        raise ShimaiError("--day is a whole period; give it, or --since and --until")
    if send:
        from agents.owner_settings import required_alert_settings

        webhook = required_alert_settings()
    if saved is None:
        period = read_period(*(str(day.date()),) * 2) if day else read_period(since, until)
        scope = Scope(place=place, text=text, muted=tuple(mute or ()))
        whole = _build(data, period, scope, watch, language or (webhook.alert_language if send else "zh"))
    elif any((day, since, until, watch, place, text, mute, language)):
        raise ShimaiError("the briefing in --from has its period, scope and language; give none of them")
    else:
        with saved.open("rb") as file:
            whole = read_briefing(file.read(MOST_BYTES + 1))
    kept = without(whole, omit or ())
    if output or as_json or not send:
        _write(kept, form, output)
    if send:
        from agents.briefing_sink import alert_of
        from agents.webhook_sink import post

        if refusal := post(webhook, [alert_of(kept)]):
            raise ShimaiError(refusal.reason)
        print(f"The webhook took the briefing in the {webhook.service} format.", file=sys.stderr)


def _briefing_format(output: Path | None) -> Format:
    suffix = output.suffix.lower() if output else ""
    if suffix in (".doc", ".pdf"):
        raise ShimaiError(f"cannot write a {suffix} file; end its name in .html, .docx or .md")
    return FORMATS.get(suffix, "html")


def _build(
    data: Path,
    period: tuple[datetime | None, datetime | None],
    scope: "Scope",
    watch: str | None,
    language: "Language",
) -> "Briefing":
    from msgspec.structs import replace

    from indexer.briefing.briefing_builder import brief, period_of
    from indexer.opening import open_catalog
    from indexer.watch_lookup import known_watch, watches_of

    with closing(open_catalog(DataFolder(data))) as catalog:
        watched = None if watch is None else known_watch(watches_of(catalog), watch)
        return brief(catalog, period_of(catalog, *period), replace(scope, watch=watched), language)


def _write(briefing: "Briefing", form: Format, output: Path | None) -> None:
    import msgspec

    from shimai_app.exports.downloads import briefing_file

    if form == "json":
        save([msgspec.json.encode(briefing), b"\n"], output or STANDARD_OUTPUT)
    else:
        download = briefing_file(briefing, form)
        save(download.chunks, output or Path(download.filename))


@app.command()
def alerts(
    data: DataOption = DEFAULT_DATA,
    test: Annotated[bool, typer.Option("--test", help="Post a test message to the webhook instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List recent alerts, oldest first, and whether each was sent.

    An event bursts when it has SHIMAI_BURST_ARTICLES articles in 24 hours, has a
    burst score of 4, and is among the ten hottest that are not routine. It can
    alert again after 72 hours. A watch alerts once a day for an event, or once
    for a text and its reprints.

    Alerts that come together share a message, and at most 10 messages go in 10
    minutes. A restart or replay repeats none. An archive that is loaded gives one
    message, marked as old news; after three such in a day the rest are `skipped`.

    A failed post is retried after 1 s, doubling up to 5 minutes, and is `failed`
    after a day. `shimai run` retries for 5 s and leaves the rest to the next run.
    An alert whose content is refused fails alone. With Kafka, run this on the
    events worker's folder.
    """
    if test:
        return _post_test()
    from msgspec.structs import asdict

    from indexer.sqlite.alert_ledger import read_ledger
    from indexer.sqlite.database import open_database

    with closing(open_database(DataFolder(data))) as db:
        ledger = read_ledger(db)
    if as_json:
        shown = ("progress", "decided_at", "sent_at", "attempts", "error")
        return write_json_lines(asdict(e.alert) | {name: getattr(e, name) for name in shown} for e in ledger)
    for entry in ledger:
        alert = entry.alert
        when, cause = shown_time(alert.at), "; ".join(alert.rules) or alert.kind
        cells = (when, entry.progress, cause, alert.event_id or "-", alert.title, entry.error)
        print("\t".join(map(printable, cells)).rstrip())
    if not ledger:
        print("No alerts. They are raised while SHIMAI_WEBHOOK_URL is set.", file=sys.stderr)
    return None


def _post_test() -> None:
    from agents.owner_settings import required_alert_settings
    from agents.webhook_sink import post

    settings = required_alert_settings()
    if refusal := post(settings, []):
        raise ShimaiError(refusal.reason)
    print(f"The webhook took a test message in the {settings.service} format.", file=sys.stderr)
