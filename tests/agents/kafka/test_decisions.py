"""Ownership, publishing and restoring, on a broker but with no worker process."""

import asyncio
import random
import shutil
import sqlite3
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from agents.ingest import ingest
from agents.kafka.decision_log import Claim, Standing, decode_record, record_message
from agents.kafka.lease import DeposedError, Lease
from agents.owner import Owner
from agents.pool import complete
from indexer.decisions import EventDescribed, StoryDescribed
from indexer.sqlite import membership, outbox
from indexer.sqlite.database import open_database, transaction
from indexer.sqlite.event_store import load_series, stale_ids
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.outlet_credits import refresh_outlets
from indexer.sqlite.restore import restore
from indexer.sqlite.state_entries import read_entries, write_entry
from shimai.articles import Reject
from shimai.commands import Prune, Regroup
from shimai.errors import ShimaiError
from shimai.events.corrections import Merge, Rename
from shimai.events.identity import id_for
from shimai.events.records import Group, Hour
from shimai.folder import DataFolder
from shimai.outlets import BUNDLED
from shimai_app.cli.commands.server_commands import SAMPLE
from streams.files import read_records
from streams.kafka.messages import MAX_VALUE_BYTES
from streams.kafka.producer import Producer
from tests.folders.released import ON_KAFKA, PRUNED_CLOSES, TALLIES, fill_topics, released_folder
from tests.servers.kafka import Broker

SERIES = Group("s-daily", "每日通报")
STATE = [
    "SELECT * FROM articles JOIN texts USING (number) JOIN analyses USING (number) ORDER BY number",
    "SELECT * FROM events ORDER BY id",
    "SELECT * FROM stories ORDER BY id",
    "SELECT * FROM rejects",
    "SELECT * FROM entries WHERE key != 'epoch' ORDER BY key",
]


def state_of(folder):
    with closing(open_database(folder)) as db:
        return [db.execute(query).fetchall() for query in STATE]


def published_by(db):
    """Every change, and then the checkpoint."""
    records, after = [], 0
    while not records or not isinstance(records[-1], outbox.Checkpoint):
        changes, after, _, checkpoint = outbox.read_page(db, after, restorable=True)
        records += [*(change for _, change in changes), *filter(None, [checkpoint])]
    return records


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("archive"))
    ingest(folder, [*read_records([SAMPLE]), Reject("somewhere", "some reason", b"\xff")])
    with Owner.open(folder) as owner:
        first, second, third, fourth = (row[0] for row in owner.db.execute("SELECT id FROM events LIMIT 4"))
        owner.accept([Merge((first, second)), Rename(first, "合并")])
        owner.settle()
        [(lone,)] = owner.db.execute("SELECT min(number) FROM articles WHERE event_id IS NULL")
        story, absorbed = (membership.found(owner.db, lone, STORIES) for _ in range(2))
        membership.found_series(owner.db, SERIES)
        membership.tell(owner.db, {first: story, third: absorbed, lone: absorbed, fourth: SERIES.id})
        complete(owner.describer.describing())
        membership.merge_stories(owner.db, absorbed, story)
        complete(owner.describer.describing())
    return folder


@pytest.fixture
def take_over(tmp_path):
    """Makes the named folder's owner the owner of the topic."""
    broker = Broker()
    settings = broker.settings.model_copy(update={"session_seconds": 1})  # no test here keeps its claim alive

    async def take_over(name):
        folder = DataFolder(tmp_path / name)
        owner = stack.enter_context(Owner.open(folder, on_kafka=True))
        producer = stack.enter_context(closing(Producer(broker.settings)))
        lease = stack.enter_context(closing(Lease(folder, settings, producer, lambda: None)))
        await lease.claim()
        lease.bring_up_to_date(owner)

        async def publish():
            lease._confirmed_at = 0
            while lease.step() is not None:
                pass

        await publish()

        async def decide(key, value):
            write_entry(owner.db, f"test/{key}", value)
            await publish()

        return SimpleNamespace(
            folder=folder,
            lease=lease,
            decide=decide,
            decided=lambda: read_entries(owner.db, "test/", str),
            publish=publish,
        )

    take_over.broker = broker
    with ExitStack() as stack:
        yield take_over


def test_an_embedded_archive_is_published_and_a_replacement_has_the_same_state(archive, take_over, tmp_path):
    shutil.copytree(archive.root, tmp_path / "first")
    asyncio.run(take_over("first"))
    assert state_of(asyncio.run(take_over("second")).folder) == state_of(archive)


def test_a_released_owner_s_topic_restores_to_what_its_folder_migrates_to(take_over, tmp_path):
    def seen_in(folder):
        with closing(SqliteCatalog(folder)) as catalog:
            accounts = {each.id: each for each in (*catalog.events(), *catalog.stories())}
            return list(catalog.articles()), accounts

    fill_topics(take_over.broker)
    restored = seen_in(asyncio.run(take_over("empty")).folder)
    migrated = released_folder(ON_KAFKA, tmp_path / "migrated")
    with closing(open_database(migrated)) as db:
        refresh_outlets(db, BUNDLED)  # as its first owner would
    assert restored == seen_in(migrated)
    assert {TALLIES, PRUNED_CLOSES} < set(restored[1])
    assert seen_in(asyncio.run(take_over("next")).folder) == restored


def test_a_released_backup_catches_up_though_its_migration_made_changes(take_over, tmp_path):
    broker, backup = take_over.broker, released_folder(ON_KAFKA, tmp_path / "backup")
    with closing(sqlite3.connect(backup.database)) as db:
        sequence = outbox.last_sequence(db)
    fill_topics(broker)
    later = outbox.Change("entry", "test/a", None, {"key": "test/a", "value": b'"later"'})
    with closing(Producer(broker.settings)) as producer:
        producer.send([record_message(broker.topics.decisions, later, 1, sequence + 1)])
    assert asyncio.run(take_over("backup")).decided() == {"test/a": "later"}


def test_a_folder_from_another_archive_is_refused_and_left_alone(archive, take_over, tmp_path):
    shutil.copytree(archive.root, tmp_path / "other")

    async def scenario():
        await (await take_over("first")).decide("a", "1")
        await take_over("other")

    with pytest.raises(ShimaiError, match="different archives"):
        asyncio.run(scenario())
    assert state_of(DataFolder(tmp_path / "other")) == state_of(archive)


def test_a_folder_put_back_from_a_backup_catches_up(take_over, tmp_path):
    async def scenario():
        owner = await take_over("live")
        await owner.decide("a", "old")
        with closing(open_database(owner.folder)) as db:
            (tmp_path / "backup").mkdir()
            db.execute("VACUUM INTO ?", (str(DataFolder(tmp_path / "backup").database),))
        await owner.decide("a", "new")
        return (await take_over("backup")).decided()

    assert asyncio.run(scenario()) == {"test/a": "new"}


def test_what_a_deposed_owner_writes_is_overruled_and_then_written_over(take_over, monkeypatch):
    async def scenario():
        first = await take_over("first")
        await first.decide("a", "first")
        second = await take_over("second")
        await second.decide("a", "second")
        with pytest.raises(DeposedError):
            await first.publish()
        with monkeypatch.context() as patch:  # as if it had been frozen between its check and its send
            patch.setattr(Lease, "_listen", lambda self: None)
            first.lease._standing.epoch = 1
            await first.decide("a", "late")
            await first.decide("b", "late")
        await second.publish()
        await second.publish()
        return (await take_over("third")).decided()

    assert asyncio.run(scenario()) == {"test/a": "second"}
    broker = take_over.broker
    compacted = {each.key(): decode_record(each.value()) for each in broker.messages(broker.topics.decisions)}
    assert compacted[b"entry/test/a"].row["value"] == b'"second"'
    assert compacted[b"entry/test/b"].row is None


def test_the_first_claim_to_an_epoch_wins():
    standing = Standing()
    for offset, (token, epoch) in enumerate([("a", 1), ("b", 2), ("c", 2), ("a", 1)]):
        message = record_message("topic", Claim("archive", token), epoch)
        standing.hear(SimpleNamespace(**message._asdict(), offset=offset))
    assert (standing.epoch, standing.holder.token) == (2, "b")


@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
def test_a_restore_from_a_half_published_outbox_leaves_no_dangling_id(archive, tmp_path, share):
    with closing(open_database(archive)) as db:
        changes = [change for change in published_by(db) if isinstance(change, outbox.Change)]
    published = random.Random(1).sample(changes, int(share * len(changes)))
    with Owner.open(DataFolder(tmp_path)) as owner:
        restore(owner.db, [change for change in published if change.kind != "entry"])
        owner.catch_up()
        complete(owner.describer.describing())
        [(articles, dangling)] = owner.db.execute(
            "SELECT count(*), total(event_id NOT IN (SELECT id FROM events WHERE record IS NOT NULL) "
            "OR story_id NOT IN (SELECT id FROM stories WHERE record IS NOT NULL) "
            "OR event_id NOT NULL AND story_id IS NOT (SELECT story_id FROM events WHERE id = event_id) "
            "OR copy_of NOT IN (SELECT id FROM articles)) FROM articles"
        )
    assert (articles, dangling) == (sum(change.kind == "article" for change in published), 0)


def test_a_series_stays_routine_though_only_its_event_was_published(archive, tmp_path):
    with closing(open_database(archive)) as db:
        records = [each for each in published_by(db) if getattr(each, "key", "") != SERIES.id]
    with closing(open_database(DataFolder(tmp_path), create=True)) as db, transaction(db):
        restore(db, records)
        assert (load_series(db, SERIES.id), stale_ids(db, level=STORIES)) == (SERIES, [SERIES.id])


def test_a_replacement_knows_which_stories_were_still_to_be_described(archive, tmp_path):
    with closing(open_database(DataFolder(shutil.copytree(archive.root, tmp_path / "first")))) as db:
        membership.mark_changed(db, [SERIES.id], STORIES)
        records = published_by(db)
    with closing(open_database(DataFolder(tmp_path / "second"), create=True)) as db, transaction(db):
        restore(db, records)
        assert (stale_ids(db), stale_ids(db, level=STORIES)) == ([], [SERIES.id])


@pytest.mark.parametrize(("level", "described"), [(EVENTS, EventDescribed), (STORIES, StoryDescribed)])
@pytest.mark.parametrize(("hours", "is_whole"), [(50_000, True), (200_000, False)])
def test_a_record_with_an_article_in_each_of_very_many_hours_fits_a_message(
    level, described, hours, is_whole
):
    now, chance = datetime.now(UTC), random.Random(1)
    activity = [Hour(300_000 + hour, 1, 1, chance.random()) for hour in range(hours)]
    record = level.record(
        id="e", title="", reports=hours, copies=hours, outlets=1, first_at=now, last_at=now, activity=activity
    )
    message = record_message("topic", outbox.Change(level.kind, "e", described("e", 1, record), {}), 1, 1)
    assert len(message.value) <= MAX_VALUE_BYTES
    carried = getattr(decode_record(message.value).decision, level.kind)
    assert (carried == record, carried.activity[-1]) == (is_whole, activity[-1])


def test_the_fullest_checkpoint_fits_a_message():
    events = sorted(id_for("event", str(n), 0) for n in range(outbox.MOST_STALE))
    stories = sorted(id_for("story", str(n), 1) for n in range(outbox.MOST_STALE))
    assert len(record_message("topic", outbox.Checkpoint(0, 0, events, stories), 1).value) <= MAX_VALUE_BYTES


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8, 0.95])
def test_a_pruning_that_was_published_in_part_is_finished_by_the_replacement(archive, tmp_path, share):
    with Owner.open(DataFolder(shutil.copytree(archive.root, tmp_path / "first"))) as owner:
        *earlier, checkpoint = published_by(owner.db)
        [(before,)] = owner.db.execute("SELECT moment FROM articles ORDER BY moment LIMIT 1 OFFSET 70")
        sequence = outbox.last_sequence(owner.db)
        owner.accept([Prune(before)])
        while owner.prune_some(delivered=sequence):
            pass
        later = [change for _, change in outbox.read_page(owner.db, sequence, restorable=True).changes]
    with (
        Owner.open(DataFolder(tmp_path / "second")) as owner,
        closing(SqliteCatalog(owner.folder)) as catalog,
    ):
        restore(owner.db, [*earlier, checkpoint, *later[: int(share * len(later))]])
        owner.catch_up()
        owner.accept([Prune(before), Regroup()])  # the input that had not been committed comes again
        while owner.prune_some():
            pass
        owner.settle()
        assert all(event.copies == len(catalog.article_ids(event.id)) for event in catalog.events())
        assert catalog.status().articles == 25
