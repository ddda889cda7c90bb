"""Becoming the one owner on Kafka, and publishing decisions for as long as that lasts."""

import asyncio
import logging
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from agents.kafka.decision_log import CHECKPOINT_KEY, Claim, Record, Standing, decode_record, record_message
from agents.owner import Owner
from agents.owner_thread import OwnerThread
from indexer.decisions import version_of
from indexer.sqlite import outbox
from indexer.sqlite.database import transaction
from indexer.sqlite.decisions import EPOCH
from indexer.sqlite.entries import read_entry, write_entry
from indexer.sqlite.restore import restore
from shimai.errors import ShimaiError
from streams.kafka.producer import Producer
from streams.kafka.settings import KafkaSettings
from streams.kafka.tail import Tail
from streams.kafka.topics import Topics

log = logging.getLogger("shimai.events")

BEATS_PER_SESSION = 5
WATCH_SECONDS = 0.5


class DeposedError(ShimaiError):
    def __init__(self) -> None:
        super().__init__(
            "another worker has taken over the events, so this one stops; start it again to stand by"
        )


class Tenure:
    """It reads the folder through `db`, its own connection, and so does not wait for the owner's thread."""

    def __init__(
        self,
        settings: KafkaSettings,
        producer: Producer,
        tail: Tail,
        db: sqlite3.Connection,
        on_progress: Callable[[], None],
    ) -> None:
        self._settings, self._topic = settings, Topics.of(settings).decisions
        self._producer, self._tail, self._db, self._on_progress = producer, tail, db, on_progress
        self._standing = Standing()
        self._claim = Claim("", uuid.uuid4().hex)
        self._epoch = 0
        self._published = self._noted = 0
        self._checkpoint: outbox.Checkpoint | None = None
        self._publishing = asyncio.Lock()

    async def claim(self) -> None:
        """Stands by for as long as another owner shows signs of life."""
        ours, our_epoch = outbox.read_publication(self._db), read_entry(self._db, EPOCH, int) or 0
        await asyncio.to_thread(self._survey, ours)
        while self._standing.holder != self._claim:
            holder = self._standing.holder
            # The folder's lock shows that its own last owner is gone.
            if holder and (holder.archive, self._standing.epoch) != (ours.archive, our_epoch):
                self._check_same_history(ours)
                await self._stand_by()
                self._check_same_history(ours)
            archive = self._standing.holder.archive if self._standing.holder else uuid.uuid4().hex
            self._claim = replace(self._claim, archive=archive)
            self._epoch = max(self._standing.epoch, our_epoch) + 1
            await asyncio.to_thread(self._send, self._claim)
            await asyncio.to_thread(self._listen)
        log.info("This worker owns the events, in epoch %d.", self._epoch)

    def _survey(self, ours: outbox.Publication) -> None:
        """Reads on from where the folder left off, or all of the topic if it is not the one that it knows."""
        for offset in (min(ours.log_offset, self._tail.end()), 0):
            self._standing = Standing()
            self._tail.seek(offset)
            self._listen()
            if offset == 0 or (self._standing.holder and self._standing.holder.archive == ours.archive):
                return

    def _check_same_history(self, ours: outbox.Publication) -> None:
        holder = self._standing.holder
        has_articles = self._db.execute("SELECT EXISTS (SELECT 1 FROM articles)").fetchone()[0]
        if has_articles and self._standing.newest and holder and holder.archive != ours.archive:
            raise ShimaiError(
                f"the data folder and the topic {self._topic} hold different archives, and one would "
                "overwrite the other; name an empty folder with --data, or set another SHIMAI_KAFKA_PREFIX"
            )

    async def _stand_by(self) -> None:
        heard, deadline = -1, 0.0
        while not (self._standing.holder and self._standing.holder.released):
            if heard < 0:
                log.warning("Another worker may own the events. This one stands by until it falls silent.")
            if heard != self._standing.signs_of_life:
                heard, deadline = (
                    self._standing.signs_of_life,
                    time.monotonic() + self._settings.session_seconds,
                )
            elif time.monotonic() > deadline:
                return
            await asyncio.sleep(WATCH_SECONDS)
            await asyncio.to_thread(self._listen)
            self._on_progress()

    def bring_up_to_date(self, owner: Owner) -> None:
        """On the owner's thread, after the claim. It restores the folder if the topic is ahead of it."""
        db = owner.db
        ours = outbox.read_publication(db)
        is_ours = ours.archive == self._claim.archive
        # A migration's own changes must not make an old backup look as new as the topic.
        sequence = ours.migrated_at or outbox.last_sequence(db)
        stored = version_of(read_entry(db, EPOCH, int) or 0, sequence) if is_ours else 0
        with transaction(db):
            if self._standing.newest > stored:
                log.info("Restoring the events from %s.", self._topic)
                restore(db, self._decisions())
                owner.rebuild()
            elif not is_ours:
                outbox.write_publication(db, sequence=0, input_offset=0)
            write_entry(db, EPOCH, self._epoch)
            outbox.write_publication(db, archive=self._claim.archive, migrated_at=0)
        self._published = outbox.read_publication(db).sequence

    def _decisions(self) -> Iterator[outbox.Change | outbox.Checkpoint]:
        self._standing = Standing()
        self._tail.seek(0)
        for message in self._tail.read():
            self._on_progress()
            if self._standing.hear(message) and not isinstance(record := decode_record(message.value), Claim):
                yield record

    async def keep_beating(self) -> None:
        while True:
            await asyncio.sleep(self._settings.session_seconds / BEATS_PER_SESSION)
            await asyncio.to_thread(self._send, self._claim)

    async def publish(self) -> None:
        """Returns once all that is committed stands on the topic ahead of any successor's claim."""
        async with self._publishing:
            await asyncio.to_thread(self._drain_outbox)

    async def take_stock(self, thread: OwnerThread) -> None:
        """Notes how far publishing has come, and queues again each key that a deposed owner wrote.

        Writing over those matters to the search server, and to compaction, which keeps a key's last message.
        """
        async with self._publishing:
            overruled, self._standing.overruled = self._standing.overruled, set()
            if CHECKPOINT_KEY in overruled:
                self._checkpoint = None
            published, offset = self._published, self._standing.holder_offset

        def note(owner: Owner) -> None:
            keys = (key.decode().partition("/") for key in sorted(overruled))
            with transaction(owner.db):
                outbox.publish_again(owner.db, [(kind, key) for kind, slash, key in keys if slash])
                outbox.write_publication(owner.db, sequence=published, log_offset=offset)

        if overruled or published != self._noted:
            await thread.call(note)
            self._noted = published

    def _drain_outbox(self) -> None:
        self._confirm()
        while True:
            page = outbox.read_page(self._db, self._epoch, self._published)
            messages = (record_message(self._topic, change, self._epoch, at) for at, change in page.changes)
            self._producer.send(filter(None, messages))
            self._published = page.sequence
            if page.changes:
                self._on_progress()
                self._checkpoint = None
            if page.checkpoint:
                break
        if page.checkpoint != self._checkpoint:
            self._send(page.checkpoint)
            self._checkpoint = page.checkpoint
            self._confirm()

    def release(self) -> None:
        """Spares a successor the wait."""
        self._send(replace(self._claim, released=True))

    def _confirm(self) -> None:
        self._listen()
        if self._standing.epoch != self._epoch:
            raise DeposedError

    def _listen(self) -> None:
        for message in self._tail.read():
            self._standing.hear(message)

    def _send(self, record: Record) -> None:
        self._producer.send(filter(None, [record_message(self._topic, record, self._epoch)]))
