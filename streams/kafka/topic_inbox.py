"""The inbox as topics."""

from collections.abc import Sequence

import msgspec

from shimai.articles import RawRecord, Reject
from shimai.commands import Command
from streams.kafka.broker_settings import KafkaSettings
from streams.kafka.messages import MAX_SOURCE_CHARS, MAX_VALUE_BYTES, SOURCE_HEADER, analysed_message
from streams.kafka.producer import Message, Producer
from streams.kafka.topics import ensure_topics
from streams.parsing import to_article


class KafkaInbox:
    def __init__(self, settings: KafkaSettings) -> None:
        self.topics = ensure_topics(settings)
        self._producer = Producer(settings)

    def post(self, records: Sequence[RawRecord | Reject]) -> None:
        self.publish(records)

    def publish(self, records: Sequence[RawRecord | Reject]) -> list[Reject]:
        """Returns those that are no articles. They go straight to the owner, which keeps them."""
        results = [self._raw_message(each) if isinstance(each, RawRecord) else each for each in records]
        self._producer.send(
            analysed_message(self.topics, each) if isinstance(each, Reject) else each for each in results
        )
        return [each for each in results if isinstance(each, Reject)]

    def correct(self, command: Command) -> None:
        self._producer.send([analysed_message(self.topics, command)])

    def close(self) -> None:
        self._producer.close()

    def _raw_message(self, record: RawRecord) -> Message | Reject:
        article = to_article(record)
        if isinstance(article, Reject):
            return article
        # A whole saved page may be too long, while the article in it is not.
        value = record.payload if len(record.payload) <= MAX_VALUE_BYTES else msgspec.json.encode(article)
        if len(value) > MAX_VALUE_BYTES:
            return Reject(record.source, "it is longer than a Kafka message may be", record.payload)
        source = (SOURCE_HEADER, record.source[-MAX_SOURCE_CHARS:].encode())
        # By id, so that an article and its corrections stay in order.
        return Message(self.topics.raw, value, article.id.encode(), headers=(source,))
