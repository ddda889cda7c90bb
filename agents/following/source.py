"""Feeds, lists of feeds, files and folders as one source. Each is polled at its own pace, and fails alone."""

import asyncio
import io
import logging
import os
import re
import sqlite3
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from pydantic import Field, PositiveFloat
from pydantic_settings import BaseSettings, SettingsConfigDict

from agents.following.polling import AT_ONCE, Fetcher, FollowedFeed, feed_url, shown
from agents.following.positions import PollError, Position, Taken, mark_of
from agents.following.tailing import FollowedPath, file_error
from agents.sources import Batch, Source, in_batches
from indexer.sqlite.database import open_database
from indexer.sqlite.state_entries import delete_entry, folder_id, read_entries, read_entry, write_entry
from shimai.environment import read_environment
from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai.following import REPORT_EVERY, SourceError, SourceKind, SourcesReport, SourceStatus
from streams.decoding import BLOCK_BYTES
from streams.feeds import listed_feeds, xml_kind
from streams.files import AUTOMATIC, ReadOptions
from streams.formats import text_in
from streams.limits import Refusal
from streams.values import storable

log = logging.getLogger("shimai.following")

# Keys of the follower's entries.
POSITIONS, HISTORIES = "position/", "source-histories"
FILE_SECONDS, LONGEST_FILE_SECONDS, LONGEST_BACK_OFF = 1, 30, 3600
# A large table is read again whenever it grows. Resting this many times as long bounds what that costs.
REST = 4
# The report on so many fits one Kafka message.
MOST_LISTED = 1000
TITLE_CHARS, MESSAGE_CHARS = 80, 500
_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:/")


class Pace(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SHIMAI_", env_ignore_empty=True)

    follow_seconds: PositiveFloat = Field(300, description="How often a followed feed is polled.")


@dataclass(frozen=True)
class Following:
    """What the operator named. A mistake that waiting cannot mend raises at once."""

    targets: Sequence[str]
    options: ReadOptions = AUTOMATIC

    def __post_init__(self) -> None:
        read_environment(Pace)
        for number, target in enumerate(self.targets, 1):
            if target in ("", "-") or (_SCHEME.match(target) and not feed_url(target)):
                raise ShimaiError(  # by number, as it may hold a secret
                    f"--follow number {number} is neither an http or https URL nor a path"
                )

    def batches(self, folder: DataFolder, positions: DataFolder | None = None) -> Source:
        """It never ends. The positions are entries of the data folder, unless another is named for them."""
        return _Follower(self, folder, positions or folder).batches()


class _History(Struct, frozen=True):
    status: SourceStatus
    failures: int = 0
    polled_at: float = 0
    not_before: float = 0  # as its server asked


class _Follower:
    """A batch holds one source's records, or a report on all. Its receipt moves that source's position."""

    def __init__(self, following: Following, data: DataFolder, positions: DataFolder) -> None:
        self._following, self._data_folder, self._folder = following, data.root, positions
        self._seconds = read_environment(Pace).follow_seconds
        self._file_seconds = min(self._seconds, FILE_SECONDS)
        self._ready: asyncio.Queue[Batch] = asyncio.Queue(1)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._logged: dict[str, str] = {}
        self._lists: dict[str, dict[str, str]] = {}  # the addresses that each names, with their titles

    async def batches(self) -> Source:
        # Each poll may hold a thread, as may a name server that hangs, and the sinks need theirs.
        threads = ThreadPoolExecutor(8 * AT_ONCE + len(self._following.targets))
        asyncio.get_running_loop().set_default_executor(threads)
        with closing(open_database(self._folder)) as db:
            follower, saved = folder_id(db), read_entries(db, POSITIONS, Position)
            self._histories = read_entry(db, HISTORIES, dict[str, _History]) or {}
        self._positions: dict[str, dict[str, Position]] = {}
        for name, position in saved.items():
            _, key, part = name.split("/", 2)
            self._positions.setdefault(key, {})[part] = position
        async with aclosing(Fetcher()) as self._fetcher:
            reporting = asyncio.create_task(self._keep_reporting(follower))
            try:
                self._begin()
                while True:
                    yield await self._ready.get()
            finally:
                for task in (tasks := [reporting, *self._tasks.values()]):
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    def _begin(self) -> None:
        for target in self._following.targets:
            if feed_url(target):
                self._follow_feed(target, "")
                continue
            path = Path(target)
            key, name = mark_of(os.fsencode(path.absolute())), storable(target)
            # What has been followed as articles never becomes a list, whatever is written to it later.
            if path.suffix.lower() == ".opml" or (key not in self._positions and _holds_a_list(path)):
                self._follow(key, SourceStatus(name, "list"), _FollowedList(path, partial(self._relist, key)))
            else:
                files = FollowedPath(path, self._following.options, self._data_folder)
                self._follow(key, SourceStatus(name, _kind_of(path)), files)

    def _follow_feed(self, address: str, title: str) -> None:
        if url := feed_url(address):
            status = SourceStatus(shown(url), "feed", _title(title))
            self._follow(mark_of(address.encode()), status, FollowedFeed(url, self._fetcher))

    def _follow(self, key: str, status: SourceStatus, followed: "Followed") -> None:
        if key not in self._tasks:
            self._histories.setdefault(key, _History(status))
            self._note(key, name=status.name, kind=status.kind)
            self._tasks[key] = asyncio.create_task(self._keep_polling(key, followed))

    def _relist(self, key: str, feeds: dict[str, str]) -> None:
        dropped, self._lists[key] = set(self._lists.get(key, ())), feeds
        for address in dropped.difference(self._following.targets, *self._lists.values()):
            self._tasks.pop(mark_of(address.encode())).cancel()
        for address, title in feeds.items():
            self._follow_feed(address, title)

    async def _keep_polling(self, key: str, followed: "Followed") -> None:
        history = self._histories[key]
        # A restart is no reason to ask a server sooner, but it ends a back-off: the fault may have been here.
        due = max(min(history.polled_at, time.time()) + self._seconds, history.not_before)
        pause = due - time.time() if isinstance(followed, FollowedFeed) else 0
        while True:
            if isinstance(followed, FollowedFeed):
                self._note(key, next_poll_at=datetime.now(UTC) + timedelta(seconds=max(pause, 0)))
            await asyncio.sleep(pause)
            error = await self._poll(key, followed)
            failures = self._histories[key].failures + 1 if error else 0
            asked, now = error.retry_after if error else 0, time.time()
            self._histories[key] = _History(self._histories[key].status, failures, now, now + asked)
            self._note_outcome(key, error)
            if isinstance(followed, FollowedFeed):
                back_off = min(self._seconds * 2 ** min(failures - 1, 30), LONGEST_BACK_OFF)
                pause = max(self._seconds, back_off, asked)
            else:
                pause = min(max(self._file_seconds, REST * followed.seconds_spent), LONGEST_FILE_SECONDS)

    async def _poll(self, key: str, followed: "Followed") -> PollError | None:
        positions = self._positions.setdefault(key, {})
        try:
            async for records, part, position in followed.poll(positions):
                if not records and position == positions.get(part):
                    continue
                *first, last = list(in_batches(records)) or [[]]
                for batch in first:
                    await self._ready.put(Batch(batch))
                await self._ready.put(Batch(last, partial(_move, f"{POSITIONS}{key}/{part}", position)))
                if position:
                    positions[part] = position
                else:
                    del positions[part]
                if records:
                    self._note(key, last_new_at=datetime.now(UTC), last_success_at=datetime.now(UTC))
        except PollError as error:
            return error
        except Exception as error:  # a fault of ours, which must not stop the others either
            return PollError("unreadable", f"reading it failed ({type(error).__name__})")
        if isinstance(followed, FollowedFeed) and followed.title:
            self._note(key, title=_title(followed.title))
        return None

    def _note_outcome(self, key: str, error: PollError | None) -> None:
        old, now = self._histories[key].status, datetime.now(UTC)
        if old.kind in ("file", "folder") and old.state != "ok":  # it may not have been there before
            self._note(key, kind=_kind_of(Path(old.name)))
        if not error:
            self._logged.pop(key, None)
            self._note(key, state="ok", last_success_at=now)
            return
        message = storable(str(error))[:MESSAGE_CHARS]
        if self._logged.get(key) != message:
            self._logged[key] = message
            log.warning("Following %s: %r", old.name, message)  # quoted, as a file's name may hold escapes
        self._note(key, state="failing", last_error=SourceError(error.kind, message, now, error.http_status))

    def _note(self, key: str, **changes: Any) -> None:
        history = self._histories[key]
        self._histories[key] = replace(history, status=replace(history.status, **changes))

    async def _keep_reporting(self, follower: str) -> None:
        """When there is news of a source, and now and then when there is none."""
        told: object = None
        due = datetime.now(UTC)
        while True:
            await asyncio.sleep(self._file_seconds)
            histories, now = {key: self._histories[key] for key in self._tasks}, datetime.now(UTC)
            news = [_news(history) for history in histories.values()]
            if news != told or now >= due:
                told, due = news, now + REPORT_EVERY
                report = SourcesReport(
                    follower, now, _told_apart([each.status for each in histories.values()])
                )
                await self._ready.put(Batch([report], partial(write_entry, key=HISTORIES, value=histories)))


class _FollowedList:
    """It brings no records: it says which feeds to follow, and again whenever it is edited."""

    seconds_spent = 0.0

    def __init__(self, path: Path, on_change: Callable[[dict[str, str]], None]) -> None:
        self._path, self._on_change = path, on_change
        self._stamp: object = None
        self._trouble = ""

    async def poll(self, _: Mapping[str, Position]) -> AsyncIterator[Taken]:
        if feeds := await asyncio.to_thread(self._read_if_changed):
            self._on_change(feeds)
        if self._trouble:
            raise PollError("unreadable", self._trouble)
        yield Taken([], "", None)

    def _read_if_changed(self) -> dict[str, str] | None:
        try:
            found = self._path.stat()
            if (stamp := (found.st_ino, found.st_size, found.st_mtime_ns)) == self._stamp:
                return None
            with self._path.open("rb") as file:
                self._stamp, listed = stamp, listed_feeds(text_in(file))
        except OSError as error:
            raise file_error(str(self._path), error) from None
        except Refusal as refusal:
            self._trouble = str(refusal)
            return None
        feeds = dict([each for each in listed.items() if feed_url(each[0])][:MOST_LISTED])
        left_out = (
            f"{len(listed) - len(feeds):,} of its feeds are left out: "
            f"only http and https URLs are followed, and at most {MOST_LISTED:,}"
        )
        self._trouble = "it names no feed" if not listed else left_out if len(feeds) < len(listed) else ""
        return feeds


Followed = FollowedFeed | FollowedPath | _FollowedList


def _move(key: str, position: Position | None, db: sqlite3.Connection) -> None:
    if position:
        write_entry(db, key, position)
    else:
        delete_entry(db, key)


def _holds_a_list(path: Path) -> bool:
    try:
        with path.open("rb") if path.is_file() else io.BytesIO() as file:
            return xml_kind("".join(text_in(io.BytesIO(file.read(BLOCK_BYTES))))) == "opml"
    except (OSError, Refusal):
        return False


def _kind_of(path: Path) -> SourceKind:
    return "folder" if os.path.isdir(path) else "file"  # noqa: PTH112


def _title(text: str) -> str:
    return " ".join(storable(text).split())[:TITLE_CHARS]


def _news(history: _History) -> object:
    """A file is looked at every second, and that alone is no news."""
    status = history.status
    if status.kind == "feed":
        return status
    return status.name, status.state, status.last_new_at, status.last_error and status.last_error.message


def _told_apart(statuses: Sequence[SourceStatus]) -> list[SourceStatus]:
    """URLs that differ only in what is hidden are numbered in the order that they were named."""
    uses: Counter[str] = Counter()
    apart = []
    for status in statuses:
        uses[status.name] += 1
        number = uses[status.name]
        apart.append(replace(status, name=f"{status.name} ({number})") if number > 1 else status)
    return apart
