"""Checking a correction, and reading the log of them. The owner and all readers share it."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Protocol, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from indexer.catalog import StoredArticle
from indexer.sqlite.state_entries import CORRECTION, CORRECTIONS, PROGRESS, RECEIPT
from shimai.errors import ConflictError, NotFoundError, RequestError, UnknownEventError
from shimai.events.corrections import (
    Correction,
    Detach,
    LogLine,
    Mention,
    Merge,
    MoveArticle,
    MoveEvents,
    NewStory,
    Quote,
    Rename,
    RenameStory,
    Split,
    Undo,
    digest_of,
)
from shimai.events.records import Account, Event, Story

T = TypeVar("T")

LONGEST_TITLE = 200
MOST_CHOSEN = 1000

_ERRORS = {error.__name__: error for error in (NotFoundError, ConflictError, RequestError)}


class Archive(Protocol):
    """The part of a catalog that this needs."""

    def event(self, event_id: str) -> Event | None: ...

    def story(self, story_id: str) -> Story | None: ...

    def article(self, article_id: str) -> StoredArticle | None: ...

    def entry(self, key: str, kind: type[T]) -> T | None: ...


class Listed(Struct, frozen=True, array_like=True):
    """A correction in the log's index, which is oldest first."""

    id: str
    digest: str
    group_ids: list[str]
    is_undone: bool = False
    blocked_by: str | None = None


class Refusal(Struct, frozen=True, array_like=True):
    error: str
    message: str
    kind: str
    at: datetime

    @classmethod
    def of(cls, error: RequestError, at: datetime) -> "Refusal":
        return cls(
            next(n for n, each in _ERRORS.items() if isinstance(error, each)), str(error), error.kind, at
        )


class Receipt(Struct, frozen=True):
    """What became of the command with one id. One that has a receipt is never applied again."""

    digest: str
    line_id: str = ""  # its own line, or the one that it repeated or undid
    number: int = 0  # how many corrections and undos had been applied, with it
    refusal: Refusal | None = None


class Progress(Struct, frozen=True):
    applied: int = 0
    shown: int = 0  # how many of those the records show
    waiting: list[str] = []  # the events and stories to describe until they show all


class Outcome(Struct, frozen=True):
    applied: bool  # whether events and stories show it
    id: str  # of the correction that was made, repeated or undone
    new_id: str | None  # of the event or story that it made
    correction: LogLine | None  # null while it is queued


def outcome_of(command_id: str, line: LogLine | None, *, applied: bool) -> Outcome:
    made = line.made if line and not line.undone_at else None
    return Outcome(applied, line.id if line else command_id, made.id if made else None, line)


def check(archive: Archive, correction: Correction) -> LogLine:
    """The line that it would add to the log, or the one that it repeats or undoes. Raises RequestError."""
    digest = digest_of(correction)
    its_id = correction.id or digest
    if not re.fullmatch(r"[\w-]{1,64}", its_id, re.ASCII):
        raise RequestError("a correction's id has 1 to 64 letters, digits, - or _", "bad_id")
    if (receipt := archive.entry(RECEIPT + its_id, Receipt)) and receipt.digest != digest:
        raise ConflictError(f"another correction has the id {its_id!r}", "id_taken")
    if done := find_line(archive, its_id):
        return done
    if isinstance(correction, Undo):
        return _undoable(archive, correction.correction_id)
    if (earlier := _repeated(archive, digest)) and (done := find_line(archive, earlier)):
        return done
    return _planned(archive, correction, LogLine(id=its_id, type=str(correction.__struct_config__.tag)))


def find_line(archive: Archive, command_id: str) -> LogLine | None:
    """None until the owner has taken the command. If the owner refused it, this raises the reason."""
    receipt = archive.entry(RECEIPT + command_id, Receipt)
    if receipt and (refusal := receipt.refusal):
        raise _ERRORS[refusal.error](refusal.message, refusal.kind)
    line_id = receipt.line_id if receipt else command_id
    line = archive.entry(CORRECTION + line_id, LogLine)
    return line and replace(
        line, blocked_by=next((e.blocked_by for e in listed(archive) if e.id == line_id), None)
    )


def known_line(archive: Archive, command_id: str) -> LogLine:
    if line := find_line(archive, command_id):
        return line
    raise NotFoundError(
        f"there is no correction {command_id!r}; `shimai corrections` lists them", "no_correction"
    )


def is_shown(archive: Archive, command_id: str) -> bool:
    """Whether it has been applied, and the events and stories that it changed have been described again."""
    receipt = archive.entry(RECEIPT + command_id, Receipt)
    return receipt is not None and receipt.number <= (archive.entry(PROGRESS, Progress) or Progress()).shown


def listed(archive: Archive, about: Account | None = None) -> list[Listed]:
    """Latest first: all, or those about an event or story, or one that was merged into it."""
    index = archive.entry(CORRECTIONS, list[Listed]) or []
    ids = about and {about.id, *about.merged_ids}
    return [each for each in reversed(index) if not ids or ids.intersection(each.group_ids)]


def lines_of(archive: Archive, chosen: Sequence[Listed]) -> list[LogLine]:
    found = ((archive.entry(CORRECTION + each.id, LogLine), each) for each in chosen)
    return [replace(line, blocked_by=each.blocked_by) for line, each in found if line]


def _repeated(archive: Archive, digest: str) -> str | None:
    """The correction that asked the same, if it stands and nothing that it is about was corrected since."""
    since: set[str] = set()
    for each in listed(archive):
        if not each.is_undone:
            if each.digest == digest and not each.blocked_by and since.isdisjoint(each.group_ids):
                return each.id
            since.update(each.group_ids)
    return None


def _undoable(archive: Archive, correction_id: str) -> LogLine:
    line = known_line(archive, correction_id)
    if not line.can_be_undone:
        raise ConflictError(
            "this merge is from a version that did not note each event's articles; split the event instead",
            "too_old",
        )
    if line.blocked_by:
        raise ConflictError(
            f"the later correction {line.blocked_by} builds on it; undo that one first", "undo_later_first"
        )
    return line


def _planned(archive: Archive, correction: Correction, line: LogLine) -> LogLine:
    """A target that is still to be made has no id, and the title of its first part."""
    match correction:
        case Merge(event_ids, title):
            survivor, *others = _events(archive, event_ids, fewest=2)
            # The parts together would earn another title, and she is looking at this one.
            kept = survivor.title if others and not survivor.is_named else None
            line = replace(line, target=_mention(survivor), name=_name(title) or kept or None)
            return _with_events(archive, line, others, survivor.story_id)
        case Split(event_id, article_ids, title):
            event = _event(archive, event_id)
            articles = [_article(archive, each) for each in _chosen(article_ids, "articles", fewest=1)]
            _check_leaving(event, articles)
            line = replace(line, target=Mention("event", "", articles[0].headline), name=_name(title))
            return _with_articles(line, articles, event)
        case Detach(event_id, article_id):
            event, article = _event(archive, event_id), _article(archive, article_id)
            if article.event_id:
                _check_leaving(event, [article])
            return _with_articles(line, [article], event)
        case MoveArticle(article_id, to):
            article = _article(archive, article_id)
            target = None if to is None else known_group(archive, to)
            home: Account | None = archive.event(article.event_id) if article.event_id else None
            home = home or (archive.story(article.story_id) if article.story_id else None)
            source = None if home and target and home.id == target.id else home
            if isinstance(source, Event):
                _check_leaving(source, [replace(article, event_id=source.id)])
            return _with_articles(replace(line, target=target and _mention(target)), [article], source)
        case MoveEvents(event_ids, story_id):
            events = _events(archive, event_ids, fewest=1)
            if story_id is not None:
                story = _story(archive, story_id)
                return _with_events(archive, replace(line, target=_mention(story)), events, story.id)
            if loose := next((event for event in events if not event.story_id), None):
                raise ConflictError(f"event {loose.id} is in no story", "not_in_story")
            return _with_events(archive, line, events, None)
        case NewStory(event_ids, title):
            events = _events(archive, event_ids, fewest=1)
            line = replace(line, target=Mention("story", "", events[0].title), name=_name(title))
            return _with_events(archive, line, events, None)
        case Rename(event_id, title):
            return _naming(line, _event(archive, event_id), title)
        case RenameStory(story_id, title):
            return _naming(line, _story(archive, story_id), title)
    raise TypeError(correction)


def _with_events(archive: Archive, line: LogLine, events: Sequence[Event], staying: str | None) -> LogLine:
    left = dict.fromkeys(event.story_id for event in events if event.story_id != staying)
    stories = filter(None, map(archive.story, filter(None, left)))
    return replace(line, events=list(map(_mention, events)), sources=list(map(_mention, stories)))


def _with_articles(line: LogLine, articles: Sequence[StoredArticle], source: Account | None) -> LogLine:
    quotes = [Quote(article.id, article.headline) for article in articles]
    return replace(line, articles=quotes, sources=[_mention(source)] if source else [])


def _naming(line: LogLine, account: Account, title: str | None) -> LogLine:
    if title is None and not account.is_named:
        raise ConflictError(f"{account.id} has no name to clear", "not_named")
    return replace(line, target=_mention(account), name=_name(title))


def _check_leaving(event: Event, articles: Sequence[StoredArticle]) -> None:
    for article in articles:
        if article.event_id != event.id:
            where = "another event" if article.event_id else "no event"
            raise ConflictError(f"the article {article.id!r} is in {where}", "not_in_event")
    if len({article.copy_of or article.id for article in articles}) >= event.reports:
        raise ConflictError(
            f"event {event.id} would be left with no report; merge or move the event itself", "last_report"
        )


def _name(title: str | None) -> str | None:
    name = None if title is None else " ".join(title.split())
    if name is not None and not 0 < len(name) <= LONGEST_TITLE:
        raise RequestError(
            f"a title has 1 to {LONGEST_TITLE} characters; this one has {len(name)}", "bad_title"
        )
    return name


def _chosen(ids: Collection[str], what: str, *, fewest: int) -> list[str]:
    distinct = list(dict.fromkeys(ids))
    if not fewest <= len(distinct) <= MOST_CHOSEN:
        raise RequestError(
            f"choose from {fewest} to {MOST_CHOSEN:,} different {what}, not {len(distinct):,}",
            "too_few" if len(distinct) < fewest else "too_many",
        )
    return distinct


def _events(archive: Archive, event_ids: Collection[str], *, fewest: int) -> list[Event]:
    """Ids that lead to one event give it once."""
    events = (_event(archive, each) for each in _chosen(event_ids, "events", fewest=fewest))
    return list({event.id: event for event in events}.values())


def known_group(archive: Archive, its_id: str) -> Account:
    if its_id and (found := archive.event(its_id) or archive.story(its_id)):
        return found
    raise NotFoundError(f"there is no event or story {its_id!r}", "no_event_or_story")


def _event(archive: Archive, event_id: str) -> Event:
    if event_id and (event := archive.event(event_id)):
        return event
    raise UnknownEventError(event_id)


def _story(archive: Archive, story_id: str) -> Story:
    if story_id and (story := archive.story(story_id)):
        return story
    raise NotFoundError(f"there is no story {story_id!r}; `shimai stories --all` lists them", "no_story")


def _article(archive: Archive, article_id: str) -> StoredArticle:
    if article_id and (article := archive.article(article_id)):
        return article
    raise NotFoundError(
        f"there is no article {article_id!r}; `shimai event ID` lists an event's articles", "no_article"
    )


def _mention(account: Account) -> Mention:
    return Mention(
        "event" if isinstance(account, Event) else "story", account.id, account.title, account.is_named
    )
