"""A text as numbers of rows in a table of tokens, so that a column is read without a loop in Python."""

from array import array
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shimai.text.tokens import Span, Token

_COLUMNS = {
    "word": object,
    "term": object,
    "mask": object,
    "search_terms": object,
    "loose": object,
    "shape": np.uint8,
    "length": np.int32,
    "is_name": np.bool_,
}


class TokenTable:
    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.columns: dict[str, NDArray[Any]] = {
            name: np.empty(4096, kind) for name, kind in _COLUMNS.items()
        }
        self._rows: dict[Token, int] = {}

    def add(self, token: Token, mask: str = "", search_terms: str = "", loose: str = "") -> int:
        row = len(self.tokens)
        if row == len(self.columns["word"]):
            self.columns = {name: np.resize(column, 2 * row) for name, column in self.columns.items()}
        columns = self.columns
        self.tokens.append(token)
        columns["word"][row] = token.word
        columns["term"][row] = token.term
        columns["mask"][row] = mask
        columns["search_terms"][row] = search_terms
        columns["loose"][row] = loose
        columns["shape"][row] = ord(token.shape)
        columns["length"][row] = len(token.word)
        columns["is_name"][row] = bool(token.readings)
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
        self.shape: str = self.column("shape").tobytes().decode("ascii")

    def column(self, name: str) -> NDArray[Any]:
        return self.table.columns[name].take(self.indices)

    def joined(self, name: str) -> str:
        return "".join(self.column(name).tolist())

    def token(self, index: int) -> Token:
        return self.table.tokens[self.rows[index]]

    def tokens(self, start: int, end: int) -> list[Token]:
        return list(map(self.table.tokens.__getitem__, self.rows[start:end]))

    def words(self, start: int, end: int) -> list[str]:
        tokens = self.table.tokens
        return [tokens[row].word for row in self.rows[start:end]]

    def spelling(self, start: int, end: int) -> str:
        return "".join(self.words(start, end))

    def count(self, index: int) -> int:
        """How often the token at this index occurs."""
        return int(np.count_nonzero(self.indices == self.rows[index]))

    def names(self) -> list[tuple[int, int]]:
        """The index and the row of each token that may name something."""
        indices = self.column("is_name").nonzero()[0]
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
        return Passage(self.table, array("q", self.indices[self.column("shape") > ord(" ")].tobytes()))
