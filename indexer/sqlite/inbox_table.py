"""The inbox as a table."""

import sqlite3
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import msgspec

from indexer.sqlite import database
from indexer.sqlite.rejects import forget_reject
from shimai.articles import RawRecord, Reject
from shimai.commands import Command
from shimai.folder import DataFolder

Posted = RawRecord | Reject | Command

_KINDS: dict[type, str] = {RawRecord: "record", Reject: "reject"}
_DECODERS: dict[str, msgspec.msgpack.Decoder[Any]] = {
    "record": msgspec.msgpack.Decoder(RawRecord),
    "reject": msgspec.msgpack.Decoder(Reject),
    "command": msgspec.msgpack.Decoder(Command),
}


class SqliteInbox:
    def __init__(self, folder: DataFolder) -> None:
        self._db = database.open_database(folder, create=True)
        self._db.execute("PRAGMA synchronous = FULL")  # the sender keeps no copy
        self._db.execute("PRAGMA busy_timeout = 1")
        self._turn = threading.Lock()

    def post(self, posts: Sequence[Posted], instead_of: Sequence[Reject] = ()) -> None:
        rows = [(_KINDS.get(type(each), "command"), msgspec.msgpack.encode(each)) for each in posts]
        with self._turn, self._db:
            _begin_eagerly(self._db)
            self._db.executemany("INSERT INTO inbox (kind, body) VALUES (?, ?)", rows)
            for reject in instead_of:
                forget_reject(self._db, reject)

    def correct(self, command: Command) -> None:
        self.post([command])

    def close(self) -> None:
        with self._turn:
            self._db.close()


def _begin_eagerly(db: sqlite3.Connection) -> None:
    """SQLite's own wait soon tries only ten times a second, and misses the gaps that a busy owner leaves."""
    deadline = time.monotonic() + database.BUSY_SECONDS
    while not db.in_transaction:
        try:
            db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise


def read_inbox(db: sqlite3.Connection, after: int, limit: int, size: int) -> dict[int, Posted]:
    """The oldest posts past a number, by number: at most `limit`, and about `size` bytes."""
    posts: dict[int, Posted] = {}
    query = "SELECT number, kind, body FROM inbox WHERE number > ? ORDER BY number LIMIT ?"
    with closing(db.execute(query, (after, limit))) as rows:
        for number, kind, body in rows:
            posts[number] = _DECODERS[kind].decode(body)
            size -= len(body)
            if size <= 0:
                break
    return posts


def has_commands(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM inbox WHERE kind = 'command'").fetchone() is not None


def last_posted(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM inbox").fetchone()[0])


def is_waiting(db: sqlite3.Connection, up_to: int) -> bool:
    return bool(db.execute("SELECT EXISTS (SELECT 1 FROM inbox WHERE number <= ?)", (up_to,)).fetchone()[0])


def remove_posts(db: sqlite3.Connection, numbers: Sequence[int]) -> None:
    db.executemany("DELETE FROM inbox WHERE number = ?", [(number,) for number in numbers])
