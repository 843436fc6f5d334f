"""What runs on NumPy's LAPACK has NumPy's values, order and signs, in every mode."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracle import assert_same, random_array, random_values

import stridewise as sw

CALLS = {
    "eig": lambda linalg, a: linalg.eig(a),
    "eigvals": lambda linalg, a: linalg.eigvals(a),
    "eigh": lambda linalg, a: linalg.eigh(a),
    "eigh upper": lambda linalg, a: linalg.eigh(a, "U"),
    "eigvalsh": lambda linalg, a: linalg.eigvalsh(a),
    "eigvalsh upper": lambda linalg, a: linalg.eigvalsh(a, "u"),
    "svd": lambda linalg, a: linalg.svd(a[..., 1:]),
    "svd reduced": lambda linalg, a: linalg.svd(a[..., 1:, :], full_matrices=False),
    "svd hermitian": lambda linalg, a: linalg.svd(a, hermitian=True),
    "svdvals": lambda linalg, a: linalg.svdvals(a),
    "svdvals hermitian": lambda linalg, a: linalg.svd(a, compute_uv=False, hermitian=True),
}

each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def parts_of(result):
    return result if isinstance(result, tuple) else (result,)


def hard_matrices(rng, size):
    i = np.arange(size)
    a = rng.standard_normal((size, size))
    return [
        np.ones((size, size)),
        (i[:, None] + i) % 2.0,
        np.diag(0.5**i),
        np.diag(i % 3 - 1.0),
        np.tril(a),
        np.cov(a),
        a * 1e-310,
    ]


@each_call
@pytest.mark.parametrize("dtype", ["i2", "f4", "f8", "c8", "c16"])
def test_values_order_and_signs_are_numpys(rng, call, dtype):
    for shape in (2, 2), (5, 5), (40, 40), (2, 3, 4, 4):
        a = random_array(rng, shape, dtype)
        assert_same(call(sw.linalg, sw.asarray(a)), call(np.linalg, a))


@each_call
def test_hard_matrices_give_numpys_results(rng, call):
    for a in hard_matrices(rng, 3) + hard_matrices(rng, 50):
        assert_same(call(sw.linalg, a), call(np.linalg, a))


@each_call
def test_small_matrices_have_the_bits_of_a_stack_of_them(rng, call):
    for dtype in ("f4", "f8", "c8", "c16"):
        for size in (1, 2, 3, 32, 33):
            a = sw.asarray(random_array(rng, (size, size), dtype))[::-1].T
            stacked = parts_of(call(sw.linalg, a[None]))
            for got, want in zip(parts_of(call(sw.linalg, a)), stacked, strict=True):
                assert_same(got, np.asarray(want[0]))
                assert got.flags.owndata


def test_svd_of_a_large_constant_matrix():
    u, s, vh = map(np.asarray, sw.linalg.svd(sw.ones((800, 800))))
    np.testing.assert_allclose(u * s @ vh, 1)
    np.testing.assert_allclose(u @ u.T, np.eye(800), atol=1e-10)


def test_a_lower_triangle_has_its_diagonal_as_eigenvalues(rng):
    a = np.tril(rng.random((100, 100)))
    assert_same(sw.sort(sw.linalg.eigvals(a)), np.sort(a.diagonal()))


@pytest.mark.parametrize("size", [7, 32, 50])
@pytest.mark.parametrize("value", [1.0, 0.6 + 0.8j])
def test_what_rests_on_the_svd_of_a_constant_matrix(size, value):
    a = np.full((size, size), value)
    assert_same(sw.linalg.pinv(a), np.linalg.pinv(a), 1e-9, 1e-9 * abs(np.linalg.pinv(a)).max())
    assert_same(sw.linalg.cond(a), np.linalg.cond(a))
    assert_same(sw.linalg.lstsq(a, a[0]), np.linalg.lstsq(a, a[0]))
    assert sw.linalg.matrix_rank(a) == 1


@pytest.mark.parametrize("scale", [1e-310, 1e300])
def test_lstsq_near_the_ends_of_the_range(scale):
    x = sw.linalg.lstsq(np.eye(2) * scale, np.ones(2) * scale)[0]
    np.testing.assert_allclose(x, 1)


@pytest.mark.parametrize(("rows", "columns", "sides"), [(0, 2, 1), (3, 0, 2), (3, 2, 0), (0, 0, 0)])
def test_lstsq_of_empty_matrices(rng, rows, columns, sides):
    a, b = rng.random((rows, columns)), rng.random((rows, sides))
    assert_same(sw.linalg.lstsq(a, b), np.linalg.lstsq(a, b))


@each_call
@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_a_stack_that_is_split_gives_numpys_results(rng, call, dtype, threads):
    a = random_values(rng, (350, 3, 6, 6), dtype).swapaxes(0, 1)
    a[:2] += a[:2].mT.copy()  # Some pieces have only real eigenvalues.
    assert_same(call(sw.linalg, a), call(np.linalg, a))


@pytest.mark.parametrize("count", [1, 3])
def test_a_stack_uses_the_set_number_of_threads(monkeypatch, count):
    original, before = np.linalg.eigh, sw.get_num_threads()
    seen, all_started = set(), threading.Barrier(count)

    def eigh(a, triangle):
        if len(a) and threading.get_ident() not in seen:
            seen.add(threading.get_ident())
            all_started.wait(60)
        return original(a, triangle)

    monkeypatch.setattr(np.linalg, "eigh", eigh)
    sw.set_num_threads(count)
    try:
        sw.linalg.eigh(sw.ones((9000, 3, 3)))
    finally:
        sw.set_num_threads(before)
    assert len(seen) == count


def test_several_threads_decompose_stacks_at_once(rng):
    stacks = rng.random((4, 3000, 4, 4))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(sw.linalg.svdvals, stacks))
    assert_same(sw.stack(found), np.linalg.svdvals(stacks))


def test_a_stack_is_decomposed_at_exit():
    program = (
        "import atexit, stridewise as sw; sw.set_num_threads(2); svdvals = sw.linalg.svdvals\n"
        "atexit.register(lambda: print(svdvals(sw.ones((9000, 2, 2)))[:, 0].mean().round(6)))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("2.0\n", "")


@each_call
@pytest.mark.parametrize("position", [0, -1])
def test_a_nan_in_any_piece_raises(call, position, threads):
    a = np.ones((4000, 3, 3))
    a[position, 1, 1] = np.nan
    with pytest.raises(sw.linalg.LinAlgError):
        call(sw.linalg, a)


def test_an_infinity_never_reaches_lapack(capfd):
    a = np.ones((2, 3, 3))
    a[0, 0, 0] = np.inf
    for got, want in zip(sw.linalg.svd(a), np.linalg.svd(a[1]), strict=True):
        assert sw.isnan(got[0]).all()
        assert_same(got[1], want)
    assert sw.isnan(sw.linalg.pinv(a[0])).all()
    with pytest.raises(sw.linalg.LinAlgError, match="not finite"):
        sw.linalg.lstsq(a[0], a[1])
    assert capfd.readouterr() == ("", "")


def test_eigh_gives_no_finite_values_for_a_nan_in_its_triangle():
    assert sw.isnan(sw.linalg.eigvalsh([[np.nan, 0], [0, 1]])).all()
    a = np.array([[complex(2, np.nan), np.nan, np.inf], [1, 3, np.nan], [1j, 0, 5]])
    clean = np.nan_to_num(np.tril(a))
    assert_same(sw.linalg.eigh(a), np.linalg.eigh(clean))
    assert_same(sw.linalg.eigh(a.T, "U"), np.linalg.eigh(clean.T, "U"))


@each_call
def test_results_own_their_memory_and_bfloat16_is_refused(call):
    for a in sw.eye(3), sw.ones((3000, 3, 3)):
        for part in parts_of(call(sw.linalg, a)):
            assert part.flags.owndata and part.flags.c_contiguous
    with pytest.raises(TypeError, match="bfloat16"):
        call(sw.linalg, sw.eye(3, dtype="bfloat16"))


@each_call
def test_a_graph_gives_the_eager_results(rng, call):
    a = sw.asarray(random_values(rng, (2, 4, 4), "c8"))
    graph = sw.trace(lambda x: tuple(parts_of(call(sw.linalg, x))), sw.meta(("n", 4, 4), "c8"))
    for got, blank, want in zip(
        graph(a), graph(sw.meta(a.shape, "c8")), parts_of(call(sw.linalg, a)), strict=True
    ):
        assert_same(got, np.asarray(want))
        assert (blank.shape, blank.dtype) == (want.shape, want.dtype)


def test_a_graph_of_lstsq_has_residuals_only_at_full_rank(rng):
    graph = sw.trace(lambda a, b: sw.linalg.lstsq(a, b), sw.meta(("m", 2)), sw.meta(("m",)))
    for a in rng.random((5, 2)), np.ones((5, 2)), rng.random((2, 2)):
        b = rng.random(len(a))
        assert_same(graph(a, b), np.linalg.lstsq(a, b))
