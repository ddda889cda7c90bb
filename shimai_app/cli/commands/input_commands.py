"""The commands that take articles in: `run`, `publish`, `rejects`."""

from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.commands.server_commands import FollowOption, following_of
from shimai_app.cli.input_options import EncodingOption, FieldOption, FilesArgument, read_options
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.terminal import printable

if TYPE_CHECKING:
    from agents.following.source import Following
    from shimai.articles import Reject
    from streams.files import ReadOptions

app = typer.Typer()


@app.command()
def run(
    files: FilesArgument,
    data: DataOption = DEFAULT_DATA,
    field: FieldOption = None,
    encoding: EncodingOption = None,
    cluster_every: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Co-cluster after every N new articles.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Add articles and update the events. A later run goes on from there.

    Running a file again changes nothing, so after an interruption just run it
    again. The exit status is 1 when no article could be read.

    If another process owns the folder, the records are handed to it, and --json
    writes read, handed_over and refused.
    """
    from shimai_app.cli.ingestion import add_files

    add_files(DataFolder(data), files, read_options(field, encoding), cluster_every, as_json)


@app.command()
def publish(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", allow_dash=True, help="Files, folders or -, as for `shimai run`."
        ),
    ] = None,
    follow: FollowOption = None,
    data: Annotated[
        Path, typer.Option("--data", envvar="SHIMAI_DATA", help="Where --follow keeps its positions.")
    ] = DEFAULT_DATA,
    field: FieldOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Send articles to Kafka (SHIMAI_KAFKA_BROKERS), and create the topics if need be."""
    if not files and not follow:
        raise ShimaiError("name the files to publish, or a source with --follow")
    following = following_of(follow, field, encoding)
    if files:
        _publish_files(files, read_options(field, encoding), as_json)
    if following:
        _follow(DataFolder(data), following)


def _follow(folder: DataFolder, following: "Following") -> None:
    import asyncio
    import signal

    from agents.following.publishing import keep_publishing
    from streams.kafka.broker_settings import read_kafka_settings
    from streams.kafka.topic_inbox import KafkaInbox

    # Asyncio takes Ctrl-C as a cancellation, which lets the batch in hand finish.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as in a script's background job
        signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(KafkaInbox(read_kafka_settings())) as inbox:
        typer.echo(f"Sending what is new to {inbox.topics.raw} (Ctrl-C to stop)", err=True)
        asyncio.run(keep_publishing(folder, following, inbox))


def _publish_files(files: list[Path], options: "ReadOptions", as_json: bool) -> None:
    from agents.ingest import Summary
    from agents.sources import in_batches
    from shimai_app.cli.ingestion import Bar
    from shimai_app.cli.refusals import nothing_read, print_kept_rejects
    from streams.files import read_records
    from streams.kafka.broker_settings import read_kafka_settings
    from streams.kafka.topic_inbox import KafkaInbox

    bar = Bar("")
    records = bar.follow(lambda on_progress: read_records(files, options, on_progress))
    summary = Summary()
    with closing(KafkaInbox(read_kafka_settings())) as inbox, bar.progress:
        for batch in in_batches(records):
            summary.note_posted(len(batch), inbox.publish(batch))
            bar.stored(len(batch))
    read, refused = summary.outcomes.total(), summary.outcomes["refused"]
    if as_json:
        write_json_lines([{"read": read, "published": read - refused, "refused": refused}])
    print_kept_rejects(summary.first_rejects)
    typer.echo(
        f"Read {read:,}: {read - refused:,} sent to {inbox.topics.raw}, {refused:,} refused.", err=True
    )
    if read == refused:
        raise nothing_read(refused)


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
    from indexer.sqlite.folder_catalog import SqliteCatalog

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
