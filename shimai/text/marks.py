"""Removes the marks of social platforms and of Markdown: emoticons, mentions, buttons, links and paths."""

import re
from typing import NamedTuple

from shimai.text.normalise import HAN, HAS_HAN, without_invisibles
from shimai.text.word_lists import alternatives, any_pattern

# Most posts are shorter, and most news is longer.
MAX_POST_LENGTH = 300


def _compiled(*headings: str) -> re.Pattern[str]:
    pattern = "|".join(any_pattern("marks", heading) for heading in headings)
    return re.compile(pattern.replace(r"\p{Han}", HAN), re.MULTILINE)


_CUES = _compiled("cues", "cues of buttons", "cues of asides")
_BUTTON_CUES, _ASIDE_CUES = _compiled("cues of buttons"), _compiled("cues of asides")
_LINKS, _BUTTONS, _PAGE_END = _compiled("links"), _compiled("buttons"), _compiled("page ends")
_TITLE_ASIDES, _BODY_ASIDES = _compiled("asides"), _compiled("asides", "asides in bodies")
_POST_ASIDES = _compiled("asides", "asides in bodies", "asides in posts")
_KNOWN_EMOTICON = re.compile(rf"\[(?:{alternatives('marks', 'emoticons')}|[{HAN}]{{1,6}}[RH])\]")
# Not a footnote, a document's year or a chemical's letter: [1], [2020], 苯并[a]芘. Nor a tag's [话题]#.
_EMOTICON = re.compile(r"\[(?!\d+\]|[A-Za-z]\]|(?:话题|超话|地点|搜索高亮)\]#)\w{1,10}\]")
_HASHTAG = re.compile(r"(?<![A-Za-z\d&])#([^#\s][^#\n]{0,63}?)(?:\[话题\])?#")
# Spaces that marks have left beside each other, or beside punctuation.
_GAP = re.compile(" (?:(?<=[ ，。！？；：、【（] )|(?=[，。！？；：、】）]))")
_POST_TITLE = re.compile(r"【([^【】\n]{6,60})】 ?(?=.)")

_IS_MARKDOWN = re.compile(
    r"\]\([!-~]|\]: ?http|(?<![*\d])\*\*[^*\s][^*\n]{0,200}\*\*(?!\*)|(?:^|\n)#{1,6} \S"
)
_TARGET = r"\((?=[!-~]|[^()\n]{1,80}[/.][!-~])(?:[^()\n]|\([^()\n]{0,200}\))*+\)"
_IMAGE = re.compile(rf"!\[[^\[\]]{{0,500}}\](?:{_TARGET}|\(\)|\[[\w-]{{1,20}}\])")
_LINK = re.compile(rf"\[((?:[^\[\]]|\[[^\[\]]{{0,40}}\]){{0,500}}+)\](?:{_TARGET}|\[\d{{1,4}}\])")
# A line of nothing but links is a menu, or a list of other articles.
_LINK_LINE = re.compile(
    rf"^(?!#)(?:[ \t*+>|·/•-]|\d+\. )*+(?:{_LINK.pattern}[ \t*>|·/•-]*+)++$", re.MULTILINE
)
_SYNTAX = _compiled("markdown")
_EMPHASIS = re.compile(r"(\*{2,3}|__|~~|`|(?<![*\w])[*_])(?=[^\s*_])([^*_`\n]{1,500}?)\1")


class Unmarked(NamedTuple):
    text: str
    asides: str = ""  # what was taken out and should still be found


def without_marks(text: str, *, is_title: bool = False) -> Unmarked:
    """A mark between words leaves a space, which parts clauses. A hashtag leaves its words."""
    if not _CUES.search(text):
        return Unmarked(text)
    text = without_invisibles(text).replace("\r\n", "\n")
    if _BUTTON_CUES.search(text) and (end := _PAGE_END.search(text)):
        text = text[: end.start()]
    if _IS_MARKDOWN.search(text):
        text = _without_markdown(text)
    text = _LINKS.sub(" ", text) if "/" in text else text
    text = _KNOWN_EMOTICON.sub(" ", _BUTTONS.sub(" ", text) if _BUTTON_CUES.search(text) else text)
    if "[" in text and HAS_HAN.search(text):
        text = _EMOTICON.sub(lambda found: found[0] if is_title and not found.start() else " ", text)
    asides = _TITLE_ASIDES if is_title else _POST_ASIDES if len(text) <= MAX_POST_LENGTH else _BODY_ASIDES
    found = asides.findall(text) if _ASIDE_CUES.search(text) else []
    text = asides.sub(" ", text) if found else text
    text = _HASHTAG.sub(r" \1 ", text) if "#" in text else text
    return Unmarked(_GAP.sub("", _GAP.sub("", text)), " ".join(found))


def with_title_line(body: str) -> str:
    """A post has no title, but opens with one in brackets."""
    opening = _POST_TITLE.match(body)
    return f"{opening[1].strip()}\n{body[opening.end() :]}" if opening else body


def _without_markdown(text: str) -> str:
    text = _LINK.sub(r"\1", _LINK_LINE.sub("", _IMAGE.sub("", text)))
    return _EMPHASIS.sub(r"\2", _SYNTAX.sub("", text))
