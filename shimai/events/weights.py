"""All that is fitted, as plain numbers. `shimai fit` writes them."""

import re
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from scipy.special import expit

from shimai.errors import ShimaiError
from shimai.events.columns import Floats

SHIPPED = Path(__file__).with_name("weights.json")


class Model(Struct, frozen=True):
    """Decides one level: a small network on pairs of reports, and a rule on pairs of groups."""

    inputs: dict[str, list[float]]  # from each kind of evidence to each hidden unit
    hidden_biases: list[float]
    outputs: list[float]
    output_bias: float
    rule: dict[str, float]  # what each thing that is known of two groups adds to their log chance


class Weights(Struct, frozen=True):
    event: Model
    story: Model


class Network:
    def __init__(self, model: Model) -> None:
        self._names, self._bias = list(model.inputs), np.float32(model.output_bias)
        self._inputs, self._biases, self._outputs = (
            np.array(values, np.float32)
            for values in (list(model.inputs.values()), model.hidden_biases, model.outputs)
        )

    def __call__(self, evidence: dict[str, Floats]) -> Floats:
        """The chance that each pair belongs together."""
        hidden = np.array([evidence[name] for name in self._names]).T @ self._inputs + self._biases
        return np.asarray(expit(np.maximum(hidden, 0) @ self._outputs + self._bias))


def load_weights(users: Path) -> Weights:
    """The user's own, if they have fitted any."""
    if not users.exists():
        return shipped_weights()
    try:
        weights = msgspec.json.decode(users.read_bytes(), type=Weights)
        _check(weights.event, shipped_weights().event)
        _check(weights.story, shipped_weights().story)
    except ValueError as error:
        raise ShimaiError(f"cannot use {users}: {error}; run `shimai fit` again, or delete it") from None
    return weights


@cache
def shipped_weights() -> Weights:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Weights)


def encoded(weights: Weights) -> bytes:
    """A line for each kind of evidence."""
    return re.sub(rb'(?<=[,{])(?=")', b"\n", msgspec.json.encode(weights)) + b"\n"


def _check(model: Model, shipped: Model) -> None:
    if model.inputs.keys() != shipped.inputs.keys() or model.rule.keys() != shipped.rule.keys():
        raise ValueError("it weighs other evidence than this version finds")
    if len(set(map(len, [*model.inputs.values(), model.hidden_biases, model.outputs]))) > 1:
        raise ValueError("its lists differ in length")
