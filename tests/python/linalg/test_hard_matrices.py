"""Decompositions stay accurate on the matrices that are known to trouble their iterations."""

import numpy as np
import pytest
from oracle import random_values

import stridewise as sw
from stridewise import linalg

EPSILON = 2.0**-52


def diagonals(rng, size):
    """Named pairs of a main diagonal and the one beside it."""
    k = np.arange(size)
    ones, noise = np.ones(size), rng.standard_normal((2, size))
    graded = np.logspace(0, -200, size)
    return {
        "Toeplitz": (2 * ones, -ones),
        "no diagonal": (0 * ones, ones),
        "Wilkinson": (abs(k - size // 2), ones),
        "glued": (abs(k % 21 - 10), np.where(k % 21 == 20, 1e-9, 1)),
        "Clement": (0 * ones, np.sqrt((k + 1) * (size - k - 1))),
        "cluster": (1 + EPSILON * noise[0], 9 * EPSILON * noise[1]),
        "falling": (graded * noise[0], graded * noise[1]),
        "rising": (graded[::-1] * noise[0], graded[::-1] * noise[1]),
        "valley": (np.maximum(graded, graded[::-1]),) * 2,
        "holes": noise * (rng.random((2, size)) < 0.7),
        "wild": noise * 10.0 ** rng.integers(-320, 1, (2, size)),
        "scattered": noise * 10.0 ** rng.integers(-30, 1, (2, size)),
    }


def assert_small(error, a, note=""):
    """No more than a few roundings for each row of `a`."""
    assert abs(error).max() <= 20 * len(a) * EPSILON * abs(a).max(), note


def assert_unitary(q, note):
    identity = np.eye(len(q))
    assert_small(q.conj().T @ q - identity, identity, note)


def check_eigh(a, note=""):
    values, vectors = map(np.asarray, linalg.eigh(a))
    assert_unitary(vectors, note)
    assert_small(a @ vectors - vectors * values, a, note)
    assert (values[:-1] <= values[1:]).all(), note
    assert linalg.eigvalsh(a).tolist() == np.linalg.eigvalsh(a).tolist(), note


def check_svd(a, note=""):
    u, s, vh = map(np.asarray, linalg.svd(a))
    assert_unitary(u, note)
    assert_unitary(vh, note)
    assert_small(u * s @ vh - a, a, note)
    assert (s[:-1] >= s[1:]).all(), note
    assert_small(np.asarray(linalg.svdvals(a)) - s, a, note)


def check_eig(a, note=""):
    values, vectors = map(np.asarray, linalg.eig(a))
    assert_small(np.linalg.norm(vectors, axis=0) - 1, np.eye(len(a)), note)
    assert_small(a @ vectors - vectors * values, a, note)


@pytest.mark.parametrize("size", [2, 3, 4, 9, 33, 105])
def test_two_diagonals(rng, size):
    for name, (main, beside) in diagonals(rng, size).items():
        upper = np.diag(main) + np.diag(beside[:-1], 1)
        check_svd(upper, name)
        check_svd(upper.T, name)
        check_eigh(upper + np.triu(upper, 1).T, name)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("size", [5, 34, 67, 130])
def test_repeated_and_spread_values(rng, dtype, size):
    q = np.linalg.qr(random_values(rng, (size, size), dtype)).Q
    k = np.arange(size)
    for values in np.ones(size), k % 3 - 1.0, 1 + 1e-14 * k, 0.5**k, (k == 0) * 1.0:
        a = q * values @ q.conj().T
        a = (a + a.conj().T) / 2
        check_eigh(a, values)
        check_svd(q * values, values)
        check_eig(a, values)
    check_eig(q)


@pytest.mark.parametrize("direction", [1, -1])
def test_tiny_singular_values_keep_their_digits(rng, direction):
    main, beside = np.logspace(0, -100, 30)[::direction] * rng.uniform(1, 2, (2, 30))
    s = np.asarray(linalg.svdvals(np.diag(main) + np.diag(beside[:-1], 1)))
    assert np.prod(s / np.sort(main)[::-1]) == pytest.approx(1, rel=1e-10)


def test_small_exact_cases_are_exact():
    assert linalg.eigvalsh([[2, 1], [1, 2]]).tolist() == [1, 3]
    assert linalg.eigvalsh(np.diag([1, -1e-200, 0])).tolist() == [-1e-200, 0, 1]
    assert linalg.svdvals(np.diag([1, -1e-200, 0])).tolist() == [1, 1e-200, 0]


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("size", [2, 5, 16])
def test_two_equal_rows_are_singular(rng, dtype, size):
    a = random_values(rng, (size, size), dtype)
    a[-1] = a[0]
    assert linalg.det(a) == 0


@pytest.mark.parametrize("scale", [1e-310, 1e306])
def test_complex_pivots_near_the_ends_of_the_range(scale):
    a = np.array([[3 + 4j, 1], [1j, 2]])
    want = np.linalg.slogdet(a).logabsdet + 2 * np.log(scale)
    assert linalg.slogdet(a * scale).logabsdet.item() == pytest.approx(want, rel=1e-12)


@pytest.mark.parametrize("row", [0, 31, 32, 69])
def test_cholesky_finds_a_negative_pivot_in_any_panel(row):
    a = np.eye(70) + 0.5
    a[row, row] = 0
    with pytest.raises(linalg.LinAlgError, match="not positive definite"):
        linalg.cholesky(a)


def test_cholesky_of_a_nearly_singular_matrix_reads_one_triangle():
    k = np.arange(100)
    a = 1 / (k + k[:, None] + 1) + 1e-13 * np.eye(100)
    lower = np.asarray(linalg.cholesky(np.where(k > k[:, None], np.nan, a)))
    assert_small(lower @ lower.T - a, a)


def test_matrices_large_enough_for_the_blocked_algorithms(rng):
    a = rng.standard_normal((810, 810))
    check_svd(a)
    check_eigh((a + a.T)[:650, :650])


@pytest.mark.parametrize(
    ("name", "size", "dtype"),
    [("eigh", 340, "f8"), ("svd", 170, "c16"), ("eig", 230, "f8"), ("qr", 300, "f8")],
)
def test_thread_count_changes_no_bit(rng, name, size, dtype, threads):
    a = random_values(rng, (size, size), dtype)
    got = getattr(linalg, name)(a)
    sw.set_num_threads(threads % 3 + 1)
    for first, second in zip(got, getattr(linalg, name)(a), strict=True):
        assert first.tobytes() == second.tobytes()
