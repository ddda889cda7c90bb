"""Reads the word lists and patterns in the data folder beside this file, and the English lexicon."""

from functools import cache
from pathlib import Path

from msgspec import msgpack

from shimai.tables import read_table

DATA = Path(__file__).with_name("data")


@cache
def sections(file: str) -> dict[str, list[str]]:
    """The lines under each `[heading]` of a data file. A line that starts with # is a comment."""
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in (DATA / f"{file}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("[") and line[1:-1].replace(" ", "").isalpha() and line.isascii():
            lines = found.setdefault(line[1:-1], [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return found


@cache
def word_set(file: str, heading: str) -> frozenset[str]:
    return frozenset(" ".join(sections(file)[heading]).split())


@cache
def character_set(file: str, heading: str) -> frozenset[str]:
    return frozenset("".join(word_set(file, heading)))


def alternatives(file: str, heading: str) -> str:
    """A pattern for any of the words, longest first."""
    return "|".join(sorted(word_set(file, heading), key=lambda word: (-len(word), word)))


def any_pattern(file: str, heading: str) -> str:
    """A pattern for any of the lines, which are patterns themselves."""
    return "|".join(sections(file)[heading])


@cache
def english_lexicon() -> dict[str, str]:
    """TextBlob's likeliest Penn tag for each word."""
    return msgpack.decode(read_table("tags-en"), type=dict[str, str])
