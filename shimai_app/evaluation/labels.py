"""Reading labelled articles and judged pairs."""

import codecs
import json
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from shimai.articles import Article, RawRecord, Reject
from shimai.errors import ShimaiError
from shimai.evaluation.agreement import Pair
from shimai.evaluation.labelled import Labelled
from shimai_app.cli.keyphrase_input import read_articles
from streams.fields import Fields, role_of
from streams.files import ReadOptions
from streams.parsing import fields_of, to_article
from streams.values import storable, text_of

EVENT, STORY, CATEGORY = ROLES = "event", "story", "topic"

NO_LABELS = f"no article has a label in the field {EVENT!r}; name the field with --field {EVENT}=NAME"


class _PairLine(msgspec.Struct):
    a: str | int
    b: str | int
    same: bool


def read_labelled(files: Sequence[Path], options: ReadOptions) -> list[Labelled]:
    """A repeated article counts once. Another article under the same id gets an id of its own."""
    named = (options.fields[role] for role in ROLES if role in options.fields)
    label_fields = {name.partition(".")[0].casefold() for name in named}
    articles: dict[tuple[str, str, str], Labelled] = {}
    taken: set[str] = set()
    spare_ids = (f"~{number}" for number in count())
    for record, article in read_articles(files, options):
        fields = fields_of(record)
        event, story, category = (_label(fields, role, record) for role in ROLES)
        # A label may be in a field that would be read as a part of the article, such as `source`.
        parts = {name: value for name, value in fields.items() if role_of(name)}
        kept = {name: value for name, value in parts.items() if name.strip().casefold() not in label_fields}
        if len(kept) < len(parts):
            article = _read_again(_holding(kept, record))
        key = (article.id, article.title, article.content)
        if key not in articles:
            unique = next(name for name in chain([article.id], spare_ids) if name not in taken)
            taken.add(unique)
            sent = {name: value for name, value in kept.items() if role_of(name) != "id"} | {"id": unique}
            renamed = replace(article, id=unique)
            articles[key] = Labelled(renamed, _holding(sent, record), article.id, event, category, story)
        for role, before, now in ((EVENT, articles[key].event, event), (STORY, articles[key].story, story)):
            if before != now:
                raise ShimaiError(
                    f"{record.source}: the article {article.id!r} came before with the label "
                    f"{before!r}, and now has {now!r}; an article has one {role}"
                )
    return list(articles.values())


def _holding(fields: Fields, record: RawRecord) -> RawRecord:
    # Python's writer, as the fields may hold half surrogates.
    return replace(record, payload=json.dumps(fields).encode())


def _read_again(record: RawRecord) -> Article:
    article = to_article(record)
    if isinstance(article, Reject):
        raise ShimaiError(f"{record.source}: without the field that holds its label, {article.reason}")
    return article


def _label(fields: Fields, role: str, record: RawRecord) -> str | None:
    value = fields.get(role)
    if role != CATEGORY and isinstance(value, list) and len(value) > 1:
        raise ShimaiError(f"{record.source}: it has {len(value)} {role} labels; an article has one {role}")
    return " ".join(storable(text_of(value)).split()) or None


def read_pairs(path: Path, given_ids: Collection[str]) -> list[Pair]:
    """Each id must name exactly one article."""
    uses = Counter(given_ids)
    pairs = []
    for number, line in enumerate(path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines(), 1):
        if not line.strip():
            continue
        try:
            read = msgspec.json.decode(line, type=_PairLine)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise ShimaiError(
                f'{path}:{number}: not of the form {{"a": ID, "b": ID, "same": true}}: {error}'
            ) from None
        pairs.append(Pair(str(read.a), str(read.b), read.same))
        for article_id in (pairs[-1].a, pairs[-1].b):
            if uses[article_id] != 1:
                raise ShimaiError(f"{path}:{number}: {uses[article_id]} articles have the id {article_id!r}")
    if not pairs:
        raise ShimaiError(f"{path} holds no pairs")
    return pairs
