"""The watches. They lie in one entry, so they are committed and replicated with the other decisions."""

import sqlite3

from indexer.sqlite.state_entries import WATCHES, read_entry, write_entry
from shimai.errors import ShimaiError
from shimai.search.watches import RemoveWatch, SaveWatch, Watch, fits


def read_watches(db: sqlite3.Connection) -> list[Watch]:
    return read_entry(db, WATCHES, list[Watch]) or []


def change_watches(db: sqlite3.Connection, change: SaveWatch | RemoveWatch) -> None:
    watches = {watch.id: watch for watch in read_watches(db)}
    if isinstance(change, RemoveWatch):
        watches.pop(change.watch_id, None)
    elif not fits(list((watches := watches | {change.watch.id: change.watch}).values())):
        raise ShimaiError("there is no room for another watch")
    write_entry(db, WATCHES, list(watches.values()))


def adopt_setting(db: sqlite3.Connection, from_setting: list[Watch]) -> None:
    before = read_watches(db)
    if (after := [*(watch for watch in before if not watch.from_setting), *from_setting]) != before:
        write_entry(db, WATCHES, after)
