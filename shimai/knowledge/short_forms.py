"""Short forms that an article uses beside the full name, without saying so: 医管局 and 香港医院管理局."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from shimai.knowledge.prior import is_guessed
from shimai.text.chinese.countries import COUNTRIES
from shimai.text.document import Document, Mention
from shimai.text.gazetteer import gazetteer
from shimai.text.memo import Memo
from shimai.text.normalise import HAN
from shimai.text.repeats import abbreviates
from shimai.text.word_lists import character_set

LONGEST_FULL_NAME = 6  # tokens
# A short form that jieba knows may name any of a kind (村委会), so this share of its uses must agree.
SURE_SHARE = 1 / 3

HEADS = "".join(sorted(character_set("chinese", "last characters of short names")))
_SHORT = re.compile(f"[{HAN}]{{2}}[{HEADS}]|[{''.join(COUNTRIES)}]军")
_LINKS = ("和", "与")
_may_be_short = Memo[str, bool](lambda word: bool(_SHORT.fullmatch(word)) and word not in gazetteer("zh"))


class ShortForms:
    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()
        self._full_names: dict[str, Counter[str]] = {}

    def read(self, document: Document, mentions: Mapping[int, Mention]) -> None:
        for short in sorted(filter(_may_be_short.__getitem__, set(document.words))):
            self._uses[short] += 1
            if found := dict.fromkeys(_full_names(document, mentions, short), 1):
                self._full_names.setdefault(short, Counter()).update(found)

    def agreed(self) -> dict[str, str]:
        """Each short form's full name, where it has over twice the articles of all its rivals."""
        agreed = {}
        for short, names in self._full_names.items():
            [(full, count)] = names.most_common(1)
            is_common = count >= SURE_SHARE * self._uses[short]
            if len(short) == 2:
                # A country has several forces, and an article that names one calls them all 某军 too.
                is_sure = count > 1 and is_common
            else:
                has_place = full[0] != short[0]  # and so holds only beside it
                is_sure = count > 1 or is_guessed(short) or (is_common and has_place)
            if is_sure and count > 2 * (names.total() - count):
                agreed[short] = full
        return agreed


def _full_names(document: Document, mentions: Mapping[int, Mention], short: str) -> Iterator[str]:
    """The fewest words that it shortens, with the place before them."""
    words = document.words
    for last in [index for index, word in enumerate(words) if word[-1] == short[-1] and len(word) > 1]:
        for first in range(last, max(last - LONGEST_FULL_NAME, -1), -1):
            full = "".join(words[first : last + 1])
            if short[:2] in full or not (document.terms[first] or words[first] in _LINKS):
                break
            own, before = mentions.get(first), mentions.get(first - 1)
            is_placed = bool(own) and (first == last or mentions[first].kind == "place")
            opens_it = full[0] == short[0] and len(short) > 2 and len(words[first]) > 1
            if abbreviates(short, full) and (is_placed or opens_it):
                yield words[first - 1] + full if before and before.kind == "place" and not own else full
                break
