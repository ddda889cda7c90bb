"""What released versions wrote. Never write these files again.

Both folders are release 0.1.0's, and expected.json is what that release showed of each.

format-1: the first 60 lines of the bundled sample and one broken line, a user dictionary, and a merge, a
detachment and a rename.

format-1-kafka: 32 lines of the sample and two model-written routine series, of which one was then pruned; the
same kinds of correction; a sent alert; and a rename that waits in the inbox. A worker owned it, and beside it
lie the messages of that worker's topics and the documents of its indices.
"""

import json
import lzma
import shutil
from contextlib import closing
from pathlib import Path

import msgspec

from indexer.elastic.bulk import Write, send
from shimai.folder import DataFolder
from streams.kafka.producer import Message, Producer

HERE = Path(__file__).parent
RELEASED = sorted(path.name for path in HERE.glob("format-*"))
ON_KAFKA = "format-1-kafka"
TALLIES, PRUNED_CLOSES = "s4503615ba3", "s90f5a396e7"  # its series


def unpacked(name, file):
    return lzma.decompress((HERE / name / f"{file}.xz").read_bytes())


def released_folder(name, root):
    folder = DataFolder(Path(shutil.copytree(HERE / name, root)))
    folder.database.write_bytes(unpacked(name, "shimai.sqlite"))
    return folder


def fill_topics(broker):
    """At their old offsets, as the broker's topics are new."""
    with closing(Producer(broker.settings)) as producer:
        for name, messages in msgspec.msgpack.decode(unpacked(ON_KAFKA, "topics.msgpack")).items():
            topic = getattr(broker.topics, name)
            producer.send(
                Message(topic, value, key, 0, tuple(map(tuple, headers))) for key, value, headers in messages
            )


def fill_indices(server):
    for index, kept in json.loads(unpacked(ON_KAFKA, "indices.json")).items():
        alias = f"{server.prefix}-{index}"
        template = {"index_patterns": [f"{alias}-v1-*"], "priority": 300, "template": kept["template"]}
        server.request("PUT", f"/_index_template/{alias}-v1", template)
        server.request("PUT", f"/{alias}-v1-000001", {"aliases": {alias: {}}})
        send(server, {index: [alias]}, (Write(index, *document) for document in kept["documents"]))
    server.request("POST", f"/{server.prefix}-*/_refresh")


def shown_by_release(name):
    """For each command, the rows of its --json."""
    return json.loads((HERE / name / "expected.json").read_text("utf-8"))


def assert_ids_and_corrections_hold(catalog, name):
    events, articles = (shown_by_release(name)[command] for command in ("events --all", "articles"))
    assert all(catalog.event(old["id"]) for old in events)
    [merged] = [old for old in events if old["merged_ids"]]
    assert set(merged["article_ids"]) <= set(catalog.article_ids(merged["merged_ids"][0]))
    [renamed] = [old for old in events if old["title"] == "改过的标题"]
    assert catalog.event(renamed["id"]).title == renamed["title"]
    [detached] = [old["id"] for old in articles if old["reason"].startswith("detached")]
    assert detached not in catalog.article_ids("ef9221a6c")  # the event that it left, in both folders
