import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import typer
from packaging.requirements import Requirement

from shimai_app.cli.command_group import build_app
from tests.servers import kafka

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def services(unavailable):
    compose = os.environ.get("SHIMAI_TEST_COMPOSE") or shutil.which("docker-compose")
    if not compose:
        unavailable("no docker-compose; put it on PATH or set SHIMAI_TEST_COMPOSE")
    command = [compose, "--env-file", os.devnull, "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT, timeout=60))["services"]


def test_every_published_port_is_on_loopback(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_every_lasting_service_restarts_and_has_a_health_check(services):
    for name in services.keys() - {"setup"}:
        assert services[name]["restart"] == "unless-stopped"
        assert services[name]["healthcheck"]["test"]


def test_only_the_owner_may_write_to_the_data_folder(services):
    mounts = [(name, each) for name, service in services.items() for each in service.get("volumes", [])]
    assert [name for name, each in mounts if each["source"] == "data" and not each.get("read_only")] == [
        "events"
    ]


def test_the_command_line_accepts_every_command_in_it(services):
    commands = typer.main.get_command(build_app()).commands
    ours = [service["command"] for service in services.values() if "build" in service]
    assert len(ours) == 5
    for name, *arguments in ours:
        commands[name].make_context(name, arguments)  # raises on what it does not know


def test_the_tests_run_the_broker_that_it_names(services):
    assert services["kafka"]["image"] == f"apache/kafka:{kafka.VERSION}"


def test_the_image_installs_the_versions_that_were_tested():
    [install] = re.findall(r"pip install.*", (ROOT / "Dockerfile").read_text())
    assert "--constraint /src/constraints.txt" in install
    assert "!constraints.txt" in (ROOT / ".dockerignore").read_text().splitlines()


@pytest.mark.parametrize("name", ["aiokafka", "faust-streaming", "kafka-python"])
def test_a_kafka_client_has_an_upper_bound_that_admits_the_tested_version(name):
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [allowed] = [each.specifier for each in map(Requirement, dependencies) if each.name == name]
    [tested] = re.findall(rf"^{name}==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    assert tested in allowed and "99" not in allowed
