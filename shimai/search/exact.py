"""Text as a row of tokens, in which a term is found as it was typed whatever a segmenter would make of it.

A token is a run of Latin letters, a run of digits, or any other one character. Indexes hold this
form, so it is frozen.
"""

import re

from shimai.text.normalise import HAN, normalise
from shimai.text.word_lists import word_set

LETTER, DIGIT = "[A-Za-zÀ-ÖØ-öø-ɏ]", "[0-9]"
# A post has no title, and so much of its opening stands for one.
OPENING_CHARACTERS = 60

# A run of letters or of digits. A pattern that starts with one set of characters is found far quicker.
_LATIN_WORD = re.compile(f"({LETTER[:-1]}{DIGIT[1:]}(?:(?<={DIGIT}){DIGIT}*|{LETTER}*))")
# Between Chinese characters a space parts clauses, so no term runs across it.
_PAUSE = re.compile(rf"\s(?<=[{HAN}]\s)\s*(?=[{HAN}])")
_BREAK = "¶"
# No token of a text has this sign and more, so tokens with it can stand for something else.
_MARK = "^"


def exact_text(title: str, content: str) -> str:
    """The tokens of an article between spaces; then its words in capitals, and its title's tokens again."""
    text = normalise(f"{title}\n{content}")
    parts = _parts(text)
    names = sorted({word for word in parts[1::2] if word.isupper()})
    opening = in_title(_tokens(_parts(normalise(title or content[:OPENING_CHARACTERS]))))
    return " ".join(["", _tokens(parts), *(name.lower() + _MARK for name in names), opening, ""])


def exact_term(term: str) -> str:
    """The tokens of a normalised term. WHO and US are names only in capitals."""
    is_name = term.isupper() and term.isalpha() and term.lower() in word_set("stop_words", "english")
    return term.lower() + _MARK if is_name else _tokens(_parts(term))


def in_title(tokens: str) -> str:
    return " ".join([_MARK + token for token in tokens.split()])


def _parts(text: str) -> list[str]:
    """Latin words stand at the odd places."""
    return _LATIN_WORD.split(_PAUSE.sub(_BREAK, text))


def _tokens(parts: list[str]) -> str:
    spaced = parts.copy()
    spaced[::2] = ["".join(part.split()).replace("", " ") for part in parts[::2]]
    return "".join(spaced).strip().lower()
