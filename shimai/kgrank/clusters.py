"""Keyterm clustering (§4.2): k-means, spectral clustering and affinity propagation, with no randomness."""

import warnings

import numpy as np

from shimai.kgrank.keyterms import Floats, Ints
from shimai.kgrank.settings import Clustering

# Keyterms that are clustered and linked. The rest seldom lead a phrase, and the eigenproblem is cubic.
MOST_CLUSTERED = 16

# The automatic r leaves clusters this many keyterms on average, or more: a lone anchor has no paths.
SMALLEST_MEAN_CLUSTER = 4

KMEANS_ROUNDS = 50
# Distances that agree in so many decimals are equal, and the earlier, heavier keyterm wins.
TIE_DIGITS = 9


def cluster_keyterms(vectors: Floats, method: Clustering, count: int | None) -> Ints:
    """A cluster number for each row. Rows come heaviest first; `count` is r, or None to choose it."""
    size = len(vectors)
    if size < 2 or count == 1:
        return np.zeros(size, np.int64)
    squared = squared_distances(vectors)
    if method == "affinity":
        return affinity_propagation(-squared)
    values, directions = spectrum(heat_kernel(np.sqrt(squared)))
    count = min(count or widest_eigengap(values), size)
    points = vectors if method == "kmeans" else directions[:, :count]
    return kmeans(points, count)


def squared_distances(vectors: Floats) -> Floats:
    products = vectors @ vectors.T
    lengths = products.diagonal()
    squared: Floats = np.maximum(lengths[:, None] + lengths - 2 * products, 0)
    return squared


def heat_kernel(distances: Floats) -> Floats:
    """Eq. 1."""
    deviations = (distances - distances.sum() / distances.size).ravel()
    deviation = float(deviations @ deviations / distances.size) ** 0.5
    return np.exp(distances * (-1 / max(deviation, 1e-6)))


def spectrum(affinities: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues of the random walk on the affinities, largest first, and its eigenvectors as columns."""
    scale = affinities.sum(axis=1, keepdims=True) ** -0.5
    values, directions = np.linalg.eigh(affinities * scale * scale.T)
    return values[::-1], directions[:, ::-1] * scale


def widest_eigengap(values: Floats) -> int:
    """The r after which the eigenvalues drop most, but for the first drop, which is nearly always wide."""
    most = len(values) // SMALLEST_MEAN_CLUSTER
    return 1 if most < 2 else 2 + int((values[1:most] - values[2 : most + 1]).argmax())


def kmeans(points: Floats, count: int) -> Ints:
    """Lloyd's algorithm. The first centre is row 0, and each next one the row farthest from those so far.

    Importing scikit-learn's costs each process over 5% of a small run (`benchmarks.libraries`).
    """
    between, seeds = squared_distances(points).round(TIE_DIGITS), [0]
    while len(seeds) < count:
        seeds.append(int(between[seeds].min(axis=0).argmax()))
    centres, labels = points[seeds], between[seeds].argmin(axis=0)
    for _ in range(KMEANS_ROUNDS):
        members = labels == np.arange(count)[:, None]
        sizes = members.sum(axis=1, keepdims=True)
        np.divide(members @ points, sizes, out=centres, where=sizes > 0)
        before, labels = (
            labels,
            ((points - centres[:, None]) ** 2).sum(axis=2).round(TIE_DIGITS).argmin(axis=0),
        )
        if (labels == before).all():
            break
    return np.asarray(labels)


def affinity_propagation(similarities: Floats) -> Ints:
    """With scikit-learn's defaults, as in the paper. If it finds no exemplar, all are one cluster."""
    from sklearn import cluster

    with warnings.catch_warnings(action="ignore"):
        _, labels = cluster.affinity_propagation(similarities, random_state=0)
    return np.asarray(np.maximum(labels, 0), np.int64)
