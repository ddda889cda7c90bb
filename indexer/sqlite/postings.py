"""Where reports are looked up by their terms."""

import json
import sqlite3
from collections.abc import Mapping, Sequence

from shimai.events.neighbours import latest


def load_postings(db: sqlite3.Connection, keys: Sequence[int]) -> dict[int, bytes]:
    query = (
        "SELECT postings.key, reports FROM json_each(?) AS asked JOIN postings ON postings.key = asked.value"
    )
    return dict(db.execute(query, (json.dumps(keys),)))


def save_postings(db: sqlite3.Connection, postings: Mapping[int, bytes]) -> None:
    rows = zip(postings, map(latest, postings.values()), strict=True)
    db.executemany("INSERT OR REPLACE INTO postings VALUES (?, ?)", rows)
    db.executemany("DELETE FROM postings WHERE key = ?", ((key,) for key in postings if not postings[key]))
