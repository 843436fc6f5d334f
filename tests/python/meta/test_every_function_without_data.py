"""Each public function and method, on meta arrays with concrete and named lengths, and traced."""

import inspect
import io
import sys

import numpy as np
import pytest
from jit.jitted import compare, define
from modes import assert_describes, assert_runs_as_eager, has_no_data, meta_like
from oracle import outcome

import stridewise as sw
from stridewise._interop.borrowing import is_borrowed

#: The arrays that the calls name: dimensions, dtype, and how to draw them.
INPUTS = {
    "A": (("n", "m"), "float64", lambda rng, shape, _: rng.normal(size=shape)),
    "B": (("n", "m"), "float32", lambda rng, shape, _: rng.integers(1, 5, shape)),
    "C": (("n", 3), "float64", lambda rng, shape, _: rng.normal(size=shape)),
    "S": (("n", "n"), "float64", lambda rng, shape, n: rng.random(shape) + 9 * np.eye(n)),
    "T": ((2, "n", "m"), "float32", lambda rng, shape, _: rng.normal(size=shape)),
    "Z": (("n", "m"), "complex64", lambda rng, shape, _: rng.normal(size=shape) * (1 + 2j)),
    "M": (("n", "m"), "bool", lambda rng, shape, _: rng.random(shape) < 0.5),
    "U": (("n", "m"), "uint8", lambda rng, shape, _: rng.integers(0, 2, shape)),
    "v": (("n",), "float64", lambda rng, shape, _: rng.integers(1, 5, shape)),
    "w": (("m",), "float64", lambda rng, shape, _: rng.integers(1, 5, shape)),
    "i": (("k",), "int64", lambda rng, shape, n: rng.integers(0, max(n, 1), shape)),
    "p": ((), "int64", lambda rng, shape, n: rng.integers(0, max(n, 1), shape)),
}
SIZES = [
    dict(zip("nmk", each, strict=True)) for each in [(4, 6, 3), (2, 3, 5), (1, 2, 1), (0, 2, 0)]
]

words = str.split
#: Each is called as `sw.name(A)`, and as `A.name()` if there is such a method.
OF_A_MATRIX = words("""
    all amax amin angle any argmax argmin argsort argwhere around array asanyarray asarray
    ascontiguousarray asfortranarray atleast_1d atleast_2d atleast_3d average copy count_nonzero
    cumprod cumsum diag diagflat diagonal diff ediff1d fix flatnonzero flip fliplr flipud gradient
    histogram histogram_bin_edges imag iscomplex iscomplexobj isneginf isposinf isreal isrealobj
    isscalar matrix_transpose max mean median min nan_to_num nanargmax nanargmin nancumprod
    nancumsum nanmax nanmean nanmedian nanmin nanprod nanstd nansum nanvar ndim nonzero ones_like
    permute_dims prod ptp ravel real rot90 round shape sinc size sort sort_complex std sum trace
    transpose trapezoid tril tril_indices_from triu triu_indices_from unique unique_all
    unique_counts unique_inverse unique_values var var_mean where zeros_like linalg.cond
    linalg.diagonal linalg.matrix_norm linalg.matrix_rank linalg.matrix_transpose linalg.norm
    linalg.pinv linalg.qr linalg.svd linalg.svdvals linalg.trace linalg.vector_norm
""")
OF_A_SQUARE = words("""
    diag_indices_from linalg.cholesky linalg.det linalg.eigh linalg.eigvalsh linalg.inv
    linalg.slogdet
""")
OF_TWO_VECTORS = words("""
    append convolve correlate intersect1d isin kron linalg.outer meshgrid outer setdiff1d setxor1d
    union1d
""")
OF_A_LIST = words("""
    block column_stack concat concatenate dstack hstack lexsort stack vstack
""")

CALLS = [
    *(f"sw.{name}(A)" for name in OF_A_MATRIX),
    *(f"A.{name}()" for name in OF_A_MATRIX if callable(getattr(sw.ndarray, name, None))),
    *(f"sw.{name}(S)" for name in OF_A_SQUARE),
    *(f"sw.{name}(v, w)" for name in OF_TWO_VECTORS),
    *(f"sw.{name}([A, B])" for name in OF_A_LIST),
    *"""
    A.T, A.mT, A.nbytes, A.itemsize, A.size, A.ndim, A.shape, A.device, Z.real, Z.imag, Z.conj()
    A.astype("int8"), sw.astype(A, bool), A.flatten("F")
    A.T.ravel("K"), A.conjugate(), A.to_device("cpu")
    A.view("int32"), A.reshape(-1), sw.reshape(A, A.shape[::-1], order="F"), A.T.reshape(-1)
    A.swapaxes(0, 1), sw.swapaxes(T, 0, 2), sw.moveaxis(T, 0, -1), A[None].squeeze(0)
    sw.squeeze(sw.expand_dims(A, (0, 3)), 3), sw.broadcast_to(w, A.shape), sw.broadcast_arrays(A, w)
    sw.bartlett(v.size), sw.blackman(v.size), sw.hamming(v.size), sw.hanning(v.size)
    sw.polyval(v, A), sw.polyval([1, 2, 3], w), sw.vander(v), sw.vander(v, 3, increasing=True)
    sw.jit(lambda x, y: x * 2 + y)(A, w)
    sw.broadcast_shapes(A.shape, (2, 1, 1)), sw.explain(A, (i, None)).shape
    A[sw.normalize_index(..., A.shape)]
    A.flat[i], A.T.flat[i], A.T.flat[1::2], A.flat.copy(), A.oindex[i, :1], T.vindex[:, i, 0]
    A.flat.__setitem__(i, 7), B.T.flat.__setitem__(slice(None), w)
    A.fill(p), B.put(i, w), sw.put(Z.T, i, 2), A.setflags(write=False)
    A.partition(0), sw.partition(B, [0, -1]), sw.argpartition(v, p)
    v.argpartition(0), sw.top_k(B, 1)
    sw.top_k(v, p), sw.argsort(T, 1, descending=True), sw.unique(C > 0, axis=0, return_inverse=True)
    A.take(i, 0), sw.take(A, i + 9, 1, mode="wrap")
    sw.take(A, p), sw.take_along_axis(A, B.argsort(), 1)
    sw.put_along_axis(A, B.argsort()[:, :1], 0, 1), sw.putmask(B, M, 3), sw.copyto(Z, w, where=M)
    sw.putmask(A, M, w), sw.place(B, M, [8, 9]), sw.fill_diagonal(S, v)
    sw.where(M, A, 0), sw.select([M, A > 0], [A, B]), U.choose([A, B]), sw.choose(U, T)
    A.compress(v > 2, 0), sw.compress(w > 2, A, 1), sw.extract(M, A), A[sw.ix_(i, w > 2)]
    A.clip(0, B), sw.clip(U, 0, A.shape[0]), Z.round(1), round(A, 1), sw.isclose(A, B), A == None
    A + 1, 2 / B, B / B.shape[0], B * (1 / (B.size + 1))
    U + U.shape[1], U < U.size * 100, divmod(B, 2)
    sw.add(A, w, out=B), sw.exp(U, dtype="float32"), sw.negative(A, where=M), sw.modf(A, Z, None)
    sw.abs(Z, out=A), sw.add(B, 1, out=B, where=M), sw.add(A, 1, order="F"), sw.sqrt(A.size) * B
    sw.add.at(A, i, 1), sw.add.reduce(B), sw.maximum.accumulate(B, 1), sw.multiply.outer(v, w)
    sw.add.reduceat(A, i), A.sum(0, keepdims=True, where=M), A.max(1, initial=0), U.mean(0, where=M)
    Z.var(1), Z.sum(0, out=Z[0]), sw.average(A, 1, w), sw.average(A, weights=B, returned=True)
    sw.cumulative_sum(v, include_initial=True), sw.cumulative_prod(A, axis=1)
    sw.quantile(A, [0.2, 0.5], 1), sw.percentile(B, 30)
    sw.nanquantile(A, 0.3, 1), sw.nanpercentile(w, 9)
    sw.quantile(A, 0.5, 1, method="inverted_cdf", weights=w), sw.cov(C.T, aweights=v)
    sw.corrcoef(C.T)
    sw.bincount(i, minlength=2), sw.histogram(A, sw.sort(w), weights=B)
    sw.digitize(A, sw.sort(v)[::-1])
    sw.searchsorted(sw.sort(v), B), v.searchsorted(2, sorter=v.argsort())
    sw.interp(A, w.cumsum(), w)
    sw.packbits(M, 1), sw.unpackbits(U, 1, count=11), sw.trim_zeros(U), sw.trim_zeros(v - 1, "f")
    sw.delete(A, 0, 0), sw.delete(A, i, 0), sw.insert(A, 1, 5, 1)
    sw.insert(v, p, 7), sw.insert(v, i, 7)
    A.repeat(2, 0), sw.repeat(w, v.size), sw.repeat(w, w.astype(int))
    sw.repeat(v, p), sw.tile(A, (2, p))
    sw.resize(v, (3, w.size)), sw.roll(A, 1), sw.roll(A, (p, 2), (0, 1)), sw.unstack(T)
    sw.array_split(A, 3), sw.split(T, 2), sw.vsplit(A, [1, p]), sw.hsplit(A, [1]), sw.dsplit(T, [2])
    sw.pad(A, 2), sw.pad(A, ((0, 0), (p, v.size)), "edge")
    sw.pad(w, 9, "wrap"), sw.pad(w, 2, "mean")
    sw.pad(A, 9, "reflect"), sw.pad(A, 9, "symmetric"), sw.pad(v, 2, "linear_ramp")
    sw.pad(v, 9, "reflect", reflect_type="odd"), sw.pad(v, 9, "symmetric", reflect_type="odd")
    sw.sliding_window_view(A, 2, 1), sw.gradient(w, w.cumsum()), sw.apply_along_axis(sw.sort, 0, A)
    sw.unravel_index(i, A.shape), sw.ravel_multi_index((i, 0), A.shape)
    sw.zeros(A.shape), sw.ones((p, 2)), sw.full(3, p)
    sw.empty(A.shape).shape, sw.empty_like(A).shape
    sw.full_like(A, p), sw.zeros_like(A, shape=2), sw.array([[p, 1], [2.5, A.size]])
    sw.arange(v.size), sw.arange(p, 9), sw.arange(v.size, 0, -2), sw.arange(0, v.size, 0.5)
    sw.linspace(0, 1, v.size), sw.linspace(v, 9, 3), sw.logspace(0, p, 3), sw.geomspace(1, w, 3)
    sw.eye(*A.shape, 1), sw.identity(v.size), sw.tri(*A.shape), sw.diag(v, 1), sw.indices(A.shape)
    sw.tril_indices(v.size), sw.triu_indices(v.size), sw.diag_indices(v.size)
    sw.r_[v, 1, w], sw.c_[v, v]
    sw.fromfunction(sw.add, A.shape), sw.mgrid[: v.size, 1:3], sw.ogrid[: v.size, : w.size]
    A @ w, v @ T, sw.matmul(T, A.T), A.dot(w)
    sw.dot(v, v), sw.inner(A, B), sw.vdot(Z, Z), S.__imatmul__(S)
    sw.matvec(A, w), sw.vecmat(v, A), sw.vecdot(A, B), sw.tensordot(T, A), sw.cross(C, C[::-1])
    sw.einsum("ij,kj,k->i", A, B, v), sw.einsum("ii->i", S), sw.linalg.multi_dot([A.T, S, A])
    sw.linalg.matmul(S, A), sw.linalg.vecdot(A, w), sw.linalg.tensordot(A, B), sw.linalg.cross(C, C)
    sw.linalg.solve(S, A), sw.linalg.lstsq(A.T, w)
    sw.linalg.matrix_power(S, -2), sw.linalg.qr(A, "raw")
    sw.linalg.tensorinv(S, 1), sw.linalg.tensorsolve(S, v)
    sw.linalg.eig(S + 0j), sw.linalg.eigvals(S * 1j)
    sw.fft.fft(A), sw.fft.ifft(Z.T, 5, 0), sw.fft.rfft(B, norm="ortho"), sw.fft.irfft(Z, w.size)
    sw.fft.hfft(Z), sw.fft.ihfft(A), sw.fft.fft2(T), sw.fft.ifft2(Z), sw.fft.fft(w, p + 1)
    sw.fft.rfft2(A), sw.fft.irfft2(Z, A.shape), sw.fft.fftn(T), sw.fft.ifftn(T, (3, -1), (2, 0))
    sw.fft.rfftn(T), sw.fft.irfftn(Z), sw.fft.fftshift(A), sw.fft.ifftshift(T, 1)
    sw.fft.fftfreq(v.size, 0.1), sw.fft.rfftfreq(w.size)
    sw.index_select(A, 0, i), sw.adaptive_avg_pool2d(T, (2, None))
    sw.adaptive_avg_pool3d(T[None], 2)
    sw.reflection_pad2d(T, (1, 0, 0, v.size - 1))
    sw.shares_memory(A, B), sw.may_share_memory(A, A.copy()), sw.can_cast(A, B.dtype)
    sw.cond(A.sum() > 0, lambda x: x, lambda x: -x, A)
    sw.while_loop(lambda j: j < 9, lambda j: j + 2, p)
    """.strip().splitlines(),
]
#: These have a shape but no graph, or give no array.
META_CALLS = """
    sw.as_strided(A, (2,), (8,)).strides, A.strides, A.T.flags.f_contiguous, A.copy().base, A.dtype
    A.flush(), sw.random.ranf(v.size), sw.random.sample(v.size)
    sw.result_type(U, A.size), sw.from_dlpack(A), sw.finfo(B).bits
    sw.iinfo(U).max, (a := A.copy()).resize(3, 3), a.shape
    sw.bernoulli(B / 9), sw.random.rand(*A.shape)
    sw.random.randn(v.size), sw.random.random(A.shape)
    sw.random.normal(A, B), sw.random.uniform(-v, v), sw.random.exponential(B), sw.random.shuffle(A)
    sw.random.permutation(A), sw.random.choice(v, A.shape), sw.random.randint(v.size, size=A.shape)
    sw.random.random_sample(v.size), sw.random.standard_normal(v.size)
    sw.random.standard_exponential(v.size)
""".strip().splitlines()
#: Their results are values, or the elements' memory.
NEED_DATA = (
    """
    bool(p); int(p); float(p); complex(p); range(p)
    1 in A; p.item(); A.tolist(); A.tobytes(); A.to_numpy(); A.data
    p.is_integer(); f"{p:3}"; np.asarray(A); sw.allclose(A, A); sw.array_equal(A, A)
    sw.array_equiv(A, A); sw.array2string(A); sw.array_repr(A); sw.array_str(A); A.__dlpack__()
    sw.frombuffer(A); sw.save(io.BytesIO(), A); sw.savez(io.BytesIO(), A); len(A); list(A)
    sw.savez_compressed(io.BytesIO(), A); sw.ndindex(A.shape)
    sw.ndenumerate(A); sw.fromiter(v, float)
    A.byteswap(); A.ctypes; A.dump(io.BytesIO()); A.dumps(); A.getfield("i4"); A.setfield(0, "i4")
    A.tofile(io.BytesIO()); sw.unwrap(A); sw.random.poisson(A); sw.vectorize(abs)(A)
    sw.histogram(A, "auto"); sw.shares_memory(A, A[1:])
""".strip()
    .replace("\n", ";")
    .split(";")
)
TAKE_NO_ARRAY = words("""
    default_rng empty_cache get_num_threads get_printoptions get_state geterr geterrcall isdtype
    issubdtype load meta printoptions promote_types seed set_cache_limit set_num_threads
    set_printoptions set_state seterr seterrcall show_config accelerate load_ipython_extension
    set_bit_generator use_numpy_streams
""")


def as_function(call):
    names = [name for name in compile(call.strip(), "", "eval").co_names if name in INPUTS]
    text = f"function = lambda {', '.join(names)}: ({call})"
    return define(text, sw=sw, np=np, io=io)["function"], names


def draw(rng, names, sizes):
    return [
        sw.array(make(rng, [sizes.get(n, n) for n in shape], sizes["n"]), dtype)
        for shape, dtype, make in map(INPUTS.get, names)
    ]


def named(names):
    return [sw.meta(*INPUTS[name][:2]) for name in names]


@pytest.mark.parametrize("call", CALLS + META_CALLS, ids=str.strip)
def test_meta_arrays_give_the_eager_shapes(call, rng):
    function, names = as_function(call)
    symbolic = outcome(function, *named(names))
    for sizes in SIZES:
        arrays = draw(rng, names, sizes)
        concrete = outcome(function, *map(meta_like, arrays))
        want = outcome(function, *arrays)
        if sizes is SIZES[0]:
            assert not isinstance(want, Exception), want
            assert_describes(concrete, want)
        assert_describes(concrete, want, sizes)
        if call not in META_CALLS or sizes is SIZES[0]:
            assert_describes(symbolic, want, sizes)


#: Of no elements, these give eagerly a result that is a convention, and their graphs raise.
NEED_ELEMENTS = ("median", "histogram")


@pytest.mark.parametrize("call", CALLS, ids=str.strip)
def test_graphs_give_the_eager_results(call, rng):
    function, names = as_function(call)
    graph = sw.trace(function, *named(names))
    for sizes in SIZES[:-1] if any(name in call for name in NEED_ELEMENTS) else SIZES:
        assert_runs_as_eager(graph, function, draw(rng, names, sizes), sizes, 1e-6)
    arrays = draw(rng, names, SIZES[0])
    assert assert_runs_as_eager(sw.trace(function, *arrays), function, arrays, rtol=1e-6)


@pytest.mark.parametrize("call", CALLS, ids=str.strip)
def test_jit_gives_the_eager_results(call, rng):
    function, names = as_function(call)
    jitted = sw.jit(function)
    for sizes in SIZES:
        arrays = list(map(np.asarray, draw(rng, names, sizes)))
        for each in (arrays, [a.copy("F") for a in arrays]):
            compare(function, *each, jitted=jitted, is_rough=" @ " in call, note=sizes)
    is_declined = "resize" in call and sys.version_info >= (3, 14)
    assert (jitted.cache_size() == 0) == is_declined


@pytest.mark.parametrize("call", NEED_DATA, ids=str.strip)
def test_reading_values_says_why_it_cannot(call):
    function, names = as_function(call)
    with pytest.raises(sw.exceptions.NoDataError, match=r"none|no value|need an int|no addresses"):
        function(*named(names))


def test_no_public_function_or_method_is_left_out():
    def used(calls, prefix):
        text = " ".join(calls)
        return lambda name: f"{prefix}{name}" in text

    calls = CALLS + META_CALLS + NEED_DATA
    for module in (sw, sw.fft, sw.linalg, sw.random):
        prefix = module.__name__.replace("stridewise", "sw") + "."
        functions = [
            f"{name}("
            for name, value in inspect.getmembers(module)
            if inspect.isroutine(value) and name[0] != "_" and name not in TAKE_NO_ARRAY
            if not is_borrowed(value)
        ]
        assert [name for name in functions if not used(calls, prefix)(name)] == []
    methods = [name for name in dir(sw.ndarray) if name[0] != "_"]
    assert [
        name for name in methods if not any(used(calls, f"{a}.")(name) for a in [*INPUTS, "]", ")"])
    ] == []


def test_huge_arrays_take_no_memory():
    huge = sw.meta((10**6, 10**6))
    results = [
        huge[::2].T @ huge[1::2],
        sw.pad(huge, 1),
        sw.tril(huge),
        sw.diag(huge[0]),
        sw.zeros_like(huge),
        sw.linalg.svd(huge).U,
        sw.take_along_axis(huge, huge.argsort(), 1),
        sw.cumulative_sum(huge, axis=0, include_initial=True),
    ]
    assert all(has_no_data(a) and a.size >= 10**12 for a in results)
