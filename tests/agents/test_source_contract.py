"""What the loop relies on in every source."""

import asyncio
import json
from contextlib import closing
from datetime import UTC, datetime

import pytest

from agents.flow import Step, flow, until_one_ends
from agents.following.source import Following
from agents.kafka.consumer import TopicSource
from agents.kafka.metrics import Progress
from agents.sources import BATCH_RECORDS, Batch, InboxSource, from_files, in_batches, merged
from indexer.sqlite.database import open_database, transaction
from indexer.sqlite.inbox_table import SqliteInbox
from shimai.articles import RawRecord
from shimai.folder import DataFolder
from shimai.following import SourcesReport
from streams.files import read_records
from tests.agents.driving import PATIENCE
from tests.servers.feeds import feed_server
from tests.servers.kafka import Broker

LINES = [json.dumps({"title": "", "content": f"No. {n}"}).encode() for n in range(3 * BATCH_RECORDS)]


class Files:
    keeps_position = False

    def __init__(self, folder):
        self.path = folder.root / "news.jsonl"

    def put(self, lines):
        with self.path.open("ab") as file:
            file.writelines(line + b"\n" for line in lines)

    def open(self):
        return from_files(map(Batch, in_batches(read_records([self.path]))), lambda _: None), []


class Inbox:
    keeps_position = True

    def __init__(self, folder):
        self.folder = folder

    def put(self, lines):
        with closing(SqliteInbox(self.folder)) as inbox:
            inbox.post([RawRecord("post", line, datetime.now(UTC)) for line in lines])

    def open(self):
        return InboxSource(self.folder).batches(follow=True), []


class GrowingFile(Files):
    """Beside the inbox, as in a server."""

    keeps_position = True

    def open(self):
        folder = DataFolder(self.path.parent)
        followed = Following([str(self.path)]).batches(folder)
        return merged(InboxSource(folder).batches(follow=True), followed), []


class FolderOfTables:
    keeps_position = True

    def __init__(self, folder):
        self.folder, self.path = folder, folder.root / "crawls" / "news.csv"
        self.path.parent.mkdir()
        self.path.write_text("title,content\n")

    def put(self, lines):
        with self.path.open("a") as file:
            file.writelines(f",{json.loads(line)['content']}\n" for line in lines)

    def open(self):
        return Following([str(self.path.parent)]).batches(self.folder), []


class Feed:
    keeps_position = True

    def __init__(self, folder):
        self.folder, self.items = folder, []

    def put(self, lines):
        self.items += ({"content_text": json.loads(line)["content"]} for line in lines)
        self.server.pages["/"] = json.dumps(
            {"version": "https://jsonfeed.org/version/1", "items": self.items}
        )

    def open(self):
        return Following([self.server.url]).batches(self.folder), []


class Topic:
    keeps_position = True

    def __init__(self, _):
        self.broker = Broker()

    def put(self, lines):
        self.broker.send(self.broker.topics.analysed, lines)

    def open(self):
        source = TopicSource(
            self.broker.settings, Progress("events"), self.broker.topics.analysed, BATCH_RECORDS
        )
        return source.batches(), [source.run()]


@pytest.fixture(params=[Files, Inbox, GrowingFile, FolderOfTables, Feed, Topic])
def source(request, tmp_path, monkeypatch):
    monkeypatch.setenv("SHIMAI_FOLLOW_SECONDS", "0.05")
    with closing(open_database(DataFolder(tmp_path), create=True)) as db, feed_server() as server:
        source = request.param(DataFolder(tmp_path))
        source.db, source.server = db, server
        yield source


def read(source, until, fail_at=None):
    """Stores batches until one ends with the line `until`. Returns what it stored, batch by batch."""
    stored = []

    async def scenario():
        done = asyncio.Event()

        async def store(batch):
            items = [item for item in batch.items if not isinstance(item, SourcesReport)]
            lines = [item.payload if isinstance(item, RawRecord) else item.value for item in items]
            with transaction(source.db):
                batch.receipt(source.db)
                if fail_at in lines:
                    raise OSError("no room")
            stored.append(lines)
            if lines[-1:] == [until]:
                asyncio.get_running_loop().call_later(0.2, done.set)
            return batch

        batches, beside = source.open()
        await asyncio.wait_for(
            until_one_ends(flow(batches, [Step(store)], 4), done.wait(), *beside), PATIENCE
        )

    try:
        asyncio.run(scenario())
    except OSError:
        assert fail_at
    return stored


def joined(batches):
    return [line for batch in batches for line in batch]


def test_everything_comes_once_in_order_and_what_is_committed_does_not_come_again(source):
    source.put(LINES[:150])
    batches = read(source, until=LINES[149])
    assert joined(batches) == LINES[:150]
    assert max(map(len, batches)) <= BATCH_RECORDS + 1

    source.put(LINES[150:])
    assert joined(read(source, until=LINES[-1])) == (LINES[150:] if source.keeps_position else LINES)


def test_a_batch_that_was_not_stored_comes_again_with_all_behind_it(source):
    source.put(LINES)
    first = joined(read(source, until=LINES[-1], fail_at=LINES[100]))
    assert first == LINES[: len(first)] and 0 < len(first) <= 100
    second = joined(read(source, until=LINES[-1]))
    assert second == (LINES[len(first) :] if source.keeps_position else LINES)
