"""Driving the real command from tests."""

import os
import subprocess
import sys
import time
from pathlib import Path

from shimai_app.cli.commands.server_commands import SAMPLE
from tests.servers.hosting import skip_if_quick

COMMAND = str(Path(sys.executable).with_name("shimai"))
SAMPLE_LINES = SAMPLE.read_bytes().splitlines()
# Only a hang takes this long, however loaded the machine is.
PATIENCE = 180


def shimai(*arguments, status=0, env=None, **options):
    skip_if_quick()
    done = subprocess.run(
        [COMMAND, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
        env=os.environ | (env or {}),
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def write_lines(path, lines):
    path.write_bytes(b"\n".join(lines) + b"\n")
    return path


def eventually(check, seconds=PATIENCE):
    """Polls until `check` returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return result
