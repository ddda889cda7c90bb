"""Names made of whole tokens, found as patterns in a text's shape (see shimai.text.tokens)."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from shimai.text import tokens as shapes
from shimai.text.chinese.spellings import NAME_CHARACTERS, is_transliterated
from shimai.text.entry import Sense
from shimai.text.gazetteer import Gazetteer
from shimai.text.passage import Passage
from shimai.text.tokens import Span, Token, known, named
from shimai.text.word_lists import alternatives, word_set

_OUTLET = re.compile("M(?<=[PUS]M)")
_ORGANISATION = re.compile("[PNUS][NUSnTL]{0,4}?(?:B[BC]?|T?C{1,3})|[NUS]T|nT?C{1,3}")
_LOCALITY = re.compile("L(?<=[NUSH]L)")
_TWO_PLACES = re.compile("P(?=P)")
_TWO_NAMES = re.compile("[HN](?<![PHN].)[PHN](?![PHN])")
_MULTIPLE = re.compile("[万亿](?<=[0-9].)")
_UNKNOWN_RUN = re.compile("[USH][USH]{1,3}|S")
_LEGAL_FORM = re.compile(f"(?<=..)(?:{alternatives('chinese', 'companies')})+$")
_VAGUE_HEADS = word_set("chinese", "vague heads")
_PIECES = (shapes.NAME, shapes.UNKNOWN, shapes.SUSPECT)
# Keeps the counting of their parts linear.
MAX_REPEATED = 100
LONGEST_DOUBLE_NAME = 5


def outlets(passage: Passage) -> Iterator[Span]:
    """湖北 + 日报."""
    for match in _OUTLET.finditer(passage.shape):
        index = match.start()
        if passage.token(index).word in word_set("chinese", "endings of outlets"):
            yield index - 1, index + 1, Token(passage.spelling(index - 1, index + 1), "", "nz")


def organisations(passage: Passage, gazetteer: Gazetteer) -> Iterator[Span]:
    matches = list(_ORGANISATION.finditer(passage.shape))
    spelt = [passage.spelling(*match.span()) for match in matches]
    counts = Counter(spelt)
    for match, word in zip(matches, spelt, strict=True):
        parts = passage.tokens(*match.span())
        if _names_one_organisation(parts, match[0], counts[word]):
            yield *match.span(), _organisation(word, parts, gazetteer)


def _names_one_organisation(parts: list[Token], shape: str, count: int) -> bool:
    """As against any of a kind: 美国科技公司, 上海医院."""
    head, last, shape = parts[0], parts[-1].word, shape.replace(shapes.SUSPECT, shapes.UNKNOWN)
    if head.tag.startswith("v") or any(part.tag == "v" and len(part.word) == 1 for part in parts[-2:]):
        return False
    if head.shape == shapes.NOUN:
        gang = head.word in word_set("chinese", "not names of groups")
        return last == "有限公司" or (last == "集团" and count > 1 and len(head.word) == 2 and not gang)
    if any(part.shape == shapes.UNKNOWN and len(part.word) == 1 for part in parts) and "UU" not in shape:
        return False
    if shape[-1] == shapes.TRADE:
        return head.shape == shapes.SUSPECT or count > 1
    if head.shape == shapes.PLACE and shapes.NAME not in shape and shapes.UNKNOWN not in shape:
        return last not in _VAGUE_HEADS or (len(parts) > 2 and bool(head.readings[0][0].within))
    return head.shape != shapes.NAME or shape[-1] == shapes.COMPANY or len(parts) == 2


def _organisation(word: str, parts: list[Token], gazetteer: Gazetteer) -> Token:
    """It also mentions the place or the parent that it is named after."""
    head = parts[0]
    inner = tuple(part.readings[0] for part in parts[:-1] if part.shape in (shapes.PLACE, shapes.NAME))
    name = word
    if head.shape == shapes.PLACE:
        place, rest = head.readings[0][0].name, word[len(head.word) :]
        at_home = gazetteer.senses(rest) if place == "中国" else ()
        name = at_home[0].name if at_home else place + rest
    if parts[-1].shape == shapes.COMPANY:
        name = _LEGAL_FORM.sub("", name if len(parts) > 2 or head.shape not in "Pn" else "") or name
        if head.shape == shapes.NAME and name == head.word:
            name = head.readings[0][0].name
    others = tuple(reading for reading in inner if reading[0].name != name and reading[0].kind != "name")
    return Token(word, name.lower(), "nt", shapes.NAME, ((Sense(name, "organisation"),), *others))


def localities(passage: Passage) -> Iterator[Span]:
    """Villages, airports and mines that no list has. One that follows a known place lies within it."""
    shape = passage.shape
    for match in _LOCALITY.finditer(shape):
        end = match.end()
        start = end - (3 if shape[end - 2] != shapes.NAME and shape[end - 3 : end - 2] in _PIECES else 2)
        head = passage.token(start)
        # Villages are often named after a family, so what looked like a person may begin one.
        kinds = ("name", "person") if passage.token(end - 1).word == "村" else ("name",)
        if len(passage.spelling(start, end - 1)) > 1 and (
            not head.readings or head.readings[0][0].kind in kinds
        ):
            outer = passage.token(start - 1).readings[0] if shape[start - 1 : start] == shapes.PLACE else ()
            within = (outer[0].name, *outer[0].within) if len(outer) == 1 else ()
            word = passage.spelling(start, end)
            yield start, end, known(word, (Sense(word, "place", within),))


def foreign_districts(passage: Passage) -> Iterator[Span]:
    """首尔龙山区 is not its namesake in China."""
    for match in _TWO_PLACES.finditer(passage.shape):
        index = match.end()
        if (word := passage.token(index).word).endswith("区"):
            outer = passage.token(index - 1).readings[0][0]
            if outer.within and "中国" not in outer.within:
                yield index, index + 1, known(word, (Sense(word, "place", (outer.name, *outer.within)),))


def double_names(passage: Passage) -> Iterator[Span]:
    """A foreign name and the name after it are one (摩根 + 大通) if the article knows them no other way.

    Either they recur and are never apart, or the second is a county whose city and province are not named.
    """
    pairs = [match.start() for match in _TWO_NAMES.finditer(passage.shape)]
    pairs = [start for start in pairs if is_transliterated(passage.token(start).word)][:MAX_REPEATED]
    counts = Counter(passage.spelling(start, start + 2) for start in pairs)
    for start in pairs:
        word, second = passage.spelling(start, start + 2), passage.token(start + 1).readings[0][0]
        if len(word) <= LONGEST_DOUBLE_NAME and passage.count(start + 1) == counts[word]:
            is_stray = len(second.within) > 2 and not any(
                map(passage.joined(passage.table.words).count, second.within[:2])
            )
            if is_stray or (second.kind != "place" and passage.count(start) == counts[word] > 1):
                yield start, start + 2, named(word, "name")


def measures(passage: Passage, text: str) -> Iterator[Span]:
    """After a figure, 万户 is the rest of it and its unit, whatever else the word may mean."""
    if starts := [match.start() for match in _MULTIPLE.finditer(text)]:
        for index in passage.ends.searchsorted(starts, "right").tolist():
            token = passage.token(index)
            if (
                token.term
                and not token.readings
                and len(token.word) <= 3
                and _MULTIPLE.match(f"0{token.word}", 1)
            ):
                yield index, index + 1, Token(token.word, "", "m")


def repeated_unknowns(passage: Passage) -> Iterator[Span]:
    """Pieces that recur and are never apart are one word; a suspected name that recurs is a name."""
    runs: dict[bytes, list[re.Match[str]]] = {}
    for match in _UNKNOWN_RUN.finditer(passage.shape):
        runs.setdefault(passage.rows[match.start() : match.end()].tobytes(), []).append(match)
    for matches in islice((matches for matches in runs.values() if len(matches) > 1), MAX_REPEATED):
        first = matches[0]
        word = passage.spelling(*first.span())
        if len(word) <= 5 and all(passage.count(index) == len(matches) for index in range(*first.span())):
            if shapes.PERSON in first[0]:
                token = named(word, "person")
            elif _is_name(word, passage, matches):
                token = named(word, "name")
            else:
                token = Token(word, word, "n", shapes.NOUN)
            yield from ((*match.span(), token) for match in matches)


def _is_name(word: str, passage: Passage, runs: list[re.Match[str]]) -> bool:
    """水排海 is none: with nothing of a name about it, it only ever follows one noun, 核污染."""
    shape = runs[0][0]
    if len(word) <= 2:
        return shape == shapes.SUSPECT and len(runs) > 2
    if shapes.SUSPECT in shape or word[0] in NAME_CHARACTERS or not runs[0].start():
        return True
    before, *others = {passage.token(run.start() - 1) for run in runs}
    return bool(others) or before.shape != shapes.NOUN
