"""Training a network on rows of evidence."""

import warnings
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from shimai.networks import Layers

# Several small networks, averaged, vary less from set to set than one larger one.
NETWORKS = 4


def trained(
    names: Sequence[str],
    evidence: NDArray[Any],
    answers: NDArray[np.bool_],
    *,
    counts: NDArray[Any] | None = None,
    spread: NDArray[Any],
    hidden: int,
    epochs: int,
    decay: float,
) -> Layers:
    """`counts` weigh the rows. Each column is measured in its `spread`. The result is repeatable."""
    mean = evidence.mean(axis=0)
    scaled = (evidence - mean) / spread
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is meant
        networks = [
            MLPClassifier(
                [hidden],
                alpha=decay,
                max_iter=epochs,
                batch_size=min(512, len(answers)),
                learning_rate_init=3e-3,
                random_state=seed,
            ).fit(scaled, answers, sample_weight=counts)
            for seed in range(NETWORKS)
        ]
    inputs = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    biases = np.hstack([network.intercepts_[0] for network in networks]) - mean @ inputs
    outputs = np.hstack([network.coefs_[1][:, 0] for network in networks]) / NETWORKS
    inputs, biases, outputs = (values.astype(float).round(4).tolist() for values in (inputs, biases, outputs))
    output_bias = round(fmean(network.intercepts_[1][0] for network in networks), 4)
    return Layers(dict(zip(names, inputs, strict=True)), biases, outputs, output_bias)
