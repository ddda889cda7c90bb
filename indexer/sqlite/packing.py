"""The bytes that texts and analyses are stored as. Folders hold these forms.

A field with a default may be added at the end. Any other change is a new format.
"""

import codecs
import threading
from datetime import datetime
from io import BytesIO
from itertools import count, filterfalse

import zstandard
from msgspec import Struct, msgpack

from shimai.analysis import Analysis, Element, Keyphrase
from shimai.articles import Article
from shimai.text.document import Language

# It spells all of Unicode, Chinese in two bytes a character and English in one.
_GB18030 = codecs.lookup("gb18030")


class _Zstandard(threading.local):
    """Making these costs more than using them, and threads cannot share them."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor().compress
        self.decompress = zstandard.ZstdDecompressor().decompress


class _Text(Struct, array_like=True, gc=False):
    """Search terms are pieces of the article, so the two are compressed together."""

    id: str
    url: str
    source: str
    source_is_account: bool
    published_at: datetime | None
    arrived_at: datetime
    title: bytes
    content: bytes
    terms: bytes  # end to end, so that a row of them repeats a stretch of the article
    term_lengths: list[int]


class _Analysis(Struct, array_like=True, gc=False):
    language: Language
    separator: str  # a character that is in none of the strings that it joins
    shown: bytes  # the headline, the outlet and the keyphrases
    scores: list[float]
    elements: list[Element]
    terms: bytes  # the features, the title's terms, the lead's terms and the lead
    counts: list[int]
    title_terms: int
    fingerprint: bytes


class Shown(Struct, gc=False):
    """The part of an analysis that readers see."""

    language: Language
    headline: str
    outlet: str
    keyphrases: list[Keyphrase]
    elements: list[Element]


zstd = _Zstandard()
_encode = msgpack.Encoder().encode
_decode_text = msgpack.Decoder(_Text).decode
_decode_analysis = msgpack.Decoder(_Analysis).decode


def pack_text(article: Article, search_text: str) -> bytes:
    terms = _spelled(search_text).split(b" ")
    text = _Text(
        article.id,
        article.url,
        article.source,
        article.source_is_account,
        article.published_at,
        article.arrived_at,
        _spelled(article.title),
        _spelled(article.content),
        b"".join(terms),
        list(map(len, terms)),
    )
    return zstd.compress(_encode(text))


def unpack_text(packed: bytes) -> tuple[Article, str]:
    text = _decode_text(zstd.decompress(packed))
    return _article(text), _read(b" ".join(map(BytesIO(text.terms).read, text.term_lengths)))


def unpack_article(packed: bytes) -> Article:
    return _article(_decode_text(zstd.decompress(packed)))


def _article(text: _Text) -> Article:
    return Article(
        id=text.id,
        title=_read(text.title),
        content=_read(text.content),
        url=text.url,
        source=text.source,
        source_is_account=text.source_is_account,
        published_at=text.published_at,
        arrived_at=text.arrived_at,
    )


def pack_analysis(analysis: Analysis) -> bytes:
    shown = [analysis.headline, analysis.outlet, *[phrase.text for phrase in analysis.keyphrases]]
    terms = [*analysis.features, *analysis.title_terms, *analysis.lead_terms, analysis.lead]
    separator = next(filterfalse("".join(shown + terms).__contains__, map(chr, count())))
    columns = _Analysis(
        analysis.language,
        separator,
        _spelled(separator.join(shown)),
        [phrase.score for phrase in analysis.keyphrases],
        analysis.elements,
        _spelled(separator.join(terms)),
        list(analysis.features.values()),
        len(analysis.title_terms),
        analysis.fingerprint,
    )
    return zstd.compress(_encode(columns))


def unpack_analysis(packed: bytes) -> Analysis:
    columns = _decode_analysis(zstd.decompress(packed))
    shown, terms = _shown(columns), _read(columns.terms).split(columns.separator)
    title_at = len(columns.counts)
    lead_at = title_at + columns.title_terms
    return Analysis(
        language=shown.language,
        headline=shown.headline,
        lead=terms[-1],
        outlet=shown.outlet,
        elements=shown.elements,
        features=dict(zip(terms, columns.counts, strict=False)),
        title_terms=terms[title_at:lead_at],
        lead_terms=terms[lead_at:-1],
        keyphrases=shown.keyphrases,
        fingerprint=columns.fingerprint,
    )


def unpack_shown(packed: bytes) -> Shown:
    return _shown(_decode_analysis(zstd.decompress(packed)))


def _shown(columns: _Analysis) -> Shown:
    headline, outlet, *phrases = _read(columns.shown).split(columns.separator)
    keyphrases = list(map(Keyphrase, phrases, columns.scores))
    return Shown(columns.language, headline, outlet, keyphrases, columns.elements)


def _spelled(text: str) -> bytes:
    return _GB18030.encode(text)[0]


def _read(spelled: bytes) -> str:
    return _GB18030.decode(spelled)[0]
