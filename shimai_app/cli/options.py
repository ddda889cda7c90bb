"""Options that several commands share. A data folder of the demo stays away from real services."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

REAL_SERVICES = ("SHIMAI_WEBHOOK_URL", "SHIMAI_KAFKA_BROKERS", "SHIMAI_ELASTICSEARCH_URL")
_MARK = "DEMO.txt"

DEFAULT_DATA = Path("shimai-data")


def is_demo(data: Path) -> bool:
    return (data / _MARK).exists()


def mark_as_demo(data: Path) -> None:
    data.mkdir(parents=True, exist_ok=True)
    note = f"This news is fictional. While this file is here, Shimai ignores {', '.join(REAL_SERVICES)}.\n"
    (data / _MARK).write_text(note, encoding="utf-8")


def keep_demo_apart(data: Path) -> Path:
    if is_demo(data) and (ignored := [name for name in REAL_SERVICES if os.environ.pop(name, None)]):
        print(f"{data} is the demo's folder, so this ignores {', '.join(ignored)}.", file=sys.stderr)
    return data


DataOption = Annotated[
    Path, typer.Option("--data", envvar="SHIMAI_DATA", callback=keep_demo_apart, help="The data folder.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Write JSON Lines, and nothing else.")]
