"""Reading a topic's first partition in order, outside any consumer group."""

from collections.abc import Iterator
from typing import Any

from kafka import KafkaConsumer, TopicPartition

from streams.kafka.broker_settings import KafkaSettings
from streams.kafka.topics import explained

# Short, as any other request on the connection waits behind an empty fetch.
FETCH_WAIT_MS = 20
POLL_MS = 1000


class Tail:
    """For one thread at a time."""

    def __init__(self, settings: KafkaSettings, topic: str) -> None:
        self._settings = settings
        self._partition = TopicPartition(topic, 0)
        with explained(settings, "connect"):
            self._consumer = KafkaConsumer(
                **settings.client_options(),
                enable_auto_commit=False,
                auto_offset_reset="earliest",
                allow_auto_create_topics=False,
                fetch_max_wait_ms=FETCH_WAIT_MS,
            )
        self._consumer.assign([self._partition])

    def seek(self, offset: int) -> None:
        self._consumer.seek(self._partition, offset)

    def end(self) -> int:
        with explained(self._settings, f"read {self._partition.topic}"):
            return int(self._consumer.end_offsets([self._partition])[self._partition])

    def read(self) -> Iterator[Any]:
        """The messages from where it stands, through at least the last one that is there now."""
        end = self.end()
        with explained(self._settings, f"read {self._partition.topic}"):
            while self._consumer.position(self._partition) < end:
                if messages := self._consumer.poll(POLL_MS).get(self._partition):
                    yield from messages
                else:
                    self.end()  # polling hides that the brokers are gone; this raises

    def close(self) -> None:
        self._consumer.close()
