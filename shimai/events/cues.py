"""The patterns of cues.txt."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from shimai.text.document import Language
from shimai.text.word_lists import any_pattern, sections

_FILE = str(Path(__file__).with_name("cues"))


class Kind(NamedTuple):
    names: dict[Language, str]
    cue: re.Pattern[str]


@cache
def cue(heading: str) -> re.Pattern[str]:
    return re.compile(any_pattern(_FILE, heading), re.IGNORECASE)


@cache
def kinds(heading: str) -> list[Kind]:
    rows = (line.split(" | ") for line in sections(_FILE)[heading])
    return [Kind({"zh": zh, "en": en}, re.compile(pattern, re.IGNORECASE)) for zh, en, pattern in rows]
