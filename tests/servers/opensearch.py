"""A real search server for tests: the one that is named, or an OpenSearch started on loopback.

Import `search_server_url` into a test module or a conftest.py to use it.
"""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import pytest

from tests.servers.hosting import NoServerError, free_ports, installed, is_root, skip_if_quick

VERSION = "3.5.0"
START_SECONDS = 600  # it takes 20 on an idle machine


@pytest.fixture(scope="session")
def search_server_url():
    skip_if_quick()
    return os.environ.get("SHIMAI_TEST_ELASTICSEARCH_URL") or _url_of_own_server()


@functools.cache  # pytest makes one fixture for each module that imports it; they share this server
def _url_of_own_server():
    prefix = find_opensearch()
    folder = Path(tempfile.mkdtemp(prefix="shimai-opensearch-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    process, url = start_opensearch(prefix, folder)
    atexit.register(lambda: (process.kill(), process.wait()))
    wait_until_ready(process, url, folder)
    return url


def find_opensearch():
    """The conda prefix that holds OpenSearch, installed in the cache now if need be."""
    if named := os.environ.get("SHIMAI_TEST_OPENSEARCH_HOME"):
        if not Path(named, "libexec", "opensearch").is_dir():
            raise NoServerError(f"SHIMAI_TEST_OPENSEARCH_HOME: {named} has no libexec/opensearch")
        return Path(named).absolute()
    return installed(f"opensearch-{VERSION}", _install)


def _install(prefix):
    if not shutil.which("micromamba"):
        raise NoServerError(
            "no search server: set SHIMAI_TEST_ELASTICSEARCH_URL or SHIMAI_TEST_OPENSEARCH_HOME, "
            "or install micromamba"
        )
    options = ["--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"]
    command = ["micromamba", "create", *options, f"opensearch={VERSION}"]
    created = subprocess.run(command, capture_output=True, text=True)
    if created.returncode:
        raise NoServerError(f"micromamba could not install OpenSearch: {created.stderr[-500:]}")


def start_opensearch(prefix, folder, java_options="-XX:TieredStopAtLevel=1"):
    """Returns the process and its URL at once. All that it writes goes under `folder`.

    The short life of a test run never repays the optimising compiler.
    """
    home = prefix / "libexec" / "opensearch"
    (home / "plugins").mkdir(exist_ok=True)
    for name in ("data", "logs", "tmp"):
        (folder / name).mkdir()
    config = shutil.copytree(home / "config", folder / "config")
    options = (config / "jvm.options").read_text()
    options = options.replace("logs/", f"{folder}/logs/").replace("DumpPath=data", f"DumpPath={folder}/data")
    (config / "jvm.options").write_text(options)
    http_port, transport_port = free_ports(2)
    (config / "opensearch.yml").write_text(
        "network.host: 127.0.0.1\n"
        f"http.port: {http_port}\n"
        f"transport.port: {transport_port}\n"
        "discovery.type: single-node\n"
        f"path.data: {folder}/data\n"
        f"path.logs: {folder}/logs\n"
        "cluster.routing.allocation.disk.threshold_enabled: false\n"
    )
    environment = os.environ | {
        "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
        "OPENSEARCH_PATH_CONF": str(config),
        "OPENSEARCH_TMPDIR": str(folder / "tmp"),
        "OPENSEARCH_JAVA_OPTS": f"-Xms512m -Xmx512m {java_options}",
    }
    with (folder / "output.log").open("wb") as log:
        process = subprocess.Popen(
            [home / "bin" / "opensearch"],
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **_hand_to_nobody(folder),
        )
    return process, f"http://127.0.0.1:{http_port}"


def _hand_to_nobody(folder):
    """OpenSearch refuses to run as root."""
    if not is_root():
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    for path in (folder, *folder.rglob("*")):
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def wait_until_ready(process, url, folder):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/_cluster/health?wait_for_status=yellow", timeout=60).close()
        except OSError:
            time.sleep(0.5)
        else:
            return
    raise NoServerError(f"OpenSearch did not start: {(folder / 'output.log').read_text()[-2000:]}")
