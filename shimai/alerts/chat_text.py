"""Alerts as plain text for a group chat."""

import tomllib
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal
from urllib.parse import quote

from shimai.alerts.alert_records import Alert, Digest
from shimai.china_time import shown_time
from shimai.text.normalise import without_invisibles

Language = Literal["zh", "en"]

# WeCom's limit on a text. The others take ten times as much, but nobody reads that in a chat.
MOST_BYTES = 2048
# These keep any one alert within that.
MOST_TITLE_CHARACTERS = 100
MOST_NAME_CHARACTERS = 40
MOST_LINK_CHARACTERS = 400
MOST_HEADING_CHARACTERS = 80

# Even in plain text, <at user_id="all"> and <@id> call people, and Feishu reads [links](url) and **styles**.
_HARMLESS = str.maketrans("@<>[]*~`", "＠＜＞［］＊～｀")


def chat_text(alerts: Sequence[Alert], language: Language, page_url: str = "") -> str:
    """As many alerts in full as fit, then a line each, then a count. With no alerts it is a test message.

    A briefing is a message by itself.
    """
    words = _wording()[language]
    heading = words["heading"]
    if not alerts:
        return f"{heading}\n{words['test']}"
    if alerts[0].briefing:
        return _briefing_text(alerts[0].briefing, words, page_url)
    if old := [alert.at for alert in alerts if alert.from_archive]:
        heading += " · " + words["archive"].format(time=shown_time(max(old)))

    def joined(parts: list[str]) -> str:
        more = [words["more"].format(count=len(alerts) - len(parts))] if len(parts) < len(alerts) else []
        return "\n\n".join([heading, *parts, *more])

    return _fitted(
        [(_first_line(alert, words), _details(alert, words, page_url)) for alert in alerts], joined
    )


def _briefing_text(digest: Digest, words: dict[str, str], page_url: str) -> str:
    heading = [f"{words['heading']} · {words['briefing']}"]
    heading += (_plain(line, MOST_HEADING_CHARACTERS) for line in digest.heading)
    query = _link(digest.query)
    whole = [words["whole"].format(url=f"{page_url}/briefing?{query}")] if page_url and query else []

    def joined(parts: list[str]) -> str:
        more = [words["more_points"].format(count=left)] if (left := digest.items - len(parts)) else []
        return "\n\n".join(["\n".join(heading), *parts, *more, *whole])

    entries = []
    for number, point in enumerate(digest.points, 1):
        lines = (f"{number}. {point.title}", point.excerpt, point.source)
        text = "\n".join(_plain(line, MOST_TITLE_CHARACTERS) for line in lines if line)
        entries.append((text, list(filter(None, [_link(point.url)]))))
    return _fitted(entries, joined)


def _fitted(entries: Sequence[tuple[str, list[str]]], joined: Callable[[list[str]], str]) -> str:
    """Each entry is its essential text, and further lines. Those get the room that is left."""

    def fits(parts: list[str]) -> bool:
        return len(joined(parts).encode()) <= MOST_BYTES

    parts: list[str] = []
    for text, _ in entries:
        if not fits([*parts, text]):
            break
        parts.append(text)
    for index, (text, details) in enumerate(entries[: len(parts)]):
        fuller = parts.copy()
        fuller[index] = "\n".join([text, *details])
        if fits(fuller):
            parts = fuller
    return joined(parts)


def _first_line(alert: Alert, words: dict[str, str]) -> str:
    rules = _plain("; ".join(alert.rules), MOST_NAME_CHARACTERS)
    return words[alert.kind].format(title=_plain(alert.title, MOST_TITLE_CHARACTERS), rules=rules)


def _details(alert: Alert, words: dict[str, str], page_url: str) -> list[str]:
    if (source := alert.article) is None:
        return []
    facts = [
        _plain(source.outlet, MOST_NAME_CHARACTERS),
        shown_time(source.published_at, "%m-%d %H:%M") if source.published_at else "",
        words[f"{alert.kind}_count"].format(articles=alert.articles) if alert.articles > 1 else "",
    ]
    lines = [
        _plain(alert.excerpt, MOST_TITLE_CHARACTERS),
        " · ".join(filter(None, facts)),
        _link(source.url),
        words["query"].format(query=_plain(alert.query, MOST_NAME_CHARACTERS)) if alert.query else "",
        words["page"].format(url=f"{page_url}/events/{alert.event_id}")
        if page_url and alert.event_id
        else "",
    ]
    return list(filter(None, lines))


def _link(url: str | None) -> str:
    link = quote(url or "", safe=":/?#&=%+,;!$")
    return link if len(link) <= MOST_LINK_CHARACTERS else ""


def _plain(text: str, most: int) -> str:
    """One line that a chat shows as it is."""
    line = " ".join(without_invisibles(text).split()).translate(_HARMLESS)
    return line if len(line) <= most else f"{line[: most - 1]}…"


@cache
def _wording() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))
