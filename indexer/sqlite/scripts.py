"""Running a file of SQL inside the caller's transaction, which `executescript` would commit first."""

import sqlite3
from pathlib import Path


def run_script(db: sqlite3.Connection, path: Path) -> None:
    statement = ""
    for piece in path.read_text("utf-8").split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
    db.execute(statement)  # a closing comment does nothing, and an unfinished statement fails
