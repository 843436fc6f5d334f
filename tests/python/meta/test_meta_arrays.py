"""Arrays without data give the shapes, strides, dtypes and errors of those with data."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from keys import random_key, translated
from modes import assert_describes, has_no_data, meta_like
from oracle import DTYPES, outcome, pick, random_array, random_shape

import stridewise as sw
from stridewise.exceptions import NoDataError

UFUNCS = sorted({f.__name__ for f in vars(sw).values() if isinstance(f, sw.ufunc)})
INDEXERS = [lambda a: a, lambda a: a.oindex, lambda a: a.vindex]


def draw(rng, shape, dtype=None):
    return sw.asarray(random_array(rng, shape, dtype or pick(rng, DTYPES)))


def with_names(rng, arrays):
    """Meta arrays in which most lengths have names, and the sizes that those stand for."""
    sizes = {}

    def name(length):
        chosen = f"{pick(rng, 'ab')}{length}"
        sizes[chosen] = length
        return chosen if rng.random() < 0.7 else length

    return [sw.meta(tuple(map(name, a.shape)), a.dtype) for a in arrays], sizes


def check_modes(rng, function, arrays, note):
    named, sizes = with_names(rng, arrays)
    concrete = outcome(function, *map(meta_like, arrays))
    symbolic = outcome(function, *named)
    want = outcome(function, *arrays)
    assert_describes(concrete, want, note=note)
    assert_describes(symbolic, want, sizes, note)


@pytest.mark.parametrize("name", UFUNCS)
def test_ufuncs(name, rng):
    ufunc = getattr(sw, name)
    for _ in range(20):
        shape = random_shape(rng, 3)
        shapes = [pick(rng, (shape, shape[1:], (1,), (), (2,))) for _ in range(ufunc.nin)]
        arrays = [
            abs(draw(rng, each)) % 9 if "power" in name else draw(rng, each) for each in shapes
        ]
        arrays = [sw.asarray(a) for a in arrays]
        numbers = [pick(rng, (2, -1, 0.5, 300, 1j))] if rng.random() < 0.3 else []
        options = pick(rng, ({}, {}, {"dtype": pick(rng, DTYPES)}, {"order": pick(rng, "CFA")}))
        keyword = pick(rng, (None, None, "out", "where")) if ufunc.nout == 1 else None
        arrays.append(draw(rng, shape, "bool" if keyword == "where" else None))

        def call(*operands, numbers=numbers, options=options, keyword=keyword):
            inputs = [*operands[: max(ufunc.nin - len(numbers), 1)], *numbers][: ufunc.nin]
            return ufunc(*inputs, **options, **({keyword: operands[-1]} if keyword else {}))

        if name == "absolute" and keyword == "out" and 0 in shape:
            continue  # It is resized, which a named length does not foresee.
        check_modes(rng, call, arrays, (arrays, numbers, options, keyword))


@pytest.mark.parametrize("indexer", INDEXERS, ids=["numpy", "outer", "pointwise"])
def test_keys(indexer, rng):
    for _ in range(200):
        a = draw(rng, random_shape(rng))
        key = translated(rng, random_key(rng, a.shape))
        check_modes(rng, lambda a, key=key: indexer(a)[key], [a], (a.shape, key))
        selected = outcome(lambda a=a, key=key: indexer(a)[key].shape)
        shape = (2,) if isinstance(selected, Exception) else pick(rng, (selected, (), (2,), (1, 1)))
        value = draw(rng, shape, a.dtype)
        got = outcome(indexer(meta_like(a)).__setitem__, key, meta_like(value))
        want = outcome(indexer(a).__setitem__, key, value)
        assert type(got) is type(want), (a.shape, key, shape)


def test_views_and_reductions(rng):
    for _ in range(800):
        a = draw(rng, random_shape(rng))
        axis, other = (int(each) for each in rng.integers(-a.ndim - 1, a.ndim + 1, 2))
        shape = pick(rng, (-1, (2, -1), (-1, 1, 3), a.shape[::-1], random_shape(rng)))
        name, *arguments = pick(
            rng,
            (
                ("reshape", shape, pick(rng, "CFA")),
                ("ravel", pick(rng, "CFAK")),
                ("copy", pick(rng, "CFAK")),
                ("broadcast_to", (2, *a.shape)),
                ("diagonal", 1, axis, other),
                ("take", [0, 2], axis),
                ("repeat", 2, axis),
                (pick(rng, ("squeeze", "expand_dims", "flip", "sort", "argsort")), axis),
                (
                    pick(rng, ("sum", "max", "argmin", "mean", "var", "cumsum")),
                    pick(rng, (axis, None)),
                ),
                (pick(rng, ("real", "imag", "transpose")),),
            ),
        )
        function = getattr(sw, name)
        check_modes(
            rng, lambda a, f=function, rest=arguments: f(a, *rest), [a], (name, a, arguments)
        )


def test_chains_of_slices_have_the_eager_length_at_every_size(rng):
    x = sw.meta("n")
    for _ in range(60):
        bounds = [None, None, -3, -1, 0, 1, 2]
        keys = [
            slice(pick(rng, bounds), pick(rng, bounds), pick(rng, (1, 1, -1, 2, -3))) for _ in "ab"
        ]
        (length,) = x[keys[0]][keys[1]].shape
        printed = str(length)
        for n in range(12):
            want = len(range(n)[keys[0]][keys[1]])
            assert (length.subs(n=n) if isinstance(length, sw.Dim) else length) == want
            assert eval(printed, {"n": n}) == want, (keys, printed)


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        ("x[1:]", "max(n - 1, 0)"),
        ("x[1:-1]", "max(n - 2, 0)"),
        ("x[: x.size - 1]", "max(n - 1, 0)"),
        ("x[-3:]", "min(n, 3)"),
        ("x[::-1]", "n"),
        ("x[::2]", "(n + 1)//2"),
        ("x[1::2]", "n//2"),
        ("x[::2][::2]", "(n + 3)//4"),
        ("x[1:] - x[:-1]", "max(n - 1, 0)"),
        ("sw.concatenate([x[::2], x[1::2]])", "n"),
        ("sw.concatenate([x, y, x])", "m + 2*n"),
        ("sw.outer(x, y).reshape(-1)", "m*n"),
        ("sw.outer(x, y).reshape(y.size, -1)[0]", "n"),
        ("x + y + x", "broadcast(m, n)"),
        ("x + sw.ones(3)", "3"),
    ],
)
def test_lengths_print_readably(code, printed):
    assert str(eval(code, {"sw": sw, "x": sw.meta("n"), "y": sw.meta("m")}).shape[0]) == printed


def test_lengths_are_equal_exactly_when_they_are_at_every_size():
    x = sw.meta("n")
    n, m = sw.meta(("n", "m")).shape
    equal = [
        (x[1:][1:].size, x[2:].size),
        (x[1:].size + x[:1].size, n),
        ((n + 1) * m, n * m + m),
        (n, "n"),
        (x[2:1].size, 0),
        (pickle.loads(pickle.dumps(x[1::2].size)), n // 2),
    ]
    for a, b in equal:
        assert (a == b, a != b, hash(a)) == (True, False, hash(b))
    for a, b in [(n, m), (x[1:].size, n - 1), (x[: 10**15].size, n), (n // 2 * 2, n), (n, "m")]:
        assert not a == b and a != b  # noqa: SIM201
    assert (n < n + 1, x[::2].size <= n, n < 0) == (True, True, False)
    with pytest.raises(NoDataError, match="whether 3 < n depends on the sizes"):
        bool(n > 3)


def test_comparisons_of_slices_of_one_axis_are_decided_exactly(rng):
    def key():
        return slice(*(pick(rng, (None, *range(-6, 7))) for _ in range(2)))

    x = sw.meta("n")
    for _ in range(200):
        a, b = x[key()][key()].size + x[key()].size, 2 * x[key()].size + int(rng.integers(3))
        gaps = [(b - a).subs(n=n) if isinstance(b - a, sw.Dim) else b - a for n in range(99)]
        assert ((a <= b) is True) == (min(gaps) >= 0), (a, b)


def test_a_filter_of_many_taps_needs_no_sympy():
    script = """if True:
        import sys, stridewise as sw
        graph = sw.trace(lambda x: sum(x[i : x.size - 20 + i] for i in range(20)), sw.meta("n"))
        assert graph(sw.ones(22)).tolist() == [20, 20] and "sympy" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_unknown_and_value_dependent_lengths_are_fresh():
    x = sw.meta((None, -1))
    mask = x > 0
    lengths = [*x.shape, x[mask].size, x[x < 0].size, sw.unique(x).size]
    assert len(set(lengths)) == 5
    assert x[mask].shape == (2 * x)[mask].shape == mask.nonzero()[1].shape


def test_only_certain_conflicts_raise():
    x = sw.meta(("n", 3))
    assert (x[5].shape, (x + sw.meta(("m", 1))).ndim, (x.T @ sw.meta("m")).shape) == ((3,), 2, (3,))
    for error, message, attempt in [
        (IndexError, "index 5 is out of bounds for axis 1 with size 3", lambda: x[:, 5]),
        (IndexError, "index 5 is out of bounds for axis 1 with size 3", lambda: x[:, [0, 5]]),
        (IndexError, "index n is out of bounds for axis 0 with size n", lambda: x[x.shape[0]]),
        (IndexError, r"size min\(n, 2\)", lambda: x[:2][2]),
        (ValueError, r"shapes \(n, 3\) \(4,\)", lambda: x + sw.ones(4)),
        (ValueError, "not aligned", lambda: x.T @ sw.pad(x, 1)),
        (ValueError, "zero-size", lambda: x[:0].max()),
        (ValueError, "not aligned", lambda: sw.dot(x[0], sw.meta(4))),
        (np.linalg.LinAlgError, "square", lambda: sw.linalg.eigh(sw.meta(("n", 2, 3)))),
        (ValueError, "UPLO", lambda: sw.linalg.eigh(sw.meta(("n", "n")), "x")),
        (ValueError, "smaller", lambda: sw.reflection_pad2d(x[None], (3, 0, 0, 0))),
        (IndexError, "out of", lambda: sw.index_select(x, 1, [3])),
    ]:
        with pytest.raises(error, match=message):
            attempt()


def test_dtypes_and_resized_outputs():
    z = sw.meta((0, "n", "n"), "complex64")
    assert (abs(z).dtype, sw.var_mean(z[..., None], -1, correction=0)[0].dtype) == ("float32",) * 2
    assert sw.linalg.eigh(z, "u").eigenvalues.dtype == "float32"
    assert sw.linalg.inv(z).shape == (0, "n", "n")
    x = sw.meta((2, "n"), "float32")
    for fill in (sw.abs, sw.bernoulli, lambda x, out: sw.index_select(x, 0, [1, 0], out)):
        out = sw.meta(0, "float32")
        assert fill(x, out=out) is out and out.shape == (2, "n") and has_no_data(out)
        with pytest.raises(ValueError, match="out="):
            fill(x, out=sw.meta((3, "n"), "float32"))


@pytest.mark.parametrize("shape", [(-2,), ("not a name",), (2**62, 4), (1,) * 65, (1.5,), (True,)])
def test_bad_shapes_are_refused(shape):
    with pytest.raises((ValueError, TypeError), match=r"dimension|too big"):
        sw.meta(shape)


def test_an_array_with_data_refuses_what_has_none_and_stays_whole():
    real, x = sw.arange(3.0), sw.meta(3)
    for attempt in (lambda: real.__setitem__(0, x[0]), lambda: real.__iadd__(x)):
        with pytest.raises(NoDataError, match="zeros_like"):
            attempt()
    assert real.tolist() == [0, 1, 2]


def test_sympy_is_imported_only_when_it_is_needed():
    code = """if True:
        import sys, stridewise as sw
        (sw.meta((4, 6))[1:, ::2].T @ sw.meta(3)).sum()
        (sw.meta(("n", "m")).T * 2).sum(0)
        assert "sympy" not in sys.modules
        repr(sw.meta("n")[1:])
        assert "sympy" in sys.modules
    """
    subprocess.run([sys.executable, "-c", code], check=True)
