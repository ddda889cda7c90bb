"""A briefing as its reader sees it. It is worded and whole, so a file made from it says nothing else."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from shimai.china_time import YEARS
from shimai.errors import NotFoundError, RequestError

Language = Literal["zh", "en"]
Role = Literal["lead", "before", "development", "related"]
SectionId = Literal["new", "running", "lone", "routine", "mentions"]
Instant = Annotated[datetime, Meta(tz=True)]

# Several times the largest that is built. One that is sent back is not to keep a server busy.
MOST_BYTES = 2**20


class Quote(Struct, frozen=True, kw_only=True):
    """One article's line."""

    id: str  # a lead has its item's
    role: Role
    label: str  # its role in words; empty for a lead
    name: str  # what analysts call its story and its event, or its routine series; else empty
    headline: str
    source: str  # the outlet and the full date, in words
    mention: str  # the sentence that names a watched subject, if the headline does not
    link: str | None
    article_id: str
    event_id: str | None
    published_at: Instant | None

    @property
    def title(self) -> str:
        return f"【{self.name}】{self.headline}" if self.name else self.headline


class BriefingItem(Struct, frozen=True, kw_only=True):
    """One matter."""

    id: str  # its event's; a lone report's is made from the article's
    story_id: str | None
    featured: bool  # told in full
    lead: Quote
    excerpt: str  # the lead's opening if it is featured, or else its mention
    facts: list[str]
    lines: list[Quote]
    week: list[Annotated[int, Meta(ge=0, lt=2**31)]] = []  # articles on each day up to the period's last


class BriefingSection(Struct, frozen=True, kw_only=True):
    id: SectionId
    title: str
    items: list[BriefingItem]
    note: str  # on what is not listed


class Briefing(Struct, frozen=True, kw_only=True):
    language: Language
    since: Instant
    until: Instant
    query: str  # its period and scope, as the HTTP API takes them
    # These are in words.
    title: str
    dates: str
    period: str
    scope: str
    overview: str
    week_title: str
    highlights_title: str
    method: str
    highlights: list[str]  # ids of items, the weightiest first
    sections: list[BriefingSection]

    @property
    def items(self) -> list[BriefingItem]:
        return [item for section in self.sections for item in section.items]

    @property
    def highlighted(self) -> list[BriefingItem]:
        items = {item.id: item for item in self.items}
        return [items[its_id] for its_id in dict.fromkeys(self.highlights) if its_id in items]


def read_briefing(encoded: bytes) -> Briefing:
    try:
        if len(encoded) > MOST_BYTES:
            raise ValueError(f"it is over the limit of {MOST_BYTES // 2**20} MiB")
        briefing = msgspec.json.decode(encoded, type=Briefing)
        if briefing.since.year not in YEARS or briefing.until.year not in YEARS:
            raise ValueError("its period is out of range")
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise RequestError(
            f"that is not a briefing as Shimai gave it in JSON: {error}", "parameter"
        ) from None
    return briefing


def without(briefing: Briefing, ids: Collection[str]) -> Briefing:
    """Leaves out items and lines. Nothing takes their place.

    An unknown id is refused: what it stood for may be in the briefing under another.
    """
    omitted = set(ids)
    known = {line.id for item in briefing.items for line in (item.lead, *item.lines)}
    if unknown := sorted(omitted - known):
        raise NotFoundError(f"the briefing has no item {unknown[0]!r}; list its items again", "no_item")

    def kept(section: BriefingSection) -> list[BriefingItem]:
        return [
            replace(item, lines=[line for line in item.lines if line.id not in omitted])
            for item in section.items
            if item.id not in omitted
        ]

    return replace(
        briefing,
        highlights=[its_id for its_id in briefing.highlights if its_id not in omitted],
        sections=[replace(section, items=items) for section in briefing.sections if (items := kept(section))],
    )
