"""What each of rjieba's words is, out of context."""

import re
import sys
from functools import lru_cache

from msgspec.structs import replace

from shimai.text import tokens as shapes
from shimai.text.chinese import spellings
from shimai.text.chinese.countries import COUNTRIES, affixed_country, listed_countries
from shimai.text.document import EntityKind
from shimai.text.gazetteer import gazetteer
from shimai.text.normalise import HAS_HAN
from shimai.text.search_terms import MAX_PART_LENGTH
from shimai.text.segmenter import Segmenter
from shimai.text.stems import stem
from shimai.text.tokens import NAME_TAGS, TAG_OF_KIND, Reading, Token, known, named, user_token
from shimai.text.user_dictionary import MAX_WORD_LENGTH
from shimai.text.word_lists import character_set, word_set

_STOP_WORDS = word_set("stop_words", "chinese")
_FUNCTION_CHARACTERS = character_set("chinese", "function characters")
_PARTICLES = character_set("search", "function characters")
# Numbers, measures, times, positions, pronouns, adverbs, prepositions, conjunctions, particles and sounds.
_STOP_TAGS = frozenset("mqtfrdpcueyo")
_NOUN_TAGS = frozenset(("n", "vn", "j", "b", "an", "nz", "l"))
_PUNCTUATION = dict.fromkeys("。!?", shapes.END) | dict.fromkeys("”’」』", shapes.CLOSING_QUOTE)
_PUNCTUATION |= {"\n": shapes.LINE_BREAK, " ": shapes.SPACE}
_SUFFIX_SHAPES = {
    word: shape
    for shape, heading in (
        (shapes.BODY, "bodies"),
        (shapes.NOUN, "not bodies"),
        (shapes.LOCALITY, "localities"),
        (shapes.TRADE, "trades"),
        (shapes.COMPANY, "companies"),
    )
    for word in word_set("chinese", heading)
}
_CODE = re.compile(r"(?=.*[0-9])(?:[A-Za-z]|[0-9]+[A-Z]+[0-9])[A-Za-z0-9.-]{1,15}")
# A word's tag is asked for several times while its token is made, and seldom afterwards.
_TAGS_REMEMBERED = 256


class Vocabulary:
    def __init__(self, segmenter: Segmenter) -> None:
        self._jieba = segmenter.jieba
        self._has_word = segmenter.jieba.has_word
        self._tag = lru_cache(_TAGS_REMEMBERED)(self._tag_alone)
        self.user_words = {entry.word: entry for entry in segmenter.user_words if entry.frequency != 0}
        self.gazetteer = gazetteer("zh")

    def is_guess(self, word: str) -> bool:
        """Whether rjieba made the word up, so that a name may begin or end inside it."""
        return not word.isascii() and (len(word) > MAX_WORD_LENGTH or not self._has_word(word))

    def is_everyday(self, word: str) -> bool:
        if word in self.gazetteer.everyday_tags:
            return True
        return len(word) > 1 and self._has_word(word) and self._tag(word) not in NAME_TAGS

    def pieces(self, word: str) -> tuple[Token, ...]:
        """The word's token, or two where rjieba has run a known word into its neighbour."""
        cut = 0 if len(word) < 3 or word.isascii() or self._is_listed(word) else self._fault_line(word)
        return (self.token(word[:cut]), self.token(word[cut:])) if cut else (self.token(word),)

    def token(self, word: str) -> Token:
        if word in self.user_words:
            return self._user_word(word)
        if len(word) > MAX_WORD_LENGTH:
            return Token(word)
        return self._chinese_word(word) if HAS_HAN.search(word) else self._other_word(word)

    def _tag_alone(self, word: str) -> str:
        """rjieba tags a word without regard to its context, so a cut and this cost less than its tagging."""
        tagged = self._jieba.tag(word)
        return sys.intern(tagged[0][1]) if len(tagged) == 1 else "x"

    def _is_listed(self, word: str) -> bool:
        return word in self.user_words or word in self.gazetteer.everyday_tags or word in self.gazetteer

    def _fault_line(self, word: str) -> int:
        if spellings.is_outlet(word):
            return 0
        if not self._has_word(word):
            if spellings.is_chinese_name(word) or spellings.is_transliterated(word):
                return 0
            if self._is_listed(word[1:]) or word[0] in _PARTICLES:
                return 1
            return len(word) - 1 if self._is_listed(word[:-1]) or word[-1] in _PARTICLES else 0
        if self._is_country_and_more(word):
            return len(word) - 1
        # 法国巴黎, 英国首相: cut only into parts that search also indexes.
        for cut in range(min(len(word) - 2, MAX_PART_LENGTH), max(len(word) - MAX_PART_LENGTH - 1, 1), -1):
            head, rest = word[:cut], word[cut:]
            if head in self.gazetteer and self._has_word(head) and self._has_word(rest):
                return cut if self.token(head).shape == shapes.PLACE else 0
        return 0

    def _is_country_and_more(self, word: str) -> bool:
        """jieba's dictionary has slips such as 伊朗核, which it takes for a person."""
        senses = self.gazetteer.senses(word[:-1])
        return (
            any(sense.kind == "place" and not sense.within and not sense.doubtful for sense in senses[:1])
            and self._tag(word) in ("nr", "nz")
            and self._has_word(word[:-1])
            and not (spellings.is_transliterated(word) or spellings.is_chinese_name(word))
        )

    def is_word(self, word: str) -> bool:
        return bool(self._has_word(word))

    def _user_word(self, word: str) -> Token:
        entry = self.user_words[word]
        senses = self.gazetteer.senses(word)
        if senses and entry.tag in (None, TAG_OF_KIND[senses[0].kind]):
            return known(word, (replace(senses[0], doubtful=False), *senses[1:]))
        return user_token(entry)

    def _other_word(self, word: str) -> Token:
        if not any(map(str.isalpha, word)):
            return Token(word, "", "m" if word[0].isdigit() else "x", _PUNCTUATION.get(word, shapes.OTHER))
        if len(word) == 1 or word.lower() in word_set("stop_words", "english") or spellings.is_outlet(word):
            return Token(word, "", "eng")
        if senses := self.gazetteer.senses(word):
            return known(word, senses)
        if _CODE.fullmatch(word):
            return named(word, "code", word.upper())
        if (
            word.islower()
            or word[0].isdigit()
            or word.upper() in word_set("chinese", "everyday abbreviations")
        ):
            return Token(word, stem(word), "eng", shapes.NOUN)
        return named(word, "name")

    def _chinese_word(self, word: str) -> Token:
        if spellings.is_outlet(word):
            return Token(word, "", "nz", shapes.MEDIUM)
        tag, senses, everyday = self._tag(word), self.gazetteer.senses(word), self.is_everyday(word)
        if (word[0] in COUNTRIES or word[-1] in COUNTRIES) and (
            countries := _countries(
                word, senses, everyday and self._has_word(word) and tag not in (*NAME_TAGS, "j", "x")
            )
        ):
            return Token(word, word, "j", readings=countries)
        if not senses and tag == "ns":
            senses = self._address(word)
        if senses and not all(sense.doubtful for sense in senses):
            # 外交部 may be any country's, and so may end a longer name.
            generic = senses[0].kind == "organisation" and word in _SUFFIX_SHAPES
            return replace(known(word, senses), shape=shapes.BODY) if generic else known(word, senses)
        if not (senses or everyday or len(word) == 1) and (kind := self._guess_kind(word, tag)):
            return named(word, kind)
        token = self._common_word(word, tag, everyday)
        return replace(token, readings=(senses,)) if senses else token

    def _address(self, word: str) -> Reading:
        """四川省阿坝藏族羌族自治州 is its last part."""
        for cut in range(2, len(word) - 1):
            if word[:cut] in self.gazetteer and (senses := self.gazetteer.senses(word[cut:])):
                return senses if senses[0].kind == "place" else ()
        return ()

    def _guess_kind(self, word: str, tag: str) -> EntityKind | None:
        if tag.startswith("nr") and word != word.lower():
            return "name"  # a stage name such as 大S
        if len(word) > 2 and self.is_everyday(word[:2]) and not spellings.is_transliterated(word[:2]):
            return None
        if tag.startswith("nr") and spellings.is_chinese_name(word) and word[1:] != "家":
            return "person" if word[0] in spellings.CLEAR_SURNAMES or not self.is_everyday(word[1:]) else None
        if spellings.is_transliterated(word) and (len(word) > 2 or tag in ("nr", "nrt")):
            return "name"
        locality = tag in ("ns", "nr") and len(word) > 2 and spellings.is_locality(word)
        return "place" if locality and not self.is_everyday(word[-2:]) else None

    def _common_word(self, word: str, tag: str, everyday: bool) -> Token:
        unknown = not everyday and (tag in NAME_TAGS or not self._has_word(word))
        suspect = unknown and tag in NAME_TAGS and not self._has_word(word)
        if word in self.gazetteer.everyday_tags:
            tag = self.gazetteer.everyday_tags[word]
        elif tag in NAME_TAGS and len(word) > 2 and self.is_everyday(word[-2:]):
            tag, unknown = self.token(word[-2:]).tag, False
        elif tag in NAME_TAGS:
            tag = "n"
        loose = unknown or len(word) == 1
        ragged = word[0] in _FUNCTION_CHARACTERS or word[-1] in _FUNCTION_CHARACTERS
        empty = word in _STOP_WORDS or (loose and ragged and len(word) < 4 and word not in self.gazetteer)
        stop = empty or (tag[0] in _STOP_TAGS and not unknown)
        term = (
            "" if stop or (len(word) == 1 and tag != "n") else word if word.lower() == word else word.lower()
        )
        if word in _SUFFIX_SHAPES:
            shape = _SUFFIX_SHAPES[word]
        elif tag in _NOUN_TAGS and spellings.is_body(word):
            shape = shapes.BODY
        elif word in spellings.NAME_CHARACTERS and not empty:
            shape = shapes.UNKNOWN
        elif stop or spellings.is_role(word):
            shape = shapes.OTHER
        elif loose:
            shape = shapes.SUSPECT if suspect else shapes.UNKNOWN
        else:
            shape = shapes.NOUN if tag in _NOUN_TAGS else shapes.OTHER
        return Token(word, term, tag, shape)


def _countries(word: str, senses: Reading, everyday: bool) -> tuple[Reading, ...]:
    """巴中 is a city and 印尼 one country, but 巴以 is two."""
    taken = everyday or any(s.name != word or "中国" in s.within or s.kind == "person" for s in senses[:1])
    return affixed_country(word) or (() if taken else listed_countries(word))
