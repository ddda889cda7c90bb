"""Numbers that are worked out once for each token of a table, and then read for many documents at once."""

from collections.abc import Callable, Sequence
from itertools import groupby
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from shimai.text.document import Document
from shimai.text.tokens import Token


class TokenFacts:
    def __init__(self, compute: Callable[[list[Token]], ArrayLike], width: int, kind: DTypeLike) -> None:
        """`compute` gives a row of `width` facts for each token."""
        self._compute, self._lock = compute, Lock()
        self._table: list[Token] = []
        self._values = np.zeros((0, width), kind)
        self._is_known = np.zeros(0, np.bool_)

    def of(self, documents: Sequence[Document]) -> NDArray[Any]:
        """A row for each fact, and a column for each word of the documents."""
        runs = (list(run) for _, run in groupby((each.tokens for each in documents), lambda t: id(t.table)))
        found = [self._at(run[0].table, np.concatenate([each.rows for each in run])) for run in runs]
        return np.ascontiguousarray(np.concatenate(found).T)

    def _at(self, table: list[Token], rows: NDArray[np.int64]) -> NDArray[Any]:
        with self._lock:
            if table is not self._table:
                self._table, self._is_known = table, self._is_known[:0]
            if (missing := len(table) - len(self._is_known)) > 0:
                self._is_known = np.pad(self._is_known, (0, missing + len(table)))
                self._values = np.resize(self._values, (len(self._is_known), self._values.shape[1]))
            if new := list(set(rows[~self._is_known.take(rows)].tolist())):
                self._values[new] = self._compute(list(map(table.__getitem__, new)))
                self._is_known[new] = True
            return self._values.take(rows, axis=0)
