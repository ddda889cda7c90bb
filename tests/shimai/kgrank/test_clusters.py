import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans, SpectralClustering

from shimai.kgrank.clusters import cluster_keyterms, heat_kernel, kmeans, squared_distances

METHODS = ["spectral", "kmeans", "affinity"]


def groups(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in labels}


def blobs(count, seed, spread=0.05):
    truth = np.arange(20) % count
    return np.eye(8)[truth] + np.random.default_rng(seed).normal(0, spread, (20, 8)), truth


def test_the_heat_kernel_divides_by_the_deviation_of_all_distances():
    # The distances 0, 5, 5, 0 have a deviation of 2.5.
    distances = np.sqrt(squared_distances(np.array([[0.0, 0.0], [3.0, 4.0]])))
    assert heat_kernel(distances).ravel() == pytest.approx([1, math.exp(-2), math.exp(-2), 1])


def test_kmeans_moves_a_point_once_the_centres_have_moved():
    # The centres start at 0 and 10, so 5.1 first joins 10; the means 3.6 and 7.55 then take it back.
    points = np.array([[0.0], [4.7], [4.8], [4.9], [5.1], [10.0]])
    assert kmeans(points, 2).tolist() == [0, 0, 0, 0, 0, 1]


@pytest.mark.parametrize("seed", range(10))
def test_kmeans_agrees_with_scikit_learn_from_the_same_centres(seed):
    points = np.random.default_rng(seed).normal(size=(20, 4))
    centres = [0]
    while len(centres) < 4:
        centres.append(squared_distances(points)[centres].min(axis=0).argmax())
    reference = KMeans(4, init=points[centres], n_init=1, tol=0).fit(points)
    assert groups(kmeans(points, 4)) == groups(reference.labels_)


@pytest.mark.parametrize("seed", range(5))
def test_spectral_clustering_agrees_with_scikit_learn(seed):
    points, _ = blobs(3, seed, spread=0.15)
    affinities = heat_kernel(np.sqrt(squared_distances(points)))
    reference = SpectralClustering(3, affinity="precomputed", random_state=0).fit(affinities)
    assert groups(cluster_keyterms(points, "spectral", 3)) == groups(reference.labels_)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_the_number_of_topics_is_found(method, count):
    points, truth = blobs(count, seed=count)
    assert groups(cluster_keyterms(points, method, None)) == groups(truth)


@given(
    st.lists(st.lists(st.sampled_from([0.0, 1.0]), min_size=2, max_size=2), min_size=1, max_size=12),
    st.sampled_from(METHODS),
    st.none() | st.integers(1, 30),
)
def test_repeated_and_zero_vectors_and_too_large_an_r_still_give_every_keyterm_a_cluster(rows, method, count):
    labels = cluster_keyterms(np.array(rows), method, count)
    assert len(labels) == len(rows)
    assert 0 <= labels.min() <= labels.max() < len(rows)
