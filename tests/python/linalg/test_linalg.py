"""The functions of linalg that are composed from decompositions and products."""

import itertools

import numpy as np
import pytest
from oracle import assert_same, outcome, pick, random_array, random_shape, random_values

import stridewise as sw

DTYPES = ["int16", "float32", "float64", "complex64", "complex128"]
ORDERS = [None, "fro", "nuc", 0, 1, -1, 2, -2, 3, 0.5, np.inf, -np.inf]


def check(name, *arguments, **keywords):
    got, want = (outcome(getattr(xp.linalg, name), *arguments, **keywords) for xp in (sw, np))
    note = f"{name} {[(x.dtype, x.shape) if hasattr(x, 'shape') else x for x in arguments]}"
    is_single = any(getattr(x, "dtype", "f8") in ("f4", "c8") for x in arguments)
    tolerance = 2e-3 if is_single else 1e-8
    assert_same(got, want, tolerance, tolerance, f"{note} {keywords}")


def operand(rng, shape):
    return random_array(rng, shape, pick(rng, DTYPES))


def matrices(rng, lengths=(0, 1, 2, 3, 3, 5)):
    return operand(
        rng, (*random_shape(rng, 2, (0, 1, 2, 3)), pick(rng, lengths), pick(rng, lengths))
    )


def test_has_all_of_numpys_names():
    assert set(np.linalg.__all__) <= set(dir(sw.linalg))


def test_norm(rng):
    for _ in range(1500):
        x = operand(rng, random_shape(rng, 3))
        axes = tuple(
            (rng.permutation(x.ndim)[: rng.integers(1, 3)] - pick(rng, (0, x.ndim))).tolist()
        )
        axis = pick(rng, (None, axes, *axes[:1]))
        keywords = {"ord": pick(rng, ORDERS), "keepdims": rng.random() < 0.5}
        check("norm", x, axis=axis, **keywords)
        if x.ndim > 1:
            check("matrix_norm", x, **keywords)
        if x.size and x.ndim:
            check("vector_norm", x, axis=axis, **keywords)


def test_solve_broadcasts(rng):
    for _ in range(400):
        a = operand(rng, (*random_shape(rng, 2, (0, 1, 2, 2)), 3, pick(rng, (3, 3, 3, 2))))
        shape = (*random_shape(rng, 2, (1, 2, 2)), pick(rng, (3, 3, 3, 2)), pick(rng, (0, 1, 4)))
        check("solve", a, operand(rng, pick(rng, (shape, shape, (3,)))))


def test_cond(rng):
    for _ in range(300):
        check(
            "cond",
            matrices(rng, (0, 2, 3, 3, 3)),
            pick(rng, [None, "fro", "nuc", 1, -1, 2, -2, np.inf]),
        )
    for order in None, 1, "fro":
        check("cond", np.array([np.eye(2), np.zeros((2, 2)), [[1, 0], [0, 0]]]), order)


def test_rank_and_pseudo_inverse(rng):
    for _ in range(300):
        a = matrices(rng)
        a[..., -1:, :] = a[..., :1, :]
        if a.size:
            check(
                "matrix_rank",
                a,
                **pick(rng, ({}, {"tol": 9.5}, {"rtol": 0.3}, {"tol": 1, "rtol": 1})),
            )
            check("pinv", a, **pick(rng, ({"rcond": 1e-3}, {"rtol": 0.3}, {"rcond": 1, "rtol": 1})))
    a = random_values(rng, (2, 4, 4), "c16")
    a += a.conj().mT
    for keywords in {}, {"hermitian": True}, {"rtol": None}, {"rcond": [0.1, 0.5]}:
        check("pinv", a, **keywords)
    check("pinv", np.ones((2, 0, 3)))
    check("matrix_rank", a, hermitian=True)
    check("svd", a, compute_uv=False, hermitian=True)
    assert sw.linalg.matrix_rank([0, 3]) == 1
    assert sw.linalg.matrix_rank(sw.ones((0, 3))) == 0


def test_lstsq(rng):
    for _ in range(300):
        rows, columns = pick(rng, (1, 2, 5, 30)), pick(rng, (0, 1, 3, 5))
        a, b = operand(rng, (rows, columns)), operand(rng, pick(rng, ((rows,), (rows, 2), (7,))))
        rcond = pick(rng, (None, -1, 0.2))
        if rng.random() < 0.3:
            a[:, -1:], rcond = a[:, :1], 1e-9
        check("lstsq", a, b, rcond)


def test_matrix_power(rng):
    for _ in range(200):
        a = random_array(
            rng, (*random_shape(rng, 1), 3, pick(rng, (3, 3, 2))), pick(rng, ("i8", "f8", "c16"))
        )
        check("matrix_power", a, pick(rng, (-3, -1, 0, 1, 2, 5, 6, 1.5)))


def test_multi_dot(rng):
    for _ in range(200):
        lengths = rng.integers(1, 6, rng.integers(2, 7))
        chain = [rng.integers(9, size=shape) for shape in itertools.pairwise(lengths)]
        if len(chain) > 1:
            chain[0] = pick(rng, (chain[0], chain[0][0]))
            chain[-1] = pick(rng, (chain[-1], chain[-1][:, 0]))
        check("multi_dot", chain)
    column = sw.ones((10**6, 1))
    assert sw.linalg.multi_dot([column, column.T, column])[0, 0] == 10**6


def test_tensor_equations(rng):
    a = random_values(rng, (2, 3, 6), "f8")
    check("tensorinv", a)
    check("tensorinv", a.T, 1)
    check("tensorinv", a, 1)
    check("tensorinv", a, 0)
    check("tensorsolve", a, a[..., 0])
    check("tensorsolve", a, a[0, 0], (1, 0))
    check("tensorsolve", a, a[:, 0, 0])


@pytest.mark.parametrize("name", ["matmul", "vecdot", "outer", "cross", "diagonal", "trace"])
def test_array_api_forms(rng, name):
    for _ in range(200):
        count = 1 if name in ("diagonal", "trace") else 2
        shapes = [(*random_shape(rng, 2, (3,)), pick(rng, (2, 3, 3))) for _ in range(count)]
        check(name, *(random_array(rng, shape, pick(rng, ("i8", "c16"))) for shape in shapes))


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize(("size", "sides"), [(3, 1000), (40, 113), (130, 225), (530, 120)])
def test_many_right_hand_sides_at_any_thread_count(rng, dtype, size, sides, threads):
    a, b = random_array(rng, (size, size), dtype), random_array(rng, (size, sides), dtype)
    x = sw.linalg.solve(a, b)
    assert_same(x, np.linalg.solve(a, b), 1e-7, 1e-8)
    sw.set_num_threads(threads % 3 + 1)
    assert sw.linalg.solve(a, b).tobytes() == x.tobytes()
