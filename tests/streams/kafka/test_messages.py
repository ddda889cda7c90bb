import json
import random
from contextlib import closing, suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.analyse_agent import analyse_batch
from shimai.articles import RawRecord, Reject
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from streams.envelopes import unseal
from streams.kafka.broker_settings import KafkaSettings
from streams.kafka.messages import (
    MAX_SOURCE_CHARS,
    MAX_UNPACKED_BYTES,
    MAX_VALUE_BYTES,
    SOURCE_HEADER,
    Origin,
    analysis_messages,
    pack,
    unpack,
)
from streams.kafka.producer import Message, Producer
from streams.kafka.topic_inbox import KafkaInbox
from streams.kafka.topics import Topics
from streams.limits import MAX_ARTICLE_CHARS, MAX_ID_BYTES
from streams.parsing import to_article
from tests.agents.driving import eventually
from tests.servers.kafka import Broker

TOPICS, ORIGIN = Topics.of(KafkaSettings()), Origin("raw", 2, 17)


def record_of(**fields):
    return RawRecord("here", json.dumps(fields, ensure_ascii=False).encode(), datetime.now(UTC))


@given(st.binary())
def test_any_bytes_are_an_item_or_a_value_error(value):
    assert unpack(pack(value)) == value
    for message in (value, pack(value), pack(value)[:-1]):
        with suppress(ValueError):
            assert unseal(unpack(message))


@pytest.mark.parametrize("size", [700_000, 3_000_000])
def test_a_refusal_and_its_dead_letter_fit_a_message_however_long_the_record(size):
    record = RawRecord("here", random.Random(1).randbytes(size), datetime.now(UTC))
    kept, letter = analysis_messages(TOPICS, ORIGIN, record, to_article(record))
    assert max(len(kept.value), len(letter.value)) <= MAX_VALUE_BYTES
    assert unseal(unpack(kept.value)).payload == (record.payload if size < MAX_VALUE_BYTES else b"")
    assert json.loads(letter.value).items() >= {"topic": "raw", "partition": 2, "offset": 17}.items()


def test_the_longest_article_is_carried_or_refused_but_never_oversized(tmp_path):
    noise = "".join(map(chr, random.Random(1).choices(range(0x4E00, 0x9FA5), k=MAX_ARTICLE_CHARS - 10)))
    record = record_of(title="乱码", content=noise)
    [envelope] = analyse_batch(DataFolder(tmp_path), 0, [record])
    assert len(envelope) > MAX_VALUE_BYTES
    messages = analysis_messages(TOPICS, ORIGIN, record, unseal(envelope))
    assert max(len(message.value) for message in messages) <= MAX_VALUE_BYTES
    item = unseal(unpack(messages[0].value))
    assert (item.payload == record.payload) if isinstance(item, Reject) else (item.article.content == noise)


def test_publishing_keys_by_id_and_sends_only_the_article_of_an_oversized_page():
    broker = Broker()
    page = record_of(id="a", title="标题", content="正文。", time="2024-05-01 08:00", html="x" * 2_000_000)
    with closing(KafkaInbox(broker.settings)) as inbox:
        assert inbox.publish([page, record_of(id="a", title="标题", content="更正。")]) == []
    first, second = broker.messages(broker.topics.raw)
    assert (first.key(), first.partition()) == (second.key(), second.partition())
    assert len(first.value()) <= MAX_VALUE_BYTES
    assert to_article(RawRecord("there", first.value(), page.arrived_at)) == to_article(page)


def test_a_send_that_fails_raises():
    broker = Broker()
    with closing(Producer(broker.settings)) as producer, pytest.raises(ShimaiError, match="cannot store"):
        producer.send([Message(broker.topics.raw, b"fine"), Message(broker.topics.raw, bytes(2_000_000))])


def test_a_refusal_that_comes_later_from_the_broker_raises_too():
    broker = Broker()
    broker.configure(broker.topics.raw, {"max.message.bytes": "1000"})
    messages = [Message(broker.topics.raw, bytes(2000)), Message(broker.topics.analysed, b"fine")]
    with closing(Producer(broker.settings)) as producer, pytest.raises(ShimaiError, match="TooLarge"):
        eventually(lambda: producer.send(messages))  # the new limit takes a moment


def test_the_broker_takes_the_largest_messages_that_shimai_sends_one_after_another():
    broker = Broker()
    value, key = random.Random(1).randbytes(MAX_VALUE_BYTES), b"k" * MAX_ID_BYTES
    largest = Message(broker.topics.raw, value, key, 0, ((SOURCE_HEADER, "𠀀".encode() * MAX_SOURCE_CHARS),))
    messages = [largest._replace(value=bytes(100_000)), largest, largest, largest._replace(value=b"small")]
    with closing(Producer(broker.settings)) as producer:
        producer.send(messages)
    assert [each.value() for each in broker.messages(broker.topics.raw)] == [each.value for each in messages]


def test_a_small_message_that_unpacks_to_too_much_is_refused():
    with pytest.raises(ValueError, match="too long"):
        unpack(pack(bytes(MAX_UNPACKED_BYTES + 1)))
