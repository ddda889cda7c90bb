"""Names that their form gives away: ordinals, magnitudes, incident dates, models, titles and coinages."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from shimai.text.chinese.numerals import CHINESE_NUMBER, NUMBER, number
from shimai.text.chinese.spellings import is_outlet
from shimai.text.normalise import HAN
from shimai.text.stems import stem
from shimai.text.tokens import NOUN, Span, Token, named
from shimai.text.user_dictionary import MAX_WORD_LENGTH
from shimai.text.word_lists import alternatives, character_set

_any = partial(alternatives, "chinese")

_ORDINAL = re.compile(f"第({NUMBER})({_any('things counted')})")
_SESSION = re.compile("届")
_NUMERAL_BEFORE = re.compile(rf"{CHINESE_NUMBER}\Z")
_SITTING = re.compile(f"届(?:[{HAN}]{{2,5}}?)??({NUMBER})次(?=会议|全)")
_MEETING = re.compile(f"[{HAN}]{{0,6}}?(?:会议|全会|大会|峰会|会晤)")
_NUMBERS = re.compile(
    r"[0-9](?<![0-9.A-Za-z].)([0-9]?)(?:(\.[0-9]级|级(?=大?地震|[强余]震))|([·.])([0-9]{1,2})(?![0-9.·%])|号线)"
)
_INCIDENT = re.compile(f'[”"]|{_any("after the date of an incident")}')
_MODEL = re.compile(
    f"({_any('models')})(?:-?([0-9]{{1,4}}[A-Z]{{0,3}})(?![0-9.%年月日万亿多余个名次例人元])|({CHINESE_NUMBER})号)"
)
_HYPHENATED = re.compile(f"-(?<=[{HAN}]-)[0-9]{{1,3}}[A-Z]?(?![0-9.%:℃°年月日时点万亿个名岁天级米元度分])")
_NOT_MODELS = character_set("chinese", "function characters")
# A number after a name is its version (iOS 26.3), unless it counts or dates something.
_VERSION = rf"[0-9]{{1,4}}(?:\.[0-9]{{1,2}}){{0,2}}[A-Za-z]{{0,2}}(?![0-9.,:%]|{_any('units')})"
_LATIN_NAME = re.compile(
    r"[A-Za-z](?<![A-Za-z0-9/-].)(?:(?<=[A-Z])|[a-z]{0,2}[A-Z])[A-Za-z0-9]{0,20}"
    rf"(?: (?:[A-Z][A-Za-z0-9]{{0,20}}|{_VERSION})\b(?!/)){{1,4}}",
    re.ASCII,
)
# One word before a year, or an abbreviation before any whole number: Tesla 2025, NBA 30.
_NO_VERSION = re.compile(r"\w+ (?:19|20)[0-9]{2}|[A-Z]+ [0-9]+")
_FROM_ACCENT = re.compile("[À-ÖØ-öø-ɏḀ-ỿ][A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]*")
_LETTERS_BEFORE = re.compile("[A-Za-z]+\\Z")
_TITLE = re.compile("《([^《》\n]{2,14})》")
_SPACED_NUMBER = re.compile(",(?=[0-9])")  # the space in 《辐射 4》 was taken for a pause
_QUOTED = re.compile(f'[“"]([{HAN}A-Z]{{2,5}})[”"]')
_STORM = re.compile(f"(?:{_any('storms')})$")
_LOOSE = re.compile(f"[{HAN}a]+")
# Keeps the search for their other occurrences linear.
MAX_COINAGES = 20


def ordinals(text: str) -> Iterator[Span]:
    for match in _ORDINAL.finditer(text):
        value = number(match[1])
        # 第一次 is mostly "for the first time".
        if value > 2 or match[2] != "次" or _MEETING.match(text, match.end()):
            yield *match.span(), named(match[0], "ordinal", f"第{value}{match[2]}")
    for unit in _SESSION.finditer(text):
        numeral = _NUMERAL_BEFORE.search(text, max(unit.start() - 3, 0), unit.start())
        if numeral and number(numeral[0]) > 2:
            yield (
                numeral.start(),
                unit.end(),
                named(f"{numeral[0]}届", "ordinal", f"第{number(numeral[0])}届"),
            )
    for match in _SITTING.finditer(text):
        yield match.start(1), match.end(), named(f"{match[1]}次", "ordinal", f"第{number(match[1])}次")


def figures(text: str) -> Iterator[Span]:
    for match in _NUMBERS.finditer(text):
        if match[2]:
            yield *match.span(), named(match[0], "figure", f"{float(match[0][:-1])}级")
        elif not match[3]:
            yield *match.span(), named(match[0], "code")
        elif match[3] == "·" or _INCIDENT.match(text, match.end()):
            month, day = int(match[0].partition(match[3])[0]), int(match[4])
            if 1 <= month <= 12 and 1 <= day <= 31:
                yield *match.span(), named(match[0], "date", f"{month}·{day}")


def models(text: str, mask: str) -> Iterator[Span]:
    for match in _MODEL.finditer(text):
        name = f"{match[1]}-{match[2]}" if match[2] else f"{match[1]}{number(match[3])}号"
        if match[2] and text.startswith("号", match.end()):
            yield match.start(), match.end() + 1, named(f"{match[0]}号", "code", f"{match[1]}{match[2]}号")
        else:
            yield *match.span(), named(match[0], "code", name)
    for match in _HYPHENATED.finditer(text):
        start = match.start() - 1
        if mask[start] == text[start] not in _NOT_MODELS and mask[start - 1 : start] != "a":
            yield start, match.end(), named(text[start : match.end()], "code")


def latin_names(text: str) -> Iterator[Span]:
    if " " in text:
        for match in _LATIN_NAME.finditer(text):
            if not _NO_VERSION.fullmatch(match[0]):
                yield *match.span(), named(match[0], "name")
    # rjieba cuts a word at each accented letter.
    for rest in _FROM_ACCENT.finditer(text):
        opening = _LETTERS_BEFORE.search(text, max(rest.start() - MAX_WORD_LENGTH, 0), rest.start())
        start = opening.start() if opening else rest.start()
        word = text[start : rest.end()]
        yield (
            start,
            rest.end(),
            Token(word, stem(word), "eng", NOUN) if word.islower() else named(word, "name"),
        )


def titles(text: str) -> Iterator[Span]:
    for match in _TITLE.finditer(text):
        title = _SPACED_NUMBER.sub(" ", match[1])
        periodical = (
            is_outlet(title) or title.endswith("报") or text.startswith(("报道", "网站"), match.end())
        )
        if periodical:
            yield *match.span(1), Token(title, "", "nz")
        elif len(title) > 2 and " " not in (title[0], title[-1]):
            yield *match.span(1), named(title, "name")


def coinages(text: str, mask: str) -> Iterator[Span]:
    """A storm's name, a pet name (“丫丫”) or an unknown word in quotes is one word throughout the article."""
    found: dict[str, Token] = {}
    for match in _QUOTED.finditer(text):
        pet_name = match[1] == match[1][0] * 2
        if pet_name or _STORM.search(text, max(match.start() - 4, 0), match.start()):
            found[match[1]] = named(match[1], "name")
        elif (
            len(match[1]) <= 3 and _LOOSE.fullmatch(mask, *match.span(1)) and _NOT_MODELS.isdisjoint(match[1])
        ):
            found.setdefault(match[1], Token(match[1], match[1].lower(), "n", NOUN))
    for word, token in islice(found.items(), MAX_COINAGES):
        start = text.find(word)
        while start >= 0:
            yield start, start + len(word), token
            start = text.find(word, start + len(word))
