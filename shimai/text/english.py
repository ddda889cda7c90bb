"""English text: lines, words, tags and names.

Tags come from the lexicon of TextBlob's English tagger. That tagger looks at no context; a few rules here do.
"""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from shimai.text import tokens as shapes
from shimai.text.document import EntityKind
from shimai.text.english_names import with_names
from shimai.text.memo import Memo
from shimai.text.segmenter import Segmenter
from shimai.text.stems import stem
from shimai.text.tokens import Token, user_token
from shimai.text.word_lists import alternatives, any_pattern, english_lexicon, word_set

# Lines no longer than this were probably broken by a typesetter, not by the writer.
WRAP_WIDTH = 100

_STOP_WORDS = word_set("stop_words", "english")
_ABBREVIATIONS = alternatives("english", "abbreviations")
_WORD = re.compile(
    rf"(?:[A-Za-z]\.){{2,}}|(?:{_ABBREVIATIONS}|[A-Z])\.(?=[ ,)])|\w+?(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b"
    r"|\w+(?:(?:[-&]|'(?!(?:s|re|ve|ll|d|m|t)\b)|(?<=\d)[.,:](?=\d)|\.(?=com\b))\w+)*|\S|\n"
)
_SPACED_OUT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\b[A-Za-z]) \. (?=[A-Za-z] ?\.)", "."),
        (r"(?<=\d) ([.:]) (?=\d)|(?<=\d) (,) (?=\d{3}\b)", r"\1\2"),
        (r"(?<=\w) - (?=\w)", "-"),
        (r" ?['`] ?(?=(?:s|t|re|ve|ll)\b)", "'"),
        (r" (?=[.,;:!?)%]|n't)|(?<=[($]) ", ""),
    )
]
_CREDIT = re.compile(
    rf"(?i:{any_pattern('boilerplate', 'english credits')})|By (?:[A-Z][\w.'-]*,? ?|and ){{2,9}}+"
)
_DATELINE = re.compile(
    r"^(?:(?:[A-Z][\w .,]{0,40}? ?)?\((?P<outlet>[A-Z][\w ]{1,20})\)"
    r"|[A-Z]{3}[A-Z ]{0,20}(?:, [\w. ]{2,20})?) ?(?:--?|[—–_]) ",
    re.MULTILINE,
)
_DESCRIPTIVE = re.compile(r"[A-Z]\w+-(?:[a-z]+ed|[a-z]+ing|area|born|led|made)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_TAGS = {
    "NN": "n",
    "NNS": "n",
    "NNP": "nz",
    "NNPS": "nz",
    "FW": "n",
    "CD": "m",
    "IN": "p",
    "TO": "p",
    "CC": "c",
}
_TAGS |= {"JJ": "a", "JJR": "a", "JJS": "a", "RB": "d", "RBR": "d", "RBS": "d", "MD": "v"}
_TAGS |= {"VB": "v", "VBP": "v", "VBZ": "v", "VBD": "v", "VBN": "v", "VBG": "v"}
_SUFFIXES = (
    ("ly", "RB"),
    ("ing", "VBG"),
    ("ed", "VBN"),
    *((s, "JJ") for s in ("ous", "ful", "ive", "able", "ic", "al", "less")),
)
_BEFORE_NOUNS = word_set("english", "before nouns")
_BEFORE_VERBS = word_set("english", "before verbs")
_AUXILIARIES = word_set("english", "auxiliaries")


def clean_english(body: str) -> tuple[str, str]:
    """One paragraph a line, without credits; and the agency in the dateline."""
    body = body.replace("’", "'").replace("``", '"').replace("''", '"')
    text = "\n".join(
        line for line in _paragraphs(body) if len(line) > 2 * WRAP_WIDTH or not _CREDIT.fullmatch(line)
    )
    text = rejoined(text)
    if dateline := _DATELINE.search(text, 0, 3 * WRAP_WIDTH):
        return text[: dateline.start()] + text[dateline.end() :], dateline["outlet"] or ""
    return text, ""


def rejoined(text: str) -> str:
    """Undoes a tokeniser's spaces, in text that has them: "U . S . - based"."""
    if 2 * (text.count(" ,") + text.count(" .")) > text.count(",") + text.count("."):
        for pattern, replacement in _SPACED_OUT:
            text = pattern.sub(replacement, text)
    return text


def _paragraphs(body: str) -> Iterator[str]:
    lines = body.split("\n")
    wrapped = len(lines) > 2 and max(map(len, lines)) <= WRAP_WIDTH
    words: list[str] = []
    full = False
    for line in lines:
        runs_on = line.lstrip()[:1].islower() or (wrapped and full and line[:1].strip())
        if words and not runs_on:
            yield " ".join(words)
            words = []
        words += line.split()
        full = len(line) > WRAP_WIDTH // 3
    if words:
        yield " ".join(words)


def _penn_tag(word: str) -> str:
    lexicon = english_lexicon()
    if word in lexicon:
        return lexicon[word]
    if not any(map(str.isalpha, word)):
        return "CD" if word[0].isdigit() else "."
    if not word.islower():
        return "NNP"
    if "-" in word:
        return "JJ"
    return next((tag for suffix, tag in _SUFFIXES if word.endswith(suffix)), "NN")


def _token(word: str) -> Token:
    lower = word.lower()
    if word == "\n":
        return Token(word, shape=shapes.LINE_BREAK)
    if not word[0].isalnum() and lower not in _STOP_WORDS:
        return Token(
            word, shape=shapes.END if word in ".!?" else shapes.CLOSING_QUOTE if word == "”" else shapes.OTHER
        )
    # "Chinese" and "Texas-based" have a capital, but only describe.
    adjective = _penn_tag(word) == "JJ" and word[1:].islower() and lower not in english_lexicon()
    if adjective or _DESCRIPTIVE.fullmatch(word):
        return Token(word, stem(word), "a")
    capital = word != lower and not word[0].isdigit()
    penn = english_lexicon().get(lower, "") if capital else _penn_tag(word)
    stop = (lower.rstrip(".") in _STOP_WORDS and word not in ("US", "WHO")) or (
        penn == "CD" and not _YEAR.fullmatch(word)
    )
    name = capital and not stop
    term = "" if stop or (len(word) == 1 and not name) else stem(word)
    shape = (
        shapes.OTHER if not name else shapes.UNKNOWN if penn and not penn.startswith("NNP") else shapes.NAME
    )
    return Token(word, term, _TAGS.get(penn, "u" if stop else "n"), shape, penn=penn)


_tokens = Memo(_token).__getitem__


def english_tokens(text: str, names: Mapping[str, EntityKind], segmenter: Segmenter) -> list[Token]:
    """The first line of the text is its title."""
    tokens: list[Token] = []
    done = 0
    for start, end, entry in segmenter.mixed_words(text):
        tokens += map(_tokens, _WORD.findall(text, done, start))
        tokens.append(replace(user_token(entry), word=text[start:end], shape=shapes.OTHER))
        done = end
    tokens = with_names([*tokens, *map(_tokens, _WORD.findall(text, done))], names)
    for index in range(len(tokens) - 2, 0, -1):
        token = tokens[index]
        if token.term and token.tag in ("v", "n") and (tag := _tag_between(*tokens[index - 1 : index + 2])):
            tokens[index] = replace(token, tag=tag)
    return tokens


def _tag_between(before: Token, token: Token, after: Token) -> str:
    """A gerund used as a noun is vn, and a participle before its noun is b, like a Chinese attributive."""
    previous = before.word.lower()
    noun_follows = bool(after.term) and after.tag[0] in "na"
    if token.tag == "n":
        to_do = previous == "to" and after.word in _BEFORE_NOUNS
        return "v" if token.penn == "NN" and (previous in _BEFORE_VERBS or to_do) else ""
    opens_phrase = previous in _BEFORE_NOUNS or before.tag == "a" or (before.tag == "p" and previous != "to")
    if token.penn == "VBG":
        object_follows = after.word in _BEFORE_NOUNS
        modified = before.tag == "n" and not noun_follows and after.tag != "p"
        return (
            "vn" if (opens_phrase or modified) and not object_follows and previous not in _AUXILIARIES else ""
        )
    if token.penn in ("VBN", "VBD"):
        return "b" if opens_phrase and noun_follows else ""
    return "n" if opens_phrase and previous != "that" else ""
