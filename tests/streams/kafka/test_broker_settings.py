import pytest

from shimai.errors import ShimaiError
from streams.kafka.broker_settings import KafkaSettings, read_kafka_settings

SECRET = "hunter2-hunter2"


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({}, "SHIMAI_KAFKA_BROKERS"),
        ({"BROKERS": f"me:{SECRET}@127.0.0.1:9092"}, "HOST:PORT"),
        ({"BROKERS": "127.0.0.1:9092", "PASSWORD": SECRET}, "together"),
        ({"BROKERS": "127.0.0.1:9092", "PREFIX": "a b"}, "SHIMAI_KAFKA_PREFIX"),
        ({"USERNAME": "me", "PASSWORD": SECRET, "SASL_MECHANISM": "PLAIN"}, "in the clear"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_shown(monkeypatch, settings, named):
    for name, value in settings.items():
        monkeypatch.setenv(f"SHIMAI_KAFKA_{name}", value)
    with pytest.raises(ShimaiError, match=named) as refusal:
        read_kafka_settings()
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize(
    ("settings", "protocol"),
    [
        ({}, "PLAINTEXT"),
        ({"tls": True}, "SSL"),
        ({"username": "me", "password": SECRET}, "SASL_PLAINTEXT"),
        ({"username": "me", "password": SECRET, "tls": True, "sasl_mechanism": "PLAIN"}, "SASL_SSL"),
    ],
)
def test_the_protocol_follows_from_the_settings(settings, protocol):
    settings = KafkaSettings(brokers="127.0.0.1:9092", **settings)
    options = settings.client_options()
    assert options["security_protocol"] == protocol
    assert bool(options["ssl_context"] and options["ssl_context"].check_hostname) == protocol.endswith("SSL")
    assert SECRET not in repr(settings)
