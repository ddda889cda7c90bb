"""The topics, and creating those that are missing."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from kafka.errors import KafkaConnectionError, KafkaError, TopicAlreadyExistsError

from shimai.errors import ShimaiError, UnavailableError
from streams.kafka.broker_settings import ENV_PREFIX, KafkaSettings

log = logging.getLogger("shimai.worker")

MOST_REPLICAS = 3
# The lag gives an owner time to overwrite what a deposed one wrote, before compaction keeps only that.
_COMPACTED = {"cleanup.policy": "compact", "min.compaction.lag.ms": "3600000"}
# Without it a quiet topic is never compacted, and keeps the text of pruned articles.
_LONGEST_LAG, _DAY_MS, _UNLIMITED = "max.compaction.lag.ms", "86400000", str(2**63 - 1)


class Topics(NamedTuple):
    raw: str
    analysed: str
    rejected: str
    decisions: str

    @classmethod
    def of(cls, settings: KafkaSettings) -> "Topics":
        names = ("articles.raw", "articles.analysed", "articles.rejected", "events")
        return cls(*(f"{settings.prefix}.{name}" for name in names))


@contextmanager
def explained(settings: KafkaSettings, doing: str) -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        raise (UnavailableError if error.retriable else ShimaiError)(
            f"cannot {doing} on Kafka at {settings.brokers} ({error}); "
            f"check that it is up, and the {ENV_PREFIX} settings for TLS and SASL"
        ) from error


def _connect(settings: KafkaSettings) -> Any:
    """kafka-python only logs why it could not connect, and then raises a time-out."""
    causes: list[str] = []

    def note(record: logging.LogRecord) -> bool:
        if str(record.msg).startswith("Bootstrap connection"):
            causes.extend(str(each) for each in record.args or () if isinstance(each, Exception))
        return True

    library_log = logging.getLogger("kafka.net.manager")
    library_log.addFilter(note)
    try:
        return KafkaAdminClient(**settings.client_options())
    except KafkaError as error:
        # A broker hangs up as it refuses a login, and kafka-python often loses its last words.
        if settings.username and any("Authentication" in each or "disconnected" in each for each in causes):
            raise ShimaiError(
                f"Kafka at {settings.brokers} did not accept the login of {settings.username!r}; check "
                f"{ENV_PREFIX}USERNAME, _PASSWORD and _SASL_MECHANISM, and whether that port wants TLS"
            ) from error
        if causes:
            raise KafkaConnectionError(causes[0]) from error
        raise
    finally:
        library_log.removeFilter(note)


def ensure_topics(settings: KafkaSettings) -> Topics:
    topics = Topics.of(settings)
    with (
        explained(settings, "set up topics"),
        closing(_connect(settings)) as admin,
    ):
        for name in sorted(set(topics) - set(admin.list_topics())):
            options = {
                "num_partitions": settings.partitions if name == topics.raw else 1,
                "replication_factor": min(MOST_REPLICAS, len(admin.describe_cluster()["brokers"])),
                "configs": _COMPACTED | {_LONGEST_LAG: _DAY_MS} if name == topics.decisions else {},
            }
            with suppress(TopicAlreadyExistsError):  # another worker was quicker
                admin.create_topics({name: options}, wait_for_metadata=True)
        _check_compacted(admin, topics.decisions)
    return topics


def _check_compacted(admin: Any, topic: str) -> None:
    """A topic that an older Shimai or an operator made is given a longest lag, if it has none."""
    try:
        described = admin.describe_configs([ConfigResource("topic", topic)], config_filter="all")
    except KafkaError:
        return  # not every account may ask
    configs = {name: config["value"] for name, config in described.get("topic", {}).get(topic, {}).items()}
    policy = configs.get("cleanup.policy", "compact")  # a topic that is an instant old may not be known yet
    if policy != "compact":
        raise ShimaiError(
            f"the topic {topic} has cleanup.policy={policy}, so the broker would delete decisions that a "
            "replacement owner needs; set it to compact"
        )
    if configs.get(_LONGEST_LAG) == _UNLIMITED:
        outcomes = admin.alter_configs([ConfigResource("topic", topic, {_LONGEST_LAG: _DAY_MS})])["topic"]
        if outcomes[topic] != "OK":
            log.warning("Set %s on %s, or it may keep pruned articles for ever.", _LONGEST_LAG, topic)
