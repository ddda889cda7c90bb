"""Events and stories are stored alike, so one piece of SQL serves both."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import msgspec

from shimai.events.records import Account, Event, Story

Record_co = TypeVar("Record_co", bound=Account, covariant=True)


@dataclass(frozen=True)
class Level(Generic[Record_co]):
    kind: Literal["event", "story"]
    table: str
    record: type[Record_co]

    @property
    def column(self) -> str:
        """Where an article's row names its group."""
        return f"{self.kind}_id"

    def decode(self, record: bytes) -> Record_co:
        return msgspec.msgpack.decode(record, type=self.record)


EVENTS = Level("event", "events", Event)
STORIES = Level("story", "stories", Story)
