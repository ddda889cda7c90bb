"""Opening the SQLite file, bringing it to the present format, and transactions."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from indexer.sqlite.migrations import format_2
from indexer.sqlite.scripts import run_script
from shimai.errors import ShimaiError
from shimai.folder import DataFolder

T = TypeVar("T")

# Each step makes its format from the one before.
STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {2: format_2.migrate}
FORMAT_VERSION = max(STEPS)
SCHEMA = Path(__file__).with_name("schema")
# Half a row is lost at the end of each page, and a commit writes whole pages.
PAGE_BYTES = 16384
# The owner and the inbox take turns to write; neither holds the file for anything like this long.
BUSY_SECONDS = 60
# How long a migration waits for an older owner that is just ending.
OWNER_SECONDS = 1
# A slice holds the write lock for about a tenth of a second. SQLite has no queue for that lock: whoever
# waits for it only tries again and again, and so needs a pause to find it free.
SLICE, PAUSE_SECONDS = 250, 0.01


def open_database(folder: DataFolder, *, create: bool = False) -> sqlite3.Connection:
    """A connection in autocommit mode, for one thread at a time. Write inside `transaction`.

    Whoever asks to `create` it means to write, and is refused a read-only folder.
    """
    if create:
        folder.root.mkdir(parents=True, exist_ok=True)
        if not is_writable(folder):
            raise ShimaiError(
                f"{folder.root} is read-only; change its permissions, or name another with --data"
            )
    db = connect(folder, create=create)
    try:
        _check_version(_version(db), folder, may_be_new=create)
        if not is_writable(folder):
            return db if _version(db) == FORMAT_VERSION else _migrated_copy(db)
        if _version(db) < FORMAT_VERSION or db.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            _prepare(db, folder)
    except sqlite3.DatabaseError as error:
        db.close()
        raise ShimaiError(f"cannot open {folder.database}: {error}") from error
    except BaseException:
        db.close()
        raise
    return db


def connect(folder: DataFolder, *, create: bool = False) -> sqlite3.Connection:
    """To the file as it is, in whatever format."""
    if not create and not folder.database.exists():
        raise _no_data(folder)
    address = folder.database.absolute().as_uri()
    if not is_writable(folder):
        # With no log beside it nobody is writing, and SQLite could not make the files that it shares one by.
        address += "?mode=ro" if Path(f"{folder.database}-wal").exists() else "?immutable=1"
    return _connection(address)


def _connection(address: str) -> sqlite3.Connection:
    return sqlite3.connect(address, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All or nothing. Inside another transaction, it is part of that one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def in_slices(db: sqlite3.Connection, items: Sequence[T]) -> Iterator[Sequence[T]]:
    """For work that grows with the archive: the loop's body is a transaction, and others write in between."""
    for start in range(0, len(items), SLICE):
        time.sleep(PAUSE_SECONDS if start else 0)
        with transaction(db):
            yield items[start : start + SLICE]


def _no_data(folder: DataFolder) -> ShimaiError:
    return ShimaiError(
        f"no articles are stored in {folder.root}; add some with `shimai run FILE`, "
        "or name another folder with --data"
    )


def is_writable(folder: DataFolder) -> bool:
    return all(os.access(path, os.W_OK) for path in (folder.root, folder.database) if path.exists())


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _check_version(version: int, folder: DataFolder, *, may_be_new: bool) -> None:
    if version == 0 and not may_be_new:
        raise _no_data(folder)
    if version > FORMAT_VERSION:
        raise ShimaiError(
            f"{folder.root} was written by a newer Shimai (format {version}; this one reads up to "
            f"{FORMAT_VERSION}); upgrade Shimai, or name another folder with --data"
        )


def _prepare(db: sqlite3.Connection, folder: DataFolder) -> None:
    """Creates or migrates the tables, and sets the mode in which readers hold up no writer."""
    import filelock

    # Openers queue on a lock of their own, so that one who migrates is not taken for an older owner.
    with filelock.FileLock(folder.lock.with_name("upgrade.lock")):
        db.execute(f"PRAGMA page_size = {PAGE_BYTES}")  # only a new file takes it
        db.execute("PRAGMA journal_mode = WAL")
        if _version(db) == 0:
            with transaction(db):
                for path in sorted(SCHEMA.glob("*.sql")):
                    run_script(db, path)
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        if _version(db) >= FORMAT_VERSION:
            return
        try:
            owners_lock = filelock.FileLock(folder.lock).acquire(OWNER_SECONDS)
        except filelock.Timeout:
            raise ShimaiError(
                f"{folder.root} has format {_version(db)} and an older Shimai is using it; stop that run, "
                f"server or worker, and this one will upgrade the folder to format {FORMAT_VERSION}"
            ) from None
        with owners_lock:
            _migrate(db)


def _migrate(db: sqlite3.Connection) -> None:
    """A step and its number commit together, so a killed process leaves the folder whole in some format."""
    for version in range(_version(db) + 1, FORMAT_VERSION + 1):
        with transaction(db):
            STEPS[version](db)
            db.execute(f"PRAGMA user_version = {version}")


def _migrated_copy(db: sqlite3.Connection) -> sqlite3.Connection:
    """A read-only folder of an older format is read through a temporary file."""
    copy = _connection("")
    with closing(db):
        db.backup(copy)
    _migrate(copy)
    return copy
