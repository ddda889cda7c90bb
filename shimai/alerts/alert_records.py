"""An alert as it is sent, and its place in the ledger."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Kind = Literal["burst", "watch", "briefing"]
Progress = Literal["waiting", "sent", "skipped", "failed"]


class Source(Struct, frozen=True):
    """The article that an alert points to."""

    id: str
    headline: str
    outlet: str
    published_at: datetime | None
    url: str | None  # only http or https


class Point(Struct, frozen=True):
    """A leading line of a briefing."""

    title: str
    source: str  # the outlet and the full date, in words
    excerpt: str  # what it says of a watched subject that its title does not name
    url: str | None


class Digest(Struct, frozen=True, kw_only=True):
    """As much of a briefing as a message holds."""

    since: datetime
    until: datetime
    query: str  # of the page that shows it whole
    heading: list[str]  # its period, scope and overview, in words
    points: list[Point]
    items: int  # in the whole


class Alert(Struct, frozen=True, kw_only=True):
    id: str  # made from its cause, so a receiver can drop a repeat
    kind: Kind
    at: datetime  # the stream's "now" when it was decided
    title: str
    event_id: str | None
    articles: int  # a burst's in the last day, or those that matched
    article: Source | None  # None for a briefing
    rules: list[str] = []  # the names of the watches
    excerpt: str = ""  # the text around a watched term that is not in the headline
    query: str = ""  # the event's best suggested query
    from_archive: bool = False
    briefing: Digest | None = None


class Entry(Struct, frozen=True, kw_only=True):
    """Times here are by the wall clock."""

    alert: Alert
    anchors: list[str]  # some of its articles, which show where the event went when it merged or split
    decided_at: datetime
    progress: Progress = "waiting"
    attempts: int = 0
    most_in_message: int | None = None  # set once a message with it was refused for its content
    sent_at: datetime | None = None  # alerts of one message share it
    error: str = ""  # of the last attempt, or why it was skipped
