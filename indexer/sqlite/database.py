"""Opening the SQLite file, bringing it to the present format, and transactions."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from indexer.sqlite.migrations import format_2
from indexer.sqlite.scripts import run_script
from shimai.errors import ShimaiError
from shimai.folder import DataFolder

# Each step makes its format from the one before.
STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {2: format_2.migrate}
FORMAT_VERSION = max(STEPS)
SCHEMA = Path(__file__).with_name("schema")
# The owner and the inbox take turns to write; neither holds the file for anything like this long.
BUSY_SECONDS = 60
# Whoever asks whether a folder is owned holds its lock for an instant.
OWNER_SECONDS = 1


def open_database(folder: DataFolder, *, create: bool = False) -> sqlite3.Connection:
    """A connection in autocommit mode, for one thread at a time. Write inside `transaction`."""
    if create:
        folder.root.mkdir(parents=True, exist_ok=True)
    elif not folder.database.exists():
        raise _no_data(folder)
    db = sqlite3.connect(folder.database, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        if create and _version(db) == 0:
            _create_tables(db)
        if 0 < _version(db) < FORMAT_VERSION:
            _migrate(db, folder)
        _check_version(_version(db), folder)
    except sqlite3.DatabaseError as error:
        db.close()
        raise ShimaiError(f"cannot open {folder.database}: {error}") from error
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All or nothing. Inside another transaction, it is part of that one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def _no_data(folder: DataFolder) -> ShimaiError:
    return ShimaiError(
        f"no articles are stored in {folder.root}; add some with `shimai run FILE`, "
        "or name another folder with --data"
    )


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _check_version(version: int, folder: DataFolder) -> None:
    if version == 0:
        raise _no_data(folder)
    if version > FORMAT_VERSION:
        raise ShimaiError(
            f"{folder.root} was written by a newer Shimai (format {version}; this one reads up to "
            f"{FORMAT_VERSION}); upgrade Shimai, or name another folder with --data"
        )


def _create_tables(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    with transaction(db):
        if _version(db) == 0:  # otherwise another process created them first
            for path in sorted(SCHEMA.glob("*.sql")):
                run_script(db, path)
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _migrate(db: sqlite3.Connection, folder: DataFolder) -> None:
    """A step and its number commit together, so a killed process leaves the folder whole in some format."""
    import filelock

    # Openers queue on a lock of their own, so that one who migrates is not taken for an older owner.
    with filelock.FileLock(folder.lock.with_name("upgrade.lock")):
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
            for version in range(_version(db) + 1, FORMAT_VERSION + 1):
                with transaction(db):
                    STEPS[version](db)
                    db.execute(f"PRAGMA user_version = {version}")
