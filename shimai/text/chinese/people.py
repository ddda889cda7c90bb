"""Personal and transliterated names, found in a text's mask by their spelling and their neighbours."""

import re
from collections import Counter
from collections.abc import Iterator

from shimai.text.chinese.spellings import (
    CLEAR_SURNAMES,
    FOREIGN_SOUNDS,
    GIVEN,
    SOUND,
    SURNAME,
    is_transliterated,
)
from shimai.text.gazetteer import Gazetteer
from shimai.text.normalise import HAN
from shimai.text.tokens import Span, Token, known, named

# A surname, then 某 or a title, or one or two loose characters, or an everyday word (王建国).
_CHINESE = re.compile(
    f"{SURNAME}(?:(某(?:某|[甲乙丙丁]|{GIVEN}(?=[,。、(v等的被因在于已系]))?)|(?:{GIVEN}){{1,2}}|Ww(?!w))"
)
# A given name may begin with a word of grammar, as 又 is.
_UNLIKELY = re.compile(f"[{CLEAR_SURNAMES}](?!{GIVEN})[{HAN}]{GIVEN}")
_GIVEN = re.compile(GIVEN)
_SOUNDS = re.compile(f"{SOUND}{SOUND}{{1,11}}+")
_PART = f"(?:{SOUND}|Tt|N|a(?=·)|[万依因日]){{1,10}}+"
_AFTER_DOT = re.compile(f"·{_PART}(?:·{_PART}){{0,3}}")
_BEFORE_DOT = re.compile(f"{_PART}$")
# Repeats that vouch for a name when no neighbour does.
REPEATS = 2
REPEATS_WITH_EVERYDAY_WORD = 3
# Keeps the counting of their surnames linear.
MOST_UNLIKELY = 20


def inside_longer_name(mask: str, start: int, end: int) -> bool:
    """Whether a known name is only part of what is spelt here, like 卡申 in 卢卡申科."""
    neighbours = mask[max(start - 1, 0) : start], mask[end : end + 1]
    if any(map(FOREIGN_SOUNDS.__contains__, neighbours)):
        return is_transliterated(mask[start:end])
    return end - start == 2 and (neighbours[0] or "-") in CLEAR_SURNAMES


def dotted_names(text: str, mask: str, gazetteer: Gazetteer) -> Iterator[Span]:
    """唐纳德·特朗普 goes under 特朗普."""
    for rest in _AFTER_DOT.finditer(mask):
        if first := _BEFORE_DOT.search(mask, max(rest.start() - 10, 0), rest.start()):
            word = text[first.start() : rest.end()]
            surname = word.rpartition("·")[2]
            if len(surname) > 1 and not word[0].isdigit():
                senses = gazetteer.senses(word) or tuple(
                    s for s in gazetteer.senses(surname) if s.kind != "place"
                )
                yield (
                    first.start(),
                    rest.end(),
                    known(word, senses) if senses else named(word, "person", surname),
                )


def transliterated_names(text: str, mask: str) -> Iterator[Span]:
    runs = [run for run in _SOUNDS.finditer(mask) if is_transliterated(run[0])]
    people = {run[0] for run in runs if _is_introduced(mask, *run.span())}
    runs = [run for run in runs if len(run[0]) > 2 or run[0] in people]
    spellings = {run[0] for run in runs}
    for run in runs:
        start, end = run.span()
        # A neighbour may be a sound by chance; the shorter spelling elsewhere shows it.
        if run[0][:-1] in spellings:
            end -= 1
        elif run[0][1:] in spellings:
            start += 1
        word = text[start:end]
        yield start, end, named(word, "person" if word in people else "name")


def chinese_names(text: str, mask: str) -> Iterator[Span]:
    matches = list(_CHINESE.finditer(mask))
    if not matches:
        return
    spelt = [text[match.start() : match.end()] for match in matches]
    counts = Counter(spelt)
    openings = Counter(word[:2] for word in spelt)
    people: set[str] = set()
    for match, word in zip(matches, spelt, strict=True):
        # A third character that changes from one mention to the next is no part of the name.
        name = word[:2] if len(word) == 3 and counts[word] == 1 and counts[word[:2]] else word
        if match[1] or _is_person(mask, match.start(), name, counts[name], openings[name[:2]]):
            people.add(word if match[1] else name)
    for match, word in zip(matches, spelt, strict=True):
        name = word if word in people else word[:2]
        if name in people and not (len(name) == 2 and match[0].endswith("w")):
            start = match.start()
            cited = mask[start - 1 : start] == "j"
            yield start, start + len(name), Token(name, "", "nr") if cited else named(name, "person")


def unlikely_names(mask: str) -> Iterator[Span]:
    """Three loose characters are a name all the same if they recur, and the surname has no other use."""
    matches = list(_UNLIKELY.finditer(mask))
    counts = Counter(match[0] for match in matches)
    names = {
        name for name, count in counts.most_common(MOST_UNLIKELY) if REPEATS <= count == mask.count(name[0])
    }
    return ((*match.span(), named(match[0], "person")) for match in matches if match[0] in names)


def _is_introduced(mask: str, start: int, end: int) -> bool:
    return mask[start - 1 : start] in ("r", "j") or mask[end : end + 1] == "v"


def _is_person(mask: str, start: int, name: str, count: int, openings: int) -> bool:
    end = start + len(name)
    before, after = mask[start - 1 : start], mask[end : end + 1]
    clear = name[0] in CLEAR_SURNAMES
    if mask[start + 1] == "W":
        counted = before == "a" or name[0] == "张"
        repeated = clear and not counted and count >= REPEATS_WITH_EVERYDAY_WORD
        return repeated or (before in ("r", "j") and (clear or after == "v")) or (clear and after == "v")
    if before in ("r", "j"):
        return clear or (len(name) == 3 and not _GIVEN.match(after)) or after == "v"
    if after == "v":
        return clear or (len(name) == 3 and not _GIVEN.match(before))
    return (
        len(name) == 3
        and before != "a"
        and count >= (REPEATS if clear else REPEATS + 1)
        and 2 * count > openings
    )
