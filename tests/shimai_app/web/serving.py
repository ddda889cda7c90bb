"""Real servers, and the news that the tests give them."""

import os
import re
import socket
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import uvicorn

from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai_app.web.api.routing import Backend
from shimai_app.web.app import create_app
from tests.agents.driving import COMMAND, PATIENCE, eventually
from tests.servers.hosting import skip_if_quick

REFRESH_MILLISECONDS = 15_000
QUICK_PACE = {"SHIMAI_CLUSTER_SECONDS": "0.5", "SHIMAI_DESCRIBE_SECONDS": "0.2"}
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"

BRIDGE_TEXTS = [
    "宁夏固原市原州区清水河大桥今晨发生垮塌，两辆货车坠河。固原消防已赶到清水河大桥现场搜救。",
    "记者从固原市应急管理局获悉，清水河大桥垮塌事故已有3人获救，原州区仍在搜救坠河货车司机。",
    "固原市成立调查组，调查清水河大桥垮塌原因。初步判断，坠河货车超载，原州区已封闭周边道路。",
    "清水河大桥垮塌后，固原市连夜排查全市桥梁。原州区交通局表示，坠河货车已经打捞出水。",
]


def bridge_collapse(**fields):
    """Four reports of one invented incident."""
    return [
        {
            "id": f"bridge/{number}",
            "title": f"固原清水河大桥垮塌 {angle}",
            "content": text,
            "source": f"媒体{number}",
            "published_at": f"2025-09-21T1{number}:00:00+08:00",
        }
        | fields
        for number, (angle, text) in enumerate(
            zip(["货车坠河", "3人获救", "调查组成立", "全市排查桥梁"], BRIDGE_TEXTS, strict=True)
        )
    ]


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value.path().read_bytes()


class Site(httpx.Client):
    process: subprocess.Popen
    folder: Path

    def kill(self):
        """The server, its agents and their pool, all at once."""
        server = psutil.Process(self.process.pid)
        for process in (server, *server.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def read(self, path, **parameters):
        return self.get(f"/api{path}", params=parameters).raise_for_status().json()

    def cards(self, **parameters):
        lines = self.read("/board", dormant=True, **parameters)["lines"]
        return [card for line in lines for card in line["events"]]

    def event_of(self, article_id):
        return self.read("/article", id=article_id)["event_id"]


@contextmanager
def serving(folder, verb=("serve",), **settings):
    skip_if_quick()
    log = folder.with_suffix(".log")
    log.unlink(missing_ok=True)  # a killed server's children may still write to the old one
    with log.open("w") as stderr:
        command = [COMMAND, *verb, "--port", "0", "--data", folder]
        process = subprocess.Popen(command, stderr=stderr, env=os.environ | QUICK_PACE | settings)

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"http://127\.0\.0\.1:\d+(?= )", log.read_text())

    try:
        with Site(base_url=eventually(address)[0], timeout=PATIENCE, trust_env=False) as site:
            site.process, site.folder = process, folder
            yield site
    finally:
        process.terminate()
        process.wait(PATIENCE)


@contextmanager
def reading(folder):
    """The same site in this process, with no owner to change what the folder holds."""
    with closing(SqliteCatalog(folder)) as catalog, socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(Backend(catalog, inbox=None)), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            with Site(base_url=address, timeout=PATIENCE, trust_env=False) as site:
                yield site
        finally:
            server.should_exit = True
            thread.join(PATIENCE)
