"""`shimai briefing`."""

import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.reading_options import SinceOption, UntilOption, WatchOption, decodable, read_period
from shimai_app.cli.saving import STANDARD_OUTPUT, OutputOption, save

if TYPE_CHECKING:
    from indexer.briefing.records import Briefing, Language
    from indexer.scope import Scope

app = typer.Typer()

Format = Literal["html", "docx", "md", "json"]
FORMATS: dict[str, Format] = {".docx": "docx", ".md": "md", ".markdown": "md", ".json": "json"}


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
    from indexer.briefing.records import MOST_BYTES, read_briefing, without
    from indexer.scope import Scope

    form = "json" if as_json else _format_of(output)
    if as_json and output and _format_of(output) in ("docx", "md"):
        raise ShimaiError(f"--json cannot be written as {output}; end its name in .json")
    if day and (since or until):
        raise ShimaiError("--day is a whole period; give it, or --since and --until")
    if send:
        from agents.settings import required_alert_settings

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


def _format_of(output: Path | None) -> Format:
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

    from indexer.briefing.building import brief, period_of
    from indexer.opening import open_catalog
    from indexer.watches import known_watch, watches_of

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
