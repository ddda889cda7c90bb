"""What travels on the article topics, and how it is kept under a default broker's limit.

A record that is too long is published as its article alone. An analysed article of over 900 kB compressed is
refused, and a refused record of over 800 kB loses its bytes.
"""

import zlib
from typing import NamedTuple

import msgspec

from shimai.analysis import AnalysedArticle
from shimai.articles import RawRecord, Reject
from streams.envelopes import Item, seal
from streams.kafka.producer import Message
from streams.kafka.topics import Topics

# A default broker takes 1,048,588 bytes, key and headers included.
MAX_VALUE_BYTES = 1_000_000
# Less, as the decision on an article adds to what analysis found.
MAX_ANALYSED_BYTES = 900_000
MAX_KEPT_PAYLOAD = 800_000
# JSON may spend six bytes on one.
MAX_QUOTED_PAYLOAD = 100_000
MAX_UNPACKED_BYTES = 64_000_000
MAX_SOURCE_CHARS = 1_000
SOURCE_HEADER = "source"


class Origin(NamedTuple):
    topic: str
    partition: int
    offset: int

    def __str__(self) -> str:
        return f"{self.topic}[{self.partition}]@{self.offset}"


def pack(value: bytes) -> bytes:
    return zlib.compress(value, level=1)


def unpack(value: bytes | None) -> bytes:
    """Raises ValueError for what `pack` did not write."""
    inflater = zlib.decompressobj()
    try:
        unpacked = inflater.decompress(value or b"", MAX_UNPACKED_BYTES)
    except zlib.error as error:
        raise ValueError(str(error)) from error
    if not inflater.eof:
        raise ValueError("it is cut off or too long")
    return unpacked


def within_limit(reject: Reject) -> Reject:
    if len(reject.payload) <= MAX_KEPT_PAYLOAD:
        return reject
    # A piece of a record could be mistaken for a whole one when it is tried again.
    reason = f"{reject.reason} (the record's {len(reject.payload):,} bytes are too many to keep)"
    return Reject(reject.source, reason, b"")


def analysed_message(topics: Topics, item: Item) -> Message:
    """For the one partition that the owner reads."""
    value = pack(seal(within_limit(item) if isinstance(item, Reject) else item))
    return Message(topics.analysed, value, partition=0)


def analysis_messages(topics: Topics, origin: Origin, record: RawRecord, item: Item) -> list[Message]:
    """What became of one raw message: an item for the owner, and a dead letter if it was refused."""
    if isinstance(item, AnalysedArticle):
        if len(value := pack(seal(item))) <= MAX_ANALYSED_BYTES:
            return [Message(topics.analysed, value, partition=0)]
        reason = f"with its analysis it takes {len(value):,} bytes, more than a Kafka message holds"
        item = Reject(record.source, reason, record.payload)
    assert isinstance(item, Reject)
    return [analysed_message(topics, item), dead_letter(topics, origin, item.reason, item.payload)]


def dead_letter(topics: Topics, origin: Origin, reason: str, payload: bytes) -> Message:
    letter = origin._asdict() | {
        "reason": reason,
        "record": payload[:MAX_QUOTED_PAYLOAD].decode(errors="replace"),
    }
    return Message(topics.rejected, msgspec.json.encode(letter), str(origin).encode())
