"""Becoming the one owner on Kafka, and publishing decisions for as long as that lasts."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial

from msgspec.structs import replace

from agents.kafka.decision_log import Claim, Record, Standing, decode_record, record_message
from agents.owner import Owner
from agents.sinks import OutboxSink, insist
from indexer.decisions import version_of
from indexer.sqlite import outbox
from indexer.sqlite.database import transaction
from indexer.sqlite.outbox_decisions import EPOCH
from indexer.sqlite.rejects import undelivered
from indexer.sqlite.restore import restore
from indexer.sqlite.state_entries import read_entry, write_entry
from shimai.articles import Reject
from shimai.errors import ShimaiError, UnavailableError
from shimai.folder import DataFolder
from streams.kafka.broker_settings import KafkaSettings
from streams.kafka.producer import Producer
from streams.kafka.tail import Tail
from streams.kafka.topics import Topics

log = logging.getLogger("shimai.events")

BEATS_PER_SESSION = 5
WATCH_SECONDS = 0.5
# Reading the topic back after every batch would cost as much as writing it.
CONFIRM_SECONDS = 0.25


class DeposedError(ShimaiError):
    def __init__(self) -> None:
        super().__init__(
            "another worker has taken over the events, so this one stops; start it again to stand by"
        )


class Lease(OutboxSink):
    """It is also the sink for the topic, since a decision counts only if it was written under the lease."""

    name = "Kafka"
    restorable = True
    waits_out = (UnavailableError,)

    def __init__(
        self, folder: DataFolder, settings: KafkaSettings, producer: Producer, on_progress: Callable[[], None]
    ) -> None:
        super().__init__(folder, outbox.KAFKA)
        self._settings, self._topic = settings, Topics.of(settings).decisions
        self._producer, self._tail, self._on_progress = producer, Tail(settings, self._topic), on_progress
        self._standing = Standing()
        self._claim = Claim("", uuid.uuid4().hex)
        self._epoch = 0
        self._checkpoint: outbox.Checkpoint | None = None  # of the last page, if that was the outbox's last
        self._sent: outbox.Checkpoint | None = None  # if it is the last on the topic, but for signs of life
        self._confirmed_at = 0.0
        self.published_input = 0  # all that the input before this offset led to is on the topic

    async def claim(self) -> None:
        """Stands by for as long as another owner shows signs of life."""
        ours, our_epoch = outbox.read_publication(self.db), read_entry(self.db, EPOCH, int) or 0
        await insist(partial(self._survey, ours))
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
            await insist(partial(self._send, self._claim))
            await insist(self._listen)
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
        has_articles = self.db.execute("SELECT EXISTS (SELECT 1 FROM articles)").fetchone()[0]
        if has_articles and self._standing.newest and holder and holder.archive != ours.archive:
            raise ShimaiError(
                f"the data folder and the topic {self._topic} hold different archives, and one would "
                "overwrite the other; name an empty folder with --data, or set another SHIMAI_KAFKA_PREFIX"
            )

    async def _stand_by(self) -> None:
        """Silence is counted only while the brokers answer, so an outage deposes nobody."""
        heard, silence = -1, 0.0
        while not (self._standing.holder and self._standing.holder.released):
            if heard < 0:
                log.warning("Another worker may own the events. This one stands by until it falls silent.")
            silence = silence + WATCH_SECONDS if heard == self._standing.signs_of_life else 0
            if silence > self._settings.session_seconds:
                return
            heard = self._standing.signs_of_life
            await asyncio.sleep(WATCH_SECONDS)
            await insist(self._listen)
            self._on_progress()

    def bring_up_to_date(self, owner: Owner) -> int:
        """On the owner's thread, after the claim. It restores the folder if the topic is ahead of it.

        Returns the offset of the first input that is not yet applied.
        """
        db = owner.db
        ours = outbox.read_publication(db)
        is_ours = ours.archive == self._claim.archive
        # A migration's own changes must not make an old backup look as new as the topic.
        sequence = ours.migrated_at or outbox.last_sequence(db)
        stored = version_of(read_entry(db, EPOCH, int) or 0, sequence) if is_ours else 0
        with transaction(db), closing(Tail(self._settings, Topics.of(self._settings).analysed)) as analysed:
            if self._standing.newest > stored:
                log.info("Restoring the events from %s.", self._topic)
                restore(db, self._decisions())
            elif not is_ours:
                outbox.write_cursor(db, outbox.KAFKA, 0)
                outbox.write_publication(db, input_offset=0)
            if outbox.read_publication(db).input_offset > analysed.end():  # that topic has been made anew
                outbox.write_publication(db, input_offset=0)
            write_entry(db, EPOCH, self._epoch)
            outbox.write_publication(db, archive=self._claim.archive, migrated_at=0)
        owner.catch_up()
        self.cursor = outbox.read_cursor(db, outbox.KAFKA)
        return outbox.read_publication(db).input_offset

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
            await insist(partial(self._send, self._claim))

    def step(self) -> float | None:
        if time.monotonic() > self._confirmed_at + CONFIRM_SECONDS:
            self._confirm()
        if overruled := self._standing.overruled:
            # Writing over what a deposed owner wrote matters to the search server, and to compaction.
            keys = (key.decode().partition("/") for key in sorted(overruled))
            with transaction(self.db):
                outbox.publish_again(self.db, [(kind, key) for kind, slash, key in keys if slash])
            self._standing.overruled, self._caught_up_with, self._sent = set(), None, None
        pause = super().step()
        return CONFIRM_SECONDS if pause is None and self._checkpoint != self._sent else pause

    def deliver(self, page: outbox.Page) -> Sequence[Reject]:
        sent = {at: record_message(self._topic, change, self._epoch, at) for at, change in page.changes}
        self._checkpoint = None
        self._producer.send(filter(None, sent.values()))
        self._checkpoint = page.checkpoint
        if sent:
            self._sent = None
            self._on_progress()
        reason = "it is too large for a Kafka message, and stays in the data folder only"
        return [undelivered(change.kind, change.key, reason) for at, change in page.changes if not sent[at]]

    def on_save(self) -> None:
        outbox.write_publication(self.db, log_offset=self._standing.holder_offset)

    def release(self) -> None:
        """Spares a successor the wait."""
        with suppress(ShimaiError):
            self._send(replace(self._claim, released=True))

    def close(self) -> None:
        self._tail.close()
        super().close()

    def _confirm(self) -> None:
        """Sends the checkpoint, and makes sure that it stands on the topic ahead of any successor's claim."""
        if self._checkpoint and self._checkpoint != self._sent:
            self._send(self._checkpoint)
        self._listen()
        if self._standing.epoch != self._epoch:
            raise DeposedError
        self._sent, self._confirmed_at = self._checkpoint, time.monotonic()
        self.published_input = self._sent.input_offset if self._sent else self.published_input

    def _listen(self) -> None:
        for message in self._tail.read():
            self._standing.hear(message)

    def _send(self, record: Record) -> None:
        self._producer.send(filter(None, [record_message(self._topic, record, self._epoch)]))
