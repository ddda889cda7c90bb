"""One form for the inflections of a word in an alphabet."""

import unicodedata

from Stemmer import Stemmer

_STEMMER = Stemmer("english", 0)


def stem(word: str) -> str:
    """Lower case without accents; an English word is cut to its Snowball stem."""
    if min(word, default="") >= "\u3400" and max(word) <= "\u9fff":
        return word
    word = word.lower()
    if not word.isascii():
        letters = unicodedata.normalize("NFD", word.replace("’", "'"))
        word = unicodedata.normalize("NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f"))
    if word.replace(".", "").isalpha():
        word = word.replace(".", "")
    return str(_STEMMER.stemWord(word)) if word.isascii() else word
