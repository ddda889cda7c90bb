"""Gathering facts for a graph file, in bounded memory: they are staged in a scratch SQLite database."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from shimai.errors import ShimaiError
from shimai.knowledge.compiling import compile_graph
from shimai.knowledge.forms import spelling, stemmed_form, surface_form
from shimai.knowledge.graph import KINDS
from shimai.knowledge.identifiers import canonical_identifier, implied_label
from shimai.knowledge.keys import key_of
from shimai.text.document import EntityKind
from shimai.text.memo import Memo

BATCH_ROWS = 5_000  # rows of one table held before they go to disk
CACHE_KIB = 32 * 1024  # SQLite's page cache, and the size of its sorted runs
ABSTRACT_CHARACTERS = 600  # enough context to tell namesakes apart
LONGEST_FORM = 100  # longer labels are sentences, which no keyterm matches
MOST_PREDICATES = 500_000  # they are held in memory; all of Wikidata has about 12,000

# What a spelling counts for in eq. 2 beside real anchors, each of which counts 1.
LABEL_WEIGHT = 1.0
ALIAS_WEIGHT = 0.5
STEM_SHARE = 0.1  # so that "house" prefers House to Housing

# Labels read from identifiers are shown only for want of a stated one.
IDENTIFIER_RANK = 10
SERIAL_RANK = 11

# The short forms that news uses: Java (island), 李娜[网球运动员], and the last part of 埃马纽埃尔·马克龙.
_QUALIFIER = re.compile(r" ?[(\[][^()\[\]]*[)\]]$")

STAGING = f"""
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -{CACHE_KIB};
PRAGMA temp_store = FILE;
CREATE TABLE identifiers (entity INTEGER PRIMARY KEY ON CONFLICT IGNORE, text TEXT);
CREATE TABLE triples (subject INTEGER, predicate INTEGER, object INTEGER);
CREATE TABLE labels (entity INTEGER, rank INTEGER, text TEXT, is_name INTEGER);
CREATE TABLE abstracts (entity INTEGER, rank INTEGER, text TEXT);
CREATE TABLE forms (form INTEGER, entity INTEGER, weight REAL, anchors REAL);
CREATE TABLE kinds (entity INTEGER, kind INTEGER);
CREATE TABLE same (entity INTEGER, target INTEGER);
"""


class GraphBuilder:
    """Entities go by IRI or by name. Of labels or abstracts, the first of the lowest rank is shown."""

    def __init__(self, scratch: Path) -> None:
        self._database = sqlite3.connect(scratch / "staging.sqlite")
        self._database.executescript(STAGING)
        # Python sees Ctrl-C only when it runs, and one statement can take minutes.
        self._database.set_progress_handler(lambda: 0, 1_000_000)
        self._pending: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)
        self._predicates: dict[str, int] = {}
        self._predicate_labels: dict[str, str] = {}
        self._keys = Memo(self._introduce)
        self.facts = 0

    def relate(self, subject: str, predicate: str, target: str) -> None:
        number = self._predicates.setdefault(predicate, len(self._predicates))
        if number >= MOST_PREDICATES:
            raise ShimaiError(
                f"more than {MOST_PREDICATES:,} distinct predicates; is the predicate the second column?"
            )
        self._stage("triples", (self._keys[subject], number, self._keys[target]))

    def label(self, entity: str, text: str, rank: int = 0) -> None:
        """A name to show and to link by. Given the entity's kind, the text stage recognises it too."""
        self._label(self._keys[entity], spelling(text), rank)

    def label_known_entity(self, entity: str, text: str) -> None:
        """A name that the text stage has already. It is shown before any other."""
        self._stage("labels", (self._keys[entity], -1, text, False))

    def label_predicate(self, predicate: str, text: str) -> None:
        self._predicate_labels[predicate] = f"{spelling(text)} ({predicate})"

    def alias(self, entity: str, text: str, weight: float = ALIAS_WEIGHT) -> None:
        self._form(self._keys[entity], spelling(text), weight, 0)

    def anchor(self, entity: str, text: str, count: int = 1) -> None:
        """Links to the entity under this text."""
        self._form(self._keys[entity], spelling(text), 0, count)

    def describe(self, entity: str, text: str, rank: int = 0) -> None:
        if text := spelling(text[:ABSTRACT_CHARACTERS]):
            self._stage("abstracts", (self._keys[entity], rank, text))

    def classify(self, entity: str, kind: EntityKind) -> None:
        self._stage("kinds", (self._keys[entity], KINDS.index(kind)))

    def identify(self, entity: str, target: str) -> None:
        """Merge `entity` into `target`, as a redirect does. An entity goes into the first target stated."""
        source, destination = self._keys[entity], self._keys[target]
        if source != destination:
            self._stage("same", (source, destination))

    def join(self, entity: str, names: Sequence[str]) -> None:
        """Make one entity of `entity` and those of `names` that the facts so far mention."""
        self._flush()
        query = "SELECT 1 FROM identifiers WHERE entity = ?"
        known = [name for name in names if self._database.execute(query, (key_of(name),)).fetchone()]
        for other in (entity, *known[1:]) if known else ():
            self.identify(other, known[0])

    def write(self, path: Path, sources: Sequence[str] = ()) -> None:
        self._flush()
        for key, identifier in self._database.execute("SELECT entity, text FROM identifiers"):
            self._label_from_identifier(key, identifier)
        self._flush()
        names = [self._predicate_labels.get(name, name) for name in self._predicates]
        compile_graph(self._database, names, sources, path)

    def close(self) -> None:
        self._database.close()

    def _introduce(self, identifier: str) -> int:
        canonical = canonical_identifier(identifier)
        key = key_of(canonical)
        self._stage("identifiers", (key, canonical))
        return key

    def _label_from_identifier(self, key: int, identifier: str) -> None:
        label, is_name = implied_label(identifier)
        if is_name and (label := spelling(label)):
            self._label(key, label, IDENTIFIER_RANK)
        else:
            self._stage("labels", (key, SERIAL_RANK, spelling(label), False))

    def _label(self, key: int, text: str, rank: int) -> None:
        if not text:
            return
        bare = _QUALIFIER.sub("", text) if len(text) <= LONGEST_FORM else text
        self._stage(
            "labels", (key, rank, text[:ABSTRACT_CHARACTERS], bare == text and len(text) <= LONGEST_FORM)
        )
        self._form(key, text, LABEL_WEIGHT, 0)
        for short in sorted({bare, bare.rpartition("·")[2]} - {text}):
            self._form(key, short, ALIAS_WEIGHT, 0)

    def _form(self, key: int, text: str, weight: float, anchors: int) -> None:
        if 0 < len(text) <= LONGEST_FORM:
            form = surface_form(text)
            self._stage("forms", (key_of(form), key, weight, anchors))
            if (stemmed := stemmed_form(form)) != form:
                self._stage("forms", (key_of(stemmed), key, weight * STEM_SHARE, anchors * STEM_SHARE))

    def _stage(self, table: str, row: tuple[object, ...]) -> None:
        self.facts += 1
        rows = self._pending[table]
        rows.append(row)
        if len(rows) >= BATCH_ROWS:
            self._flush()

    def _flush(self) -> None:
        while self._pending:
            table, rows = self._pending.popitem()
            self._database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
