"""The `shimai` command. Every process of a pool imports this file, so it imports little."""

import errno
import gc
import io
import sqlite3
import sys
from concurrent.futures import BrokenExecutor

from shimai.errors import ShimaiError
from shimai.processes import one_blas_thread, tune_memory

_FULL = "the disk is full; free some space and run the command again. What was stored before is intact"
_SQLITE_TROUBLE = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: "cannot write to the data folder; check that its disk has room and is in order",
    sqlite3.SQLITE_READONLY: "the data folder is read-only; change its permissions, or name another",
    sqlite3.SQLITE_CANTOPEN: "cannot open the data folder's database; check the folder's permissions",
    sqlite3.SQLITE_BUSY: "another process has kept the data folder's database locked; try again later",
    sqlite3.SQLITE_CORRUPT: "the data folder's database is damaged; restore it from a backup",
}


def explain(error: Exception) -> str | None:
    """The cause and what to do about it, or None if this is a fault of ours."""
    match error:
        case ShimaiError():
            return str(error)
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return _FULL
        case PermissionError():
            return f"no permission to use {error.filename}; change its permissions, or name another path"
        case OSError(filename=str() as path):
            return f"cannot use {path}: {error.strerror}"
        case sqlite3.Error():
            return _SQLITE_TROUBLE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        case BrokenExecutor() | MemoryError():
            return "a process ran out of memory or was killed. Nothing stored is lost; run it again to go on"
    return None


def main() -> None:
    tune_memory()
    one_blas_thread()
    from shimai_app.cli.command_group import build_app

    if isinstance(sys.stdout, io.TextIOWrapper):
        # The locale may lack a headline's characters: even GBK has no emoji. JSON and CSV are always UTF-8.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()()
    except Exception as error:
        message = explain(error)
        if message is None:
            raise
        sys.exit(f"shimai: {message}")
    finally:
        gc.freeze()  # spares the exit a walk over every loaded module
