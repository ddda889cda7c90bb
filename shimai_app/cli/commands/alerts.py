"""`shimai alerts`."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from shimai.china_time import shown_time
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.terminal import printable

app = typer.Typer()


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
    from agents.settings import required_alert_settings
    from agents.webhook_sink import post

    settings = required_alert_settings()
    if refusal := post(settings, []):
        raise ShimaiError(refusal.reason)
    print(f"The webhook took a test message in the {settings.service} format.", file=sys.stderr)
