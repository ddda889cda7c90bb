"""Documents written out token by token, so that a test does not depend on the tagger."""

import numpy as np

from shimai.kgrank.keyterms import select_keyterms
from shimai.knowledge.keys import keys_of
from shimai.text.document import Document, Mention
from shimai.text.normalise import Spelling
from shimai.text.passage import TokenRows
from shimai.text.tokens import Token

_KINDS = {"nr": "person", "ns": "place", "nt": "organisation", "nz": "name"}


def tagged(*sentences, title="", language="en"):
    """A token is `word/tag`, and a bare word is a noun. The tag x marks a stop word or punctuation."""
    words, tags, starts = [], [], []
    for sentence in (title, *sentences):
        starts.append(len(words))
        for token in sentence.split():
            word, _, tag = token.partition("/")
            words.append(word)
            tags.append(tag or "n")
    terms = ["" if tag == "x" else word.lower() for word, tag in zip(words, tags, strict=True)]
    return Document(
        language=language,
        headline=title,
        lead="",
        credited_outlet="",
        words=words,
        terms=terms,
        joined="".join(words),
        sentence_starts=starts,
        mentions=[Mention(at, words[at], _KINDS[tag]) for at, tag in enumerate(tags) if tag in _KINDS],
        search_text="",
        spelling=Spelling(""),
        tokens=TokenRows(list(map(Token, words, terms, tags)), np.arange(len(words))),
    )


def keyterms_of(*sentences):
    return select_keyterms(tagged(*sentences), adjectives=True, verbs=True)


def frequency(snapshot, term):
    return tuple(snapshot.frequencies([term], keys_of([term]))[:, 0].tolist())
