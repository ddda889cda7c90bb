"""A text as numbers of rows in a table of tokens, so that a column is read without a loop in Python."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from shimai.text.tokens import Span, Token

# The rows that a table has room for at first.
FIRST_ROWS = 1024


class TokenTable:
    """A column for each fact, and a row for each token."""

    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self._texts = np.empty((4, FIRST_ROWS), object)
        self.words, self.terms, self.masks, self.search_notes = self._texts
        self.shapes, self.are_names, self.lengths = bytearray(), bytearray(), array("i")
        self._rows: dict[Token, int] = {}

    def add(self, token: Token, mask: str = "", search_note: str = "") -> int:
        row = len(self.tokens)
        if row == len(self.words):
            self._texts = np.hstack([self._texts, np.empty_like(self._texts)])
            self.words, self.terms, self.masks, self.search_notes = self._texts
        self.tokens.append(token)
        self.words[row], self.terms[row] = token.word, token.term
        self.masks[row], self.search_notes[row] = mask, search_note
        self.shapes.append(ord(token.shape))
        self.are_names.append(bool(token.readings))
        self.lengths.append(len(token.word))
        return row

    def row_of(self, token: Token) -> int:
        row = self._rows.get(token)
        if row is None:
            row = self._rows[token] = self.add(token)
        return row


class TokenRows:
    """The table is shared with other texts, and only ever added to."""

    def __init__(self, table: list[Token], rows: NDArray[np.int64]) -> None:
        self.table, self.rows = table, rows

    def __getitem__(self, part: slice) -> "TokenRows":
        return TokenRows(self.table, self.rows[part])

    def __iter__(self) -> Iterator[Token]:
        return map(self.table.__getitem__, self.rows.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TokenRows) and list(self) == list(other)


class Passage:
    def __init__(self, table: TokenTable, rows: "array[int]") -> None:
        self.table = table
        self.rows = rows
        self.indices = np.frombuffer(rows, np.int64)
        self._shapes = np.frombuffer(table.shapes, np.uint8).take(self.indices)
        self.shape = self._shapes.tobytes().decode("ascii")

    def column(self, column: NDArray[np.object_]) -> list[str]:
        """One of the table's, at each token."""
        return cast(list[str], column.take(self.indices).tolist())

    @cached_property
    def ends(self) -> NDArray[np.int64]:
        """The character at which each token ends."""
        return np.frombuffer(self.table.lengths, np.intc).take(self.indices).cumsum()

    def joined(self, column: NDArray[np.object_]) -> str:
        return "".join(self.column(column))

    def token(self, index: int) -> Token:
        return self.table.tokens[self.rows[index]]

    def tokens(self, start: int, end: int) -> list[Token]:
        return list(map(self.table.tokens.__getitem__, self.rows[start:end]))

    def words(self, start: int, end: int) -> list[str]:
        return cast(list[str], self.table.words[self.indices[start:end]].tolist())

    def spelling(self, start: int, end: int) -> str:
        return "".join(self.words(start, end))

    def count(self, index: int) -> int:
        """How often the token at this index occurs."""
        return int(np.count_nonzero(self.indices == self.rows[index]))

    def names(self) -> list[tuple[int, int]]:
        """The index and the row of each token that may name something."""
        indices = np.frombuffer(self.table.are_names, np.bool_).take(self.indices).nonzero()[0]
        return list(zip(indices.tolist(), self.indices[indices].tolist(), strict=True))

    def replaced(self, spans: Iterable[Span]) -> "Passage":
        """With one token in place of each run of tokens. The runs are in order and apart."""
        rows, done = array("q"), 0
        for start, end, token in spans:
            rows += self.rows[done:start]
            rows.append(self.table.row_of(token))
            done = end
        return Passage(self.table, rows + self.rows[done:]) if done else self

    def without_white_space(self) -> "Passage":
        return Passage(self.table, array("q", self.indices[self._shapes > ord(" ")].tobytes()))
