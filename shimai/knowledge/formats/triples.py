"""Triples as N-Triples, Turtle or tab-separated text, and what each means to the graph."""

import tomllib
from itertools import count
from pathlib import Path
from typing import BinaryIO

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from shimai.errors import ShimaiError
from shimai.knowledge.building import GraphBuilder
from shimai.knowledge.formats.lines import LineError, numbered_lines
from shimai.knowledge.forms import spelling
from shimai.knowledge.identifiers import is_iri, local_name
from shimai.text.document import EntityKind
from shimai.text.memo import Memo

RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"

# Labels and abstracts in other languages are left out. Untagged text may be in either.
LANGUAGE_RANKS = {"zh": 0, "": 1, "en": 2}
GLOSS_RANK = 3  # a one-line description is used only for want of an abstract

_VOCABULARY = tomllib.loads((Path(__file__).parents[1] / "data" / "vocabulary.toml").read_text("utf-8"))
_ROLES = {name.lower(): role for role, names in _VOCABULARY["predicates"].items() for name in names}
_KINDS: dict[str, EntityKind] = {
    name.lower(): kind for kind, names in _VOCABULARY["classes"].items() for name in names
}
_TEXT_ROLES = frozenset({"label", "alias", "anchor", "abstract", "gloss"})

# Resolves Turtle's relative IRIs without putting the file's path into the graph.
BASE_IRI = "file:///"

_FILE_NUMBERS = count()

HEADERS = (["subject", "predicate", "object"], ["head", "relation", "tail"], ["实体", "属性", "值"])


def _read_predicate(predicate: str) -> tuple[str, str | None]:
    name = spelling(local_name(predicate))
    return name, _ROLES.get(name.lower())


_PREDICATES = Memo(_read_predicate)


def takes_text(predicate: str) -> bool:
    return _PREDICATES[predicate][1] in _TEXT_ROLES


def add_link(builder: GraphBuilder, subject: str, predicate: str, target: str) -> None:
    name, role = _PREDICATES[predicate]
    if role == "instance" and (kind := _KINDS.get(local_name(target).lower())):
        builder.classify(subject, kind)
    if role == "same":
        builder.identify(target, subject)
    elif role == "redirect":
        builder.identify(subject, target)
    elif role != "ignored" and predicate != RDF_TYPE:
        builder.relate(subject, name, target)


def add_text(builder: GraphBuilder, subject: str, predicate: str, text: str, language: str) -> None:
    """Numbers, dates and other values that neither name nor describe the subject are left out."""
    rank = LANGUAGE_RANKS.get(language.partition("-")[0].lower())
    if rank is None:
        return
    match _PREDICATES[predicate][1]:
        case "label":
            builder.label(subject, text, rank)
        case "alias":
            builder.alias(subject, text)
        case "anchor":
            builder.anchor(subject, text)
        case "abstract":
            builder.describe(subject, text, rank)
        case "gloss":
            builder.describe(subject, text, GLOSS_RANK + rank)


def read_ntriples(file: BinaryIO, builder: GraphBuilder) -> None:
    _read(file, builder, RdfFormat.N_TRIPLES)


def read_turtle(file: BinaryIO, builder: GraphBuilder) -> None:
    _read(file, builder, RdfFormat.TURTLE)


def _read(file: BinaryIO, builder: GraphBuilder, syntax: RdfFormat) -> None:
    blank_prefix = f"_:{next(_FILE_NUMBERS)}:"  # a blank node's name holds within one file

    def identifier(node: NamedNode | BlankNode) -> str:
        return node.value if isinstance(node, NamedNode) else blank_prefix + node.value

    try:
        # Lenient about IRIs only: DBpedia's have characters that the standard forbids.
        for triple in parse(file, syntax, base_iri=BASE_IRI, lenient=True):
            subject, target = triple.subject, triple.object
            if not isinstance(subject, (NamedNode, BlankNode)):
                continue
            if isinstance(target, (NamedNode, BlankNode)):
                add_link(builder, identifier(subject), triple.predicate.value, identifier(target))
            elif isinstance(target, Literal):
                add_text(
                    builder, identifier(subject), triple.predicate.value, target.value, target.language or ""
                )
    except SyntaxError as error:
        raise LineError(error.lineno or 1, f"not valid {syntax.name}: {error.msg}") from error
    except MemoryError as error:
        # pyoxigraph's way of saying that its buffer is full.
        raise ShimaiError(f"an IRI or a literal is too long, or is never closed ({error})") from error


def read_tsv(file: BinaryIO, builder: GraphBuilder) -> None:
    for number, raw in numbered_lines(file):
        try:
            line = raw.decode("utf-8-sig" if number == 1 else "utf-8")
        except UnicodeDecodeError as error:
            raise LineError(number, "it is not UTF-8; convert the file, with iconv for example") from error
        if line.isspace() or (line.startswith("#") and "\t" not in line):
            continue
        fields = [_unbracketed(field.strip()) for field in line.split("\t")]
        if len(fields) != 3 or not all(fields):
            found = sum(map(bool, fields))
            raise LineError(
                number, f"expected subject, predicate and object between tabs, found {found} fields"
            )
        if number == 1 and [field.lower() for field in fields] in HEADERS:
            continue
        subject, predicate, target = fields
        if takes_text(predicate) and not is_iri(target):
            add_text(builder, subject, predicate, target, "")
        else:
            add_link(builder, subject, predicate, target)


def _unbracketed(field: str) -> str:
    return field[1:-1] if field.startswith("<") and field.endswith(">") else field
