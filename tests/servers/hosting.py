"""What the servers that tests start have in common."""

import os
import shutil
import socket

import filelock
import platformdirs
import pytest

QUICK = "SHIMAI_TEST_QUICK"


class NoServerError(Exception):
    """A test that meets it is skipped, or fails on CI."""


def skip_if_quick():
    """Called by all that starts a server or the command, or reads real news, so no list of tests is kept."""
    if os.environ.get(QUICK):
        pytest.skip("--quick")


def installed(name, install):
    """A folder in the cache, which `install(folder)` fills the first time."""
    # Root runs OpenSearch as nobody, who cannot enter root's home.
    cache = platformdirs.site_cache_path("shimai") if is_root() else platformdirs.user_cache_path("shimai")
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / name
    with filelock.FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            shutil.rmtree(folder, ignore_errors=True)  # what an interrupted attempt left
            install(folder)
            (folder / "installed").touch()
    return folder


def is_root():
    return os.name == "posix" and os.geteuid() == 0


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def dying_with_us(command):
    """Where Linux offers it, the process ends with the thread that starts it, even after kill -9."""
    return ["setpriv", "--pdeathsig", "KILL", *command] if shutil.which("setpriv") else command
