"""Apache Kafka for tests: the brokers that SHIMAI_TEST_KAFKA_BROKERS names, or one started on loopback."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, OffsetAndMetadata, TopicPartition
from kafka.admin import ConfigResource
from kafka.errors import NoError, RetriableError

from streams.kafka.broker_settings import KafkaSettings
from streams.kafka.topics import ensure_topics
from tests.agents.driving import PATIENCE, eventually
from tests.servers.hosting import NoServerError, dying_with_us, free_ports, installed, skip_if_quick
from tests.servers.stub import self_signed

VERSION = "4.3.1"
USERNAME, PASSWORD = "shimai", "a-password-for-these-tests"
PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")

# Limits, such as the size of a message, stay at their defaults.
PROPERTIES = """
process.roles=broker,controller
node.id=1
log.dirs={folder}/data
listeners={listeners},CONTROLLER://{controller}
advertised.listeners={listeners}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@{controller}
listener.security.protocol.map={protocols},CONTROLLER:PLAINTEXT
auto.create.topics.enable=false
offsets.topic.replication.factor=1

# So that no test waits for the broker.
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
log.cleaner.backoff.ms=500
log.cleaner.dedupe.buffer.size=8388608
log.initial.task.delay.ms=0
log.retention.check.interval.ms=1000
broker.heartbeat.interval.ms=500
num.network.threads=1
num.io.threads=2

ssl.keystore.type=PEM
ssl.keystore.location={folder}/broker.pem
ssl.truststore.type=PEM
ssl.truststore.location={folder}/client.pem
listener.name.ssl.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
"""
LOGINS = """
KafkaServer {{
  org.apache.kafka.common.security.scram.ScramLoginModule required;
  org.apache.kafka.common.security.plain.PlainLoginModule required user_{username}="{password}";
}};
"""


def find_kafka():
    """The folder of the broker's jars, resolved into the cache now if need be."""
    skip_if_quick()
    if not shutil.which("java"):
        raise NoServerError("no Kafka broker: install Java 17 or newer, or set SHIMAI_TEST_KAFKA_BROKERS")
    return installed(f"kafka-{VERSION}", _resolve)


def _resolve(folder):
    if not shutil.which("mvn"):
        raise NoServerError("no Kafka broker: install Maven, or set SHIMAI_TEST_KAFKA_BROKERS")
    folder.mkdir()
    shutil.copy(Path(__file__).with_suffix(".xml"), folder / "pom.xml")
    options = ["--batch-mode", "--quiet", f"-Dkafka.version={VERSION}", f"-DoutputDirectory={folder}"]
    command = ["mvn", *options, "dependency:copy-dependencies"]
    resolved = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if resolved.returncode:
        raise NoServerError(f"Maven could not resolve Kafka: {(resolved.stdout + resolved.stderr)[:1000]}")


class KafkaServer:
    """One KRaft node, with a listener for each protocol. Only the SSL one asks for a client's certificate."""

    def __init__(self):
        self._jars, self.process = find_kafka(), None
        self._folder = folder = Path(tempfile.mkdtemp(prefix="shimai-kafka-"))
        atexit.register(self.close)
        self.certificate = self_signed(folder / "broker.pem")
        self.client_certificate = self_signed(folder / "client.pem")
        controller, *addresses = (f"127.0.0.1:{port}" for port in free_ports(1 + len(PROTOCOLS)))
        self.addresses = dict(zip(PROTOCOLS, addresses, strict=True))
        properties = PROPERTIES.format(
            folder=folder,
            controller=controller,
            listeners=",".join(f"{name}://{address}" for name, address in self.addresses.items()),
            protocols=",".join(f"{name}:{name}" for name in PROTOCOLS),
        )
        (folder / "server.properties").write_text(properties)
        (folder / "logins.conf").write_text(LOGINS.format(username=USERNAME, password=PASSWORD))
        users = [f"--add-scram=SCRAM-SHA-{bits}=[name={USERNAME},password={PASSWORD}]" for bits in (256, 512)]
        options = ["--config=server.properties", f"--cluster-id={uuid.uuid4().hex[:22]}", *users]
        if self._java("kafka.tools.StorageTool", "format", *options).wait(PATIENCE):
            raise NoServerError(f"Kafka's storage could not be formatted: {self.log[-2000:]}")
        self.start()

    def _java(self, *arguments):
        # A short life never repays the optimising compiler.
        options = ["-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
        options += ["-Djava.net.preferIPv4Stack=true", "-Djava.security.auth.login.config=logins.conf"]
        command = ["java", *options, f"-Djava.io.tmpdir={self._folder}", "-cp", self._jars / "*", *arguments]
        with (self._folder / "output.log").open("wb") as log:
            return subprocess.Popen(
                dying_with_us(command), cwd=self._folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    @property
    def log(self):
        return (self._folder / "output.log").read_text(errors="replace")

    def start(self):
        """Also after it has ended, on the same ports and data."""
        self.process = self._java("kafka.Kafka", "server.properties")
        deadline = time.monotonic() + PATIENCE
        while "Kafka Server started" not in self.log:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise NoServerError(f"Kafka did not start: {self.log[-2000:]}")
            time.sleep(0.1)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        if self.process:
            self.kill()
        shutil.rmtree(self._folder, ignore_errors=True)


@functools.cache
def shared_server():
    """No test may stop it."""
    return KafkaServer()


class Stored:
    """A message as the broker holds it."""

    def __init__(self, record):
        self._record = record

    def key(self):
        return self._record.key

    def value(self):
        return self._record.value

    def partition(self):
        return self._record.partition

    def offset(self):
        return self._record.offset


def broker_address():
    skip_if_quick()
    return os.environ.get("SHIMAI_TEST_KAFKA_BROKERS") or shared_server().addresses["PLAINTEXT"]


def new_settings(address=None, **settings):
    """With a prefix that no other test has."""
    prefix = f"test-{uuid.uuid4().hex[:8]}"
    return KafkaSettings(brokers=address or broker_address(), prefix=prefix, session_seconds=6, **settings)


class Broker:
    """Topics of a test's own, on the given server or on the one that tests share."""

    def __init__(self, server=None):
        self.settings = new_settings(server and server.addresses["PLAINTEXT"])
        self.topics = ensure_topics(self.settings)

    @property
    def environment(self):
        names = ("brokers", "prefix", "session_seconds")
        return {f"SHIMAI_KAFKA_{name.upper()}": str(getattr(self.settings, name)) for name in names}

    def client(self, kind=KafkaAdminClient, **options):
        return closing(kind(bootstrap_servers=self.settings.addresses, **options))

    def send(self, topic, values, **options):
        """As a crawler would, to the first partition. It leaves the limit on size to the broker."""
        options |= {"max_request_size": 8_000_000, "enable_idempotence": False}
        with self.client(KafkaProducer, max_in_flight_requests_per_connection=1, **options) as producer:
            for sent in [producer.send(topic, value, b"crawler", partition=0) for value in values]:
                sent.get(PATIENCE)

    def _ends(self, topic):
        with self.client(KafkaConsumer) as consumer:
            numbers = consumer.partitions_for_topic(topic)
            return consumer.end_offsets([TopicPartition(topic, number) for number in numbers])

    def messages(self, topic):
        ends, records = self._ends(topic), []
        with self.client(KafkaConsumer, auto_offset_reset="earliest", fetch_max_wait_ms=20) as consumer:
            consumer.assign(list(ends))
            while any(consumer.position(partition) < end for partition, end in ends.items()):
                records += [record for batch in consumer.poll(1000).values() for record in batch]
        return list(map(Stored, records))

    def configure(self, topic, configs):
        with self.client() as admin:
            assert admin.alter_configs([ConfigResource("topic", topic, configs)]) == {"topic": {topic: "OK"}}

    def _about_group(self, ask, role, *arguments):
        """A broker that has just started takes a moment to know about groups."""

        def answer():
            with self.client() as admin, suppress(RetriableError):
                return [ask(admin, f"{self.settings.prefix}-{role}", *arguments)]

        return eventually(answer)[0]

    def shares(self, role):
        """How many partitions each member of the role's group has. None while they are being dealt."""
        [group] = self._about_group(lambda admin, group: admin.describe_groups([group]), role).values()
        if group["group_state"] != "Stable":
            return None
        assigned = (member["member_assignment"]["assigned_partitions"] for member in group["members"])
        return sorted(sum(len(topic["partitions"]) for topic in topics) for topics in assigned)

    def lag(self, role, topic):
        """How many messages the role's group has not committed."""
        [committed] = self._about_group(KafkaAdminClient.list_group_offsets, role).values()
        offsets = {partition: max(each.offset, 0) for partition, each in committed.items()}
        return sum(end - offsets.get(partition, 0) for partition, end in self._ends(topic).items())

    def rewind(self, role, topic):
        """Sets a stopped role's offsets to 0. The broker refuses until it knows that the group is empty."""
        offsets = dict.fromkeys(self._ends(topic), OffsetAndMetadata(0, "", -1))
        alter = KafkaAdminClient.alter_group_offsets
        eventually(lambda: set(self._about_group(alter, role, offsets).values()) == {NoError})
