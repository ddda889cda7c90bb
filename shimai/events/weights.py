"""All that is fitted, as plain numbers. `shimai fit` writes them."""

from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from shimai.errors import ShimaiError
from shimai.networks import Layers

SHIPPED = Path(__file__).with_name("weights.json")


class Model(Layers, frozen=True):
    """Decides one level: a small network on pairs of reports, and a rule on pairs of groups."""

    rule: dict[str, float]  # what each thing that is known of two groups adds to their log chance


class Weights(Struct, frozen=True):
    event: Model
    story: Model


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


def _check(model: Model, shipped: Model) -> None:
    if model.inputs.keys() != shipped.inputs.keys() or model.rule.keys() != shipped.rule.keys():
        raise ValueError("it weighs other evidence than this version finds")
    if len(set(map(len, [*model.inputs.values(), model.hidden_biases, model.outputs]))) > 1:
        raise ValueError("its lists differ in length")
