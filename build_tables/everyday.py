"""The everyday words that jieba lacks, cuts apart or tags wrongly, going by CC-CEDICT."""

import re
from collections.abc import Container, Iterable

import rjieba

from build_tables.cedict import read_cedict
from shimai.text.chinese.numerals import CHINESE_NUMBER
from shimai.text.tokens import NAME_TAGS
from shimai.text.word_lists import character_set, english_lexicon, word_set

_FUNCTION_CHARACTERS = character_set("chinese", "function characters")
# Adverb, number, time, position and state: jieba gives these to nouns (果实, 汛期) and verbs (暂停) too.
_DOUBTED_TAGS = frozenset("dmtfz")
_NUMERAL = re.compile(CHINESE_NUMBER)
_INFINITIVE = re.compile("to (?!the )")
_REMARK = re.compile(r"\([^)]*\)|CL:[^/]*")
_FUNCTION_PENN_TAGS = ("RB", "CD", "PRP", "DT", "W", "MD")


def everyday_tags(names: Container[str]) -> dict[str, str]:
    cedict = read_cedict()
    # A proper name of no known kind, such as 中原, would else be dropped for its function character.
    tags = {
        word: "n"
        for word in cedict.proper
        if word not in names and {word[0], word[-1]} & _FUNCTION_CHARACTERS and rjieba.has_word(word)
    }
    for word, tag in cedict.ordinary.items():
        if _is_mistagged(word, cedict.glosses.get(word, "")) if rjieba.has_word(word) else len(word) <= 3:
            tags[word] = tag
    return tags | dict.fromkeys(sorted(word_set("names", "nouns")), "n")


def split_pairs(words: Iterable[str]) -> list[str]:
    """With a function character, two neighbours spell a word by chance too often."""
    return [
        word
        for word in words
        if len(word) == 2 and _FUNCTION_CHARACTERS.isdisjoint(word) and len(rjieba.cut(word, False)) == 2
    ]


def _is_mistagged(word: str, gloss: str) -> bool:
    (first, tag), *_ = rjieba.tag(word)
    if first != word or tag in NAME_TAGS:
        return True
    gloss = _REMARK.sub("", gloss)
    senses = list(filter(None, map(str.strip, re.split("[/;]", gloss))))
    acts = [bool(_INFINITIVE.match(sense)) for sense in senses] or [False]
    if tag == "n":
        return all(acts)
    if tag not in _DOUBTED_TAGS or _NUMERAL.match(word):
        return False
    is_content = acts[0] or _names_a_thing(gloss)
    return word.endswith("节") or all(acts) or (is_content and not _speaks_of_manner(gloss))


def _names_a_thing(gloss: str) -> bool:
    """Whether the first sense is a plain noun phrase."""
    first = [english_lexicon().get(word, "NN") for word in re.split("[/;]", gloss)[0].split()]
    return first[-1:] in (["NN"], ["NNS"]) and {"NN", "NNS", "JJ"}.issuperset(first)


def _speaks_of_manner(gloss: str) -> bool:
    """Or of time or amount, in any of its senses."""
    words = re.findall("[a-z-]+", gloss.lower())
    is_function = any(english_lexicon().get(word, "").startswith(_FUNCTION_PENN_TAGS) for word in words)
    return is_function or not word_set("names", "glosses of time and amount").isdisjoint(words)
