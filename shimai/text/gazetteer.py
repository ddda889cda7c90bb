"""The names that are known with no download."""

from functools import cache

from msgspec import msgpack

from shimai.tables import read_table
from shimai.text.document import Language
from shimai.text.entry import Entry, NameIndex, Sense

__all__ = ["Entry", "Gazetteer", "gazetteer", "gazetteer_entries"]

_SENSES = msgpack.Decoder(tuple[Sense, ...])


class Gazetteer:
    def __init__(self, index: NameIndex) -> None:
        self._senses = index.senses
        self.split_names = index.split_names
        self.split_pairs = index.split_pairs
        self.everyday_tags = index.everyday_tags

    def __contains__(self, spelling: str) -> bool:
        return spelling in self._senses

    def senses(self, spelling: str) -> tuple[Sense, ...]:
        packed = self._senses.get(spelling)
        return () if packed is None else _SENSES.decode(packed)


def gazetteer_entries() -> list[Entry]:
    return msgpack.decode(read_table("gazetteer"), type=list[Entry])


@cache
def gazetteer(language: Language) -> Gazetteer:
    return Gazetteer(msgpack.decode(read_table(f"names-{language}"), type=NameIndex))
