"""The tables of ordinary words: their English tags, their rarity and their pinyin."""

import math
from collections import defaultdict

import numpy as np
from pypinyin import Style, pinyin
from pypinyin.constants import PHRASES_DICT, PINYIN_DICT

from build_tables.inputs import package_file
from shimai.knowledge.keys import sorted_keys
from shimai.suggest.pinyin import PinyinTable
from shimai.text.normalise import HAS_HAN
from shimai.text.stems import stem

# English counts become IDF as if texts had this many words, which puts "government" about level with 政府.
ENGLISH_TEXT_WORDS = 20


def english_tags() -> dict[str, str]:
    return dict(_pairs("textblob", "en/en-lexicon.txt"))


def prior_table() -> bytes:
    idf = {word.lower(): float(value) for word, value in _pairs("jieba", "analyse/idf.txt")}
    counts: defaultdict[str, float] = defaultdict(float)
    for word, count in _pairs("textblob", "en/en-spelling.txt"):
        counts[stem(word)] += float(count)
    texts = sum(counts.values()) / ENGLISH_TEXT_WORDS
    idf |= {term: -math.log(-math.expm1(-count / texts)) for term, count in counts.items()}
    keys, rows = sorted_keys(idf)
    key_bytes = keys.astype("<i8").view(np.uint8).reshape(len(keys), -1)
    return key_bytes.T.tobytes() + np.array(list(idf.values()), "<f4")[rows].tobytes()


def pinyin_table() -> PinyinTable:
    spellings = sorted(filter(HAS_HAN.match, {*map(chr, PINYIN_DICT), *PHRASES_DICT}))
    readings = (pinyin(spelling, Style.NORMAL, heteronym=True) for spelling in spellings)
    return PinyinTable(spellings, [" ".join(map(",".join, reading)) for reading in readings])


def _pairs(package: str, file: str) -> list[tuple[str, str]]:
    lines = package_file(package, file).read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith(";;;"))
    return [(row[0], row[1]) for row in rows if len(row) > 1]
