"""The compiled kernels and the co-clustering, against plain dense twins."""

import numpy as np
import pytest
from scipy import sparse

from shimai.events.biclusters import REPORTS_PER_BICLUSTER, cocluster
from shimai.events.columns import PART_WIDTH, WIDTH, Part
from shimai.events.matrices import from_values, heaviest, unit
from shimai.events.products import PARTS, Terms


def random_matrix(seed, rows=12, columns=9 * PARTS):
    dice = np.random.default_rng(seed)
    return (dice.random((rows, columns)) * (dice.random((rows, columns)) < 0.3)).astype(np.float32)


def planted(blocks, rows_each, seed=0):
    """Rows that draw most of their columns from their block's own twenty."""
    dice = np.random.default_rng(seed)
    labels = dice.permutation(np.repeat(np.arange(blocks), rows_each))
    own = labels[:, None] == np.arange(20 * blocks) // 20
    dense = dice.random(own.shape) < np.where(own, 0.7, 0.1 / blocks)
    return unit(sparse.csr_array(dense.astype(np.float32))), labels


def same_partition(one, other):
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


@pytest.mark.parametrize("seed", range(5))
def test_heaviest_keeps_each_rows_largest_values(seed):
    dense = random_matrix(seed)
    threshold = np.sort(dense, axis=1)[:, [-(seed + 1)]]
    assert (heaviest(sparse.csr_array(dense), seed + 1).toarray() == dense * (dense >= threshold)).all()


@pytest.mark.parametrize("seed", range(5))
def test_products_are_sums_over_the_terms_that_two_parts_share(seed):
    dense = random_matrix(seed)
    rows = sparse.csr_array(dense)
    terms, parts = np.divmod(rows.indices, PARTS)
    wanted = [(Part.TITLE, Part.TITLE), (Part.TITLE, Part.FEATURES), (Part.NAMED, Part.PLACES)]
    left, right = np.random.default_rng(seed).integers(0, len(dense), (2, 40))
    cells = from_values(rows.data, parts * PART_WIDTH + terms, rows.indptr, WIDTH)
    found = Terms(cells).shared(left, right)
    for one, other in wanted:
        ours, theirs = dense[left, one::PARTS], dense[right, other::PARTS]
        assert found.products(one, other) == pytest.approx((ours * theirs).sum(axis=1), abs=1e-5)
        covers = [ours * (theirs > 0), dense[right, one::PARTS] * (dense[left, other::PARTS] > 0)]
        assert found.covers(one, other) == pytest.approx(np.sum(covers, axis=2), abs=1e-5)


def test_two_words_with_one_hash_count_as_one_term():
    rows = from_values(np.array([1.0, 5, 2, 3, 1]), np.array([7, 9, 7, 7, 9]), np.array([0, 3, 5]), WIDTH)
    found = Terms(rows).shared(np.array([0]), np.array([1]))
    assert found.products(Part.FEATURES, Part.FEATURES).tolist() == [(1 + 2) * 3 + 5]


def test_heaviest_keeps_the_first_of_equals():
    rows = sparse.csr_array(np.array([[0, 0, 0, 0], [1, 2, 1, 1], [0, 3, 0, 0], [4, 4, 4, 0]], np.float32))
    assert heaviest(rows, 2).toarray().tolist() == [[0, 0, 0, 0], [1, 2, 0, 0], [0, 3, 0, 0], [4, 4, 0, 0]]


def test_cocluster_finds_planted_blocks():
    matrix, labels = planted(10, REPORTS_PER_BICLUSTER)
    assert same_partition(labels, cocluster(matrix).labels)


def test_rows_that_share_no_column_lie_close_if_their_columns_keep_company():
    matrix, _ = planted(10, REPORTS_PER_BICLUSTER)
    probes = sparse.csr_array(np.eye(200, dtype=np.float32)[[0, 1, 20]])
    first, kin, stranger = cocluster(sparse.vstack([matrix, probes], format="csr")).positions[-3:]
    assert first @ kin > 0.9 > 0.2 > first @ stranger


def test_a_few_rows_have_no_themes():
    assert cocluster(planted(4, 10)[0]) is None
