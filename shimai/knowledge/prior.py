"""How rare a term is before any article has been read."""

import math
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from shimai.cache import cached_file
from shimai.knowledge.arrayfile import map_arrays, write_arrays
from shimai.knowledge.keys import KeyIndex, sorted_keys
from shimai.text.stems import stem
from shimai.text.word_lists import package_file

PRIOR_FORMAT = "idf 1"

# The median of jieba's IDF file, which jieba also gives to words that the file lacks.
UNKNOWN_IDF = 11.95

# English counts become IDF as if texts had this many words, which puts "government" about level with 政府.
ENGLISH_TEXT_WORDS = 20


class PriorIdf:
    """jieba's IDF file for Chinese, and TextBlob's word counts on the same scale for English."""

    def __init__(self, path: Path) -> None:
        arrays = map_arrays(path, PRIOR_FORMAT, "Delete it; it will be built again.")
        self._terms = KeyIndex(arrays["keys"])
        self._values = arrays["idf"]

    def __call__(self, term: str) -> float:
        row = self._terms.row(term)
        return self._values.item(row) if row >= 0 else UNKNOWN_IDF


@cache
def prior_idf() -> PriorIdf:
    return PriorIdf(cached_file("idf", PRIOR_FORMAT.split()[-1], _build))


@lru_cache(maxsize=100_000)
def is_guessed(term: str) -> bool:
    """Whether it is Chinese, and jieba's file lacks it."""
    return not term[:1].isascii() and abs(prior_idf()(term) - UNKNOWN_IDF) < 0.01


def _build(path: Path) -> None:
    idf = {word.lower(): value for word, value in _table("jieba", "analyse/idf.txt")}
    counts: defaultdict[str, float] = defaultdict(float)
    for word, count in _table("textblob", "en/en-spelling.txt"):
        counts[stem(word)] += count
    texts = sum(counts.values()) / ENGLISH_TEXT_WORDS
    idf |= {term: -math.log(-math.expm1(-count / texts)) for term, count in counts.items()}
    keys, rows = sorted_keys(idf)
    write_arrays(path, PRIOR_FORMAT, {"keys": keys, "idf": np.array(list(idf.values()), np.float32)[rows]})


def _table(package: str, file: str) -> list[tuple[str, float]]:
    lines = package_file(package, file).read_text(encoding="utf-8").splitlines()
    return [(word, float(number)) for word, number in (line.split() for line in lines if line[0] != ";")]
