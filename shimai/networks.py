"""A small fitted network, as plain numbers."""

import re
from collections.abc import Sequence

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


class Layers(Struct, frozen=True):
    inputs: dict[str, list[float]]  # from each kind of evidence to each hidden unit
    hidden_biases: list[float]
    outputs: list[float]
    output_bias: float


class Network:
    def __init__(self, layers: Layers, names: Sequence[str]) -> None:
        """Rows of evidence have a column for each of the `names`."""
        self._bias = np.float32(layers.output_bias)
        self._inputs, self._biases, self._outputs = (
            np.array(values, np.float32)
            for values in ([layers.inputs[name] for name in names], layers.hidden_biases, layers.outputs)
        )

    def log_odds(self, rows: Matrix) -> Matrix:
        hidden = rows @ self._inputs
        hidden += self._biases
        return np.asarray(np.maximum(hidden, 0, out=hidden) @ self._outputs + self._bias)

    def slopes(self, row: Matrix) -> Matrix:
        """What a unit of each kind of evidence adds to the log odds, near this row."""
        return np.asarray(self._inputs @ (self._outputs * (row @ self._inputs + self._biases > 0)))


def encoded(weights: Struct) -> bytes:
    """A line for each kind of evidence."""
    return re.sub(rb'(?<=[,{])(?=")', b"\n", msgspec.json.encode(weights)) + b"\n"
