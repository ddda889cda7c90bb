"""A briefing as Markdown."""

import re
from collections.abc import Iterator
from urllib.parse import quote as percent_encoded

from indexer.briefing.briefing_records import Briefing, BriefingItem, Quote
from shimai.links import web_link
from shimai.text.normalise import without_invisibles

# What is markup anywhere in a line, with GitHub's additions, and what is markup only at its start.
_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~$]|:(?=//)|!$|^[-+=]|(?<=\d)[.)](?= |$)")


def markdown(briefing: Briefing) -> str:
    return "\n\n".join(filter(None, _blocks(briefing))) + "\n"


def _blocks(briefing: Briefing) -> Iterator[str]:
    yield f"# {_text(briefing.title)} · {_text(briefing.dates)}"
    yield from map(_text, (briefing.period, briefing.scope, briefing.overview))
    if briefing.highlighted:
        yield f"## {_text(briefing.highlights_title)}"
        yield "\n".join(f"{n}. {_line(item.lead)}" for n, item in enumerate(briefing.highlighted, 1))
    for section in briefing.sections:
        yield f"## {_text(section.title)}"
        for item in section.items:
            yield from _item(item)
        yield _text(section.note)
    yield "---"
    yield _text(briefing.method)


def _item(item: BriefingItem) -> Iterator[str]:
    yield f"{'###' if item.featured else '####'} {_headline(item.lead)}"
    yield _text(" · ".join([item.lead.source, *item.facts]))
    yield item.excerpt and f"> {_text(item.excerpt)}"
    yield "\n".join(f"- {_text(line.label)} · {_line(line)}" for line in item.lines)


def _line(quote: Quote) -> str:
    mention = quote.mention and f"  \n   {_text(quote.mention)}"
    return f"{_headline(quote)} · {_text(quote.source)}{mention}"


def _headline(quote: Quote) -> str:
    if not (link := web_link(quote.link or "")):
        return _text(quote.title)
    # A bare & is kept, unless it would be read as an entity.
    address = re.sub(r"&(?=#?\w+;)", "&amp;", percent_encoded(link, safe=":/?#&=%+,;!$@"))
    return f"[{_text(quote.title)}]({address})"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(without_invisibles(text).split()))
