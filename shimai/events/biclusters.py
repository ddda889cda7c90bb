"""Spectral co-clustering of reports and features (Dhillon 2001), without a number of events."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from shimai.events.columns import Floats, Indices
from shimai.events.matrices import compact, row_numbers

# A bicluster is a theme, broader than an event. Among too few of them, all reports would seem alike.
REPORTS_PER_BICLUSTER, FEWEST, MOST = 40, 8, 48
POWER_STEPS = 3
KMEANS_STEPS = 4


class Biclusters(NamedTuple):
    labels: Indices  # of each row
    # Of length 1. Two reports lie close if their features keep the same company, even if they share none.
    positions: Floats


def cocluster(matrix: sparse.csr_array) -> Biclusters | None:
    """Places the rows of a non-negative matrix by the columns that they fall with, and parts them there."""
    _, matrix = compact(matrix)
    k = min(matrix.shape[0] // REPORTS_PER_BICLUSTER, matrix.shape[1], MOST)
    if k < FEWEST:
        return None
    positions = _unit(_left_singular_vectors(_normalise(matrix), k))
    return Biclusters((positions @ _kmeans(positions).T).argmax(axis=1), positions)


def _normalise(matrix: sparse.csr_array) -> sparse.csr_array:
    """Dhillon's scaling, with the mean added to each degree, or stray reports take the top vectors."""
    rows = row_numbers(matrix)
    row_degrees = np.bincount(rows, matrix.data, matrix.shape[0])
    column_degrees = np.bincount(matrix.indices, matrix.data, matrix.shape[1])
    scale = (row_degrees + row_degrees.mean())[rows] * (column_degrees + column_degrees.mean())[
        matrix.indices
    ]
    data = (matrix.data / np.sqrt(scale)).astype(np.float32)
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def _left_singular_vectors(matrix: sparse.csr_array, k: int) -> Floats:
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], k + 16), np.float32)
    for _ in range(POWER_STEPS):
        basis = linalg.qr(matrix @ (matrix.T @ basis), mode="economic", check_finite=False)[0]
    projected = matrix.T @ basis
    return np.asarray(basis @ np.linalg.eigh(projected.T @ projected)[1][:, -k:])


def _kmeans(points: Floats) -> Floats:
    """Spherical k-means from the most nearly orthogonal points, so there is nothing random to restart.

    Importing scikit-learn's costs over 5% of a small run (`benchmarks.libraries`).
    """
    k = points.shape[1]
    centres = points[linalg.qr(points.T, mode="r", pivoting=True, check_finite=False)[1][:k]]
    for _ in range(KMEANS_STEPS):
        nearest = (points @ centres.T).argmax(axis=1)
        centres = _unit((nearest == np.arange(k)[:, None]).astype(np.float32) @ points)
    return np.asarray(centres)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
