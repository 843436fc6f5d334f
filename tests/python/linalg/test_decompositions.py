"""Decompositions satisfy their defining identities, with NumPy's shapes, dtypes and errors."""

import numpy as np
import pytest
from oracle import assert_same, outcome, pick, random_array, random_shape, random_values

import stridewise as sw
from stridewise import linalg

SIZES = [1, 2, 3, 7, 16, 17, 33, 70, 150]
SHAPES = [(size, size) for size in SIZES] + [
    (5, 1),
    (1, 40),
    (9, 4),
    (4, 9),
    (20, 17),
    (40, 70),
    (200, 35),
    (35, 200),
    (900, 3),
]
KINDS = ["random", "low rank", "graded", "ones", "identity", "zeros", "huge", "tiny"]

each_dtype = pytest.mark.parametrize("dtype", ["float64", "complex128"])
each_kind = pytest.mark.parametrize("kind", KINDS)


def matrix(rng, shape, dtype, kind="random"):
    a = random_values(rng, shape, dtype)
    return {
        "random": a,
        "low rank": a[:, :2] @ a[:2, :] if min(shape) > 1 else a,
        "graded": a * np.logspace(0, -18, shape[1]),
        "ones": np.ones_like(a),
        "identity": np.eye(*shape, dtype=dtype),
        "zeros": np.zeros_like(a),
        "huge": a * 1e250,
        "tiny": a * 1e-250,
    }[kind]


def adjoint(a):
    return np.conj(a).mT


def assert_near(got, want, like=None):
    """Equal up to rounding errors the size of those in the largest element of `like`."""
    size = np.abs(want if like is None else like).max(initial=0)
    np.testing.assert_allclose(got, want, 0, size * 4e-12, equal_nan=False)


def assert_orthonormal(columns):
    assert_near(adjoint(columns) @ columns, np.eye(columns.shape[1]))


def arrays(results):
    return [np.asarray(result) for result in results]


@each_dtype
@pytest.mark.parametrize("size", [*SIZES, 300])
def test_solve_inv_det_and_cholesky(rng, dtype, size):
    a, b = matrix(rng, (size, size), dtype), matrix(rng, (size, 5), dtype)
    assert_near(a @ np.asarray(linalg.solve(a, b)), b, like=b * size)
    assert_near(a @ np.asarray(linalg.solve(a, b[:, 0])), b[:, 0], like=b * size)
    assert_near(a @ np.asarray(linalg.inv(a)), np.eye(size), like=size)
    assert_same(linalg.slogdet(a), np.linalg.slogdet(a), 1e-10)
    assert_same(linalg.det(a / 50), np.linalg.det(a / 50), 1e-10)
    positive = a @ adjoint(a) + 100 * np.eye(size)
    assert_near(linalg.cholesky(np.tril(positive)), np.linalg.cholesky(positive))
    assert_near(
        linalg.cholesky(np.triu(positive), upper=True), np.linalg.cholesky(positive, upper=True)
    )


def test_det_survives_partial_products_that_overflow():
    assert linalg.det(np.diag([2.0**900, 2.0**900, 2.0**-900, -(2.0**-900)])) == -1


@each_dtype
@each_kind
def test_qr(rng, dtype, kind):
    for shape in SHAPES:
        a = matrix(rng, shape, dtype, kind)
        q, r = arrays(
            linalg.qr(a, "complete" if shape[0] <= 200 and rng.random() < 0.5 else "reduced")
        )
        assert_orthonormal(q)
        assert_near(q @ r, a)
        assert not np.tril(r, -1).any()
        if kind == "random":
            assert_same(linalg.qr(a, "raw"), np.linalg.qr(a, "raw"), 0, 1e-9)


@each_dtype
@each_kind
def test_svd(rng, dtype, kind):
    for shape in SHAPES:
        a = matrix(rng, shape, dtype, kind)
        u, s, vh = arrays(linalg.svd(a, full_matrices=shape[0] <= 200 and rng.random() < 0.5))
        assert_orthonormal(u)
        assert_orthonormal(adjoint(vh))
        assert_near(u[:, : len(s)] * s @ vh[: len(s)], a, like=s)
        assert (s[:-1] >= s[1:]).all()
        assert_near(linalg.svdvals(a), np.linalg.svdvals(a))


@each_dtype
@each_kind
def test_eigh(rng, dtype, kind):
    for size in SIZES:
        a = matrix(rng, (size, size), dtype, kind)
        hermitian = a + adjoint(a)
        values, vectors = arrays(linalg.eigh(hermitian))
        assert_orthonormal(vectors)
        assert_near(hermitian @ vectors, vectors * values, like=values)
        triangle = pick(rng, "LUlu")
        assert_near(linalg.eigvalsh(a, triangle), np.linalg.eigvalsh(a, triangle))


@each_dtype
@each_kind
def test_eig(rng, dtype, kind):
    for size in SIZES[:-1]:
        a = matrix(rng, (size, size), dtype, kind)
        values, vectors = arrays(linalg.eig(a))
        assert_near(np.linalg.norm(vectors, axis=0), np.ones(size))
        assert_near(a @ vectors, vectors * values, like=a * size)
        if kind == "random":
            want = np.linalg.eigvals(a)
            got = np.asarray(linalg.eigvals(a))
            assert got.dtype == values.dtype == vectors.dtype == want.dtype
            assert_near(abs(got[:, None] - want).min(0), 0, like=want)


@each_dtype
def test_eig_of_defective_and_cyclic_matrices(dtype):
    shifts = [np.eye(60, k=1), np.eye(60, k=-1), np.roll(np.eye(60), 1, 0)]
    for pattern in *shifts, np.triu(np.ones((60, 60))):
        a = pattern * (1 + 1j if dtype == "complex128" else 1)
        values, vectors = arrays(linalg.eig(a))
        assert_near(np.linalg.norm(vectors, axis=0), np.ones(60))
        assert_near(a @ vectors, vectors * values, like=60)


@each_dtype
def test_eig_of_rank_one(dtype):
    for size in range(40, 100, 3):
        a = np.outer(np.arange(size), np.ones(size, dtype))
        values, vectors = arrays(linalg.eig(a))
        assert_near(a @ vectors, vectors * values, like=a * size)


def test_eig_balances_a_badly_scaled_matrix(rng):
    a = rng.random((6, 6))
    a += a.T
    scales = 1e6 ** np.arange(6)
    got = np.asarray(linalg.eigvals(a * scales / scales[:, None]))
    assert_near(np.sort(got), np.linalg.eigvalsh(a))


CALLS = {
    "inv": {},
    "det": {},
    "slogdet": {},
    "cholesky": {},
    "eigvalsh": {},
    "svdvals": {},
    "eigh": {},
    "eig": {},
    "eigvals": {},
    "qr": {"mode": ["reduced", "complete", "r", "raw", "other"]},
    "svd": {"full_matrices": [True, False], "compute_uv": [True, False]},
}


@pytest.mark.parametrize("name", CALLS)
def test_stacks_shapes_dtypes_and_errors(rng, name):
    for _ in range(250):
        shape = random_shape(rng, 4, (0, 1, 2, 3, 3))
        shape = shape + shape[-1:] if rng.random() < 0.7 else shape
        a = random_array(rng, shape, pick(rng, ("i2", "u8", "f4", "f8", "c8", "c16", "f2")))
        if a.ndim > 1 and a.shape[-1] == a.shape[-2]:
            a[...] = a + 400 * np.eye(shape[-1], dtype="u2")
        elif a.dtype == "f2":
            continue  # Two errors at once, and either will do.
        keywords = {key: pick(rng, values) for key, values in CALLS[name].items()}
        got, want = (
            outcome(getattr(module, name), a, **keywords) for module in (linalg, np.linalg)
        )
        note = f"{a.dtype}{shape} {keywords}"
        assert_same(got, want, 1e-4, 1e-5, note)
        assert getattr(got, "_fields", None) == getattr(want, "_fields", None)


@pytest.mark.parametrize("name", CALLS)
def test_a_stack_equals_its_matrices_at_any_thread_count(rng, name, threads):
    a = random_values(rng, (40, 20, 20), "c16") + 200 * np.eye(20)
    function = getattr(linalg, name)
    stacked = function(a)
    for index in 0, 17, 39:
        single = function(a[index])
        pairs = (
            zip(stacked, single, strict=True) if isinstance(single, tuple) else [(stacked, single)]
        )
        assert all(whole[index].tobytes() == part.tobytes() for whole, part in pairs)


@pytest.mark.parametrize(
    ("name", "a"),
    [
        ("inv", [np.eye(2), [[1, 2], [2, 4]]]),
        ("cholesky", [[1, 2], [2, 1]]),
        ("svd", np.full((3, 20), np.nan)),
        ("eigh", np.full((3, 3), np.nan)),
        ("eig", [[1, np.inf], [0, 1]]),
    ],
)
def test_unfit_matrices_raise(name, a):
    with pytest.raises(linalg.LinAlgError) as ours:
        getattr(linalg, name)(a)
    assert str(ours.value) == str(outcome(getattr(np.linalg, name), a))


@pytest.mark.parametrize("name", ["inv", "det", "cholesky", "eigvalsh", "svdvals"])
def test_other_non_finite_matrices_give_nans(name):
    a = np.full((2, 2), np.inf if name == "svdvals" else np.nan)
    assert_same(getattr(linalg, name)(a), outcome(getattr(np.linalg, name), a))


def test_singular_determinants():
    assert_same(linalg.slogdet(sw.ones((40, 40))), np.linalg.slogdet(np.ones((40, 40))))
    assert linalg.det(sw.ones((3, 3), complex)) == 0
