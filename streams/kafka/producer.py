"""Sending messages. kafka-python's flush() is silent about failures, so every send is checked."""

from collections.abc import Iterable
from typing import NamedTuple

from kafka import KafkaProducer

from streams.kafka.broker_settings import KafkaSettings
from streams.kafka.topics import explained

BATCH_BYTES = 256 * 1024
# Long enough for the messages of one call to travel together.
LINGER_MS = 5
CLOSE_SECONDS = 2


class Message(NamedTuple):
    topic: str
    value: bytes
    key: bytes | None = None
    partition: int | None = None
    headers: tuple[tuple[str, bytes], ...] = ()


class Producer:
    """Any thread may send."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        with explained(settings, "connect"):
            self._producer = KafkaProducer(
                **settings.client_options(),
                acks="all",
                # Duplicates do no harm here. One request at a time keeps the order when one is retried.
                enable_idempotence=False,
                max_in_flight_requests_per_connection=1,
                batch_size=BATCH_BYTES,
                linger_ms=LINGER_MS,
                allow_auto_create_topics=False,
            )

    def send(self, messages: Iterable[Message]) -> None:
        """Returns once the brokers hold every one."""
        with explained(self._settings, "store a message"):
            sends = [
                self._producer.send(topic, value, key, list(headers), partition)
                for topic, value, key, partition, headers in messages
            ]
            for send in sends:
                send.get()

    def close(self) -> None:
        self._producer.close(timeout=CLOSE_SECONDS)
