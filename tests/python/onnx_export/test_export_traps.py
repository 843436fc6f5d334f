"""Ways in which a plain lowering passes the checker, and is wrong on ONNX Runtime."""

import itertools

import numpy as np
import onnx
import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as runtime
from oracle import INTEGERS

import stridewise as sw
from stridewise.onnx._model.kernels import MISSING
from stridewise.onnx._protos import to_code, type_name

from .exported import OPSETS, Exported, check, in_bfloat16, like, nodes_of

RUN_FAILS = runtime.Fail, runtime.InvalidArgument, runtime.RuntimeException
NAN, LARGEST = np.nan, 2**63 - 1


def assigned(x, key, value):
    x[key] = value
    return x


def at(ufunc):
    return lambda x, *rest: ufunc.at(x, *rest) or x


def test_slice_with_a_negative_step():
    bounds = [-9, -5, -1, 0, 2, 5, 2**31 - 1, LARGEST]
    traced = Exported(lambda x, a, b, c: x[a:b:c], *like([0], 0, 0, 0))
    pairs = list(itertools.product([None, *bounds], repeat=2))[::2]
    fixed = Exported(lambda x: [x[a:b:-1] for a, b in pairs], *like([0]))
    for x in map(np.arange, (0, 1, 5)):
        fixed.check(x)
        for a, b, c in itertools.product(bounds, bounds, (-2, -1, 1)):
            assert traced(x, a, b, c)[0].tolist() == x[a:b:c].tolist()


def test_integers_and_empty_lists_of_axes():
    check(lambda x: (x[-1], x[..., -1], x[:], x.sum(()), x.squeeze(())), np.ones((3, 1, 1)))
    check(lambda x: (x[()], x[...], x[None], x.sum(), x.max()), np.float32(2))


def test_index_values_and_types():
    x = np.arange(6).reshape(2, 3)
    for dtype in INTEGERS:
        i = np.array([1, 0 if dtype[0] == "u" else -1], dtype)
        exported = check(lambda x, i: (x[i], x[i, i], assigned(x, (i, i), 7)), x, i)
        assert "If" not in exported.check(x, i[:0]).check(x[:0], i[:0]).operators
    writes = lambda x, i: assigned(x, i, 0), lambda x, i: at(sw.add)(x, i, 1), at(sw.negative)
    for function in lambda x, i: x[i], *writes:
        for beyond in np.uint64([2]), np.uint64([2**64 - 1]), np.int64([-3]):
            with pytest.raises(RUN_FAILS):
                Exported(function, *like(x, beyond))(x, beyond)


def test_indices_and_updates_are_broadcast():
    x = np.arange(6).reshape(2, 3)
    check(lambda x, i: sw.take_along_axis(x, i, 1), x, [[2]]).check(x[:1], [[2], [0]])
    check(lambda x, i, v: assigned(x, (i, i), v), x, [0, 1], [9])


def test_duplicates_in_a_large_scatter(rng):
    x, i = np.zeros((50, 64), "float32"), rng.integers(-50, 50, 25_000)
    values = rng.integers(0, 100, (25_000, 64)).astype("float32")
    for function in assigned, at(sw.add):
        exported = Exported(function, *like(x, i, values), threads=4)
        (want,) = exported.eager(x, i, values)
        for _ in range(4):
            assert np.array_equal(exported(x, i, values)[0], want)
        # The race is rare, so also see that nothing could lose it.
        assert ("TopK" in exported.operators) == ("ScatterND" in exported.operators)


@pytest.mark.parametrize("opset", [13, 16, 18])
def test_scatter_reductions_by_opset_and_dtype(opset):
    i = [0, 0, 1, -2, 1]
    cases = [
        (sw.add, np.float32([1, 2]), np.float32([1, 2, 3, 4, 5])),
        (sw.add, np.float32([1, 2]), np.float64([0.1, 2**-24, 3, 1e-9, 5])),
        (sw.add, np.float16([2048, 2]), np.float16([1, 1, 3, 1, 5])),
        (sw.subtract, np.uint8([1, 2]), np.int64([1, 200, 3, 400, 5])),
        (sw.floor_divide, np.int32([1000, -900]), np.int32([2, 3, 7, 5, 2])),
        (sw.maximum, np.array([False, False]), np.array([0, 1, 0, 0, 0], bool)),
        (sw.maximum, np.float32([1, NAN]), np.float32([NAN, 2, 3, 4, 5])),
        (sw.minimum, np.float64([1, 2]), np.float64([NAN, 2, 3, -4, 0.5])),
    ]
    allowed = {13: set(), 16: {b"add"}, 18: {b"add", b"max", b"min"}}[opset]
    used = set()
    for ufunc, x, values in cases:
        graph = check(at(ufunc), x, i, values, opset=opset).model.graph
        used |= {a.s for node in nodes_of(graph) for a in node.attribute if a.name == "reduction"}
    assert used == allowed


def test_masks_without_axes_or_of_the_wrong_length():
    x = np.arange(3.0)
    for flag in True, False:
        check(lambda x, m: (x[m], x[m, 1:], x[0, ...][m], assigned(x, m, x[::-1])), x, flag)
    for function in lambda x, m: x[m], lambda x, m: x[m, None], lambda x, m: assigned(x, m, 0):
        exported = check(function, x, [True, False, True]).check(x, np.zeros(0, bool))
        for length in 1, 2, 4:
            with pytest.raises(RUN_FAILS):
                exported(x, np.ones(length, bool))


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_integer_division(dtype):
    lowest = np.iinfo(dtype).min
    a, b = np.array([[-7, 7, 5, lowest, lowest], [2, -2, 0, -1, 0]], dtype)
    check(lambda a, b: (a // b, a % b, sw.fmod(a, b), a // -1, a % -1, a // 0), a, b)


def test_float_remainder_and_floor_division():
    a, b = np.float32([[-7, 1, 4, -4], [2, 0.1, -2, 2]])
    assert check(divmod, a, b)(a, b)[0].tolist() == [-4, 9, -2, -2]


def test_integer_sums_products_and_powers():
    for x in [2**53, 1], [LARGEST, 2], [3**20, 3**19], []:
        check(lambda x: (x.sum(), x.prod(), x**3, 3 ** (x % 40), x.cumsum()), np.int64(x))
    check(lambda x: (x.sum(dtype="int32"), x.prod(dtype="int32")), np.int32([2**31 - 1, 5]))


@pytest.mark.parametrize("opset", [13, 14])
def test_zeros_in_reshape(opset):
    def function(x, like):
        return x.reshape(like.shape), x.reshape(0, 0), x.reshape(x.shape[1], 5)

    check(function, np.ones((3, 0)), np.ones((0, 0)), opset=opset).check(
        np.ones((3, 0)), np.ones((0, 5))
    )


def test_where_keeps_the_sign_of_zero():
    def function(c, a, b, s):
        pairs = (a, b), (s, b), (a, s), (1.0, b), (a, 1.0), (-0.0, b), (a, -0.0), (a + 1, s)
        chosen = [sw.where(test, *pair) for pair in pairs for test in (c, ~c, c[0], c[:, None])]
        return chosen, assigned(a.copy(), c, s), assigned(b.copy(), c, 5)

    zeros = np.float32([-0.0, -0.0, 0, 0])
    for c in [True, False] * 2, [False, True] * 2:
        check(function, c, zeros, zeros[::-1], np.float32(-0.0))


def test_valid_models_without_a_kernel():
    def function(x):
        moved = sw.where(x[::-1] > 0, x, x[:1]), sw.reflection_pad2d(x[None, None], (1, 1, 0, 0))
        ranked = sw.maximum(x, x[::-1]), x.max(), x.argmax(), sw.sort(x)
        return moved, ranked, sw.nonzero(x), x.sum(), x.cumsum()

    for dtype in "bool", *INTEGERS, "float16", "float64":
        check(
            function,
            np.array([3, 0, -1, 2**31 + 1]).astype("int8" if "f" in dtype else dtype).astype(dtype),
        )
    narrow = in_bfloat16(lambda x: sw.where(x < 2, x + x * x / x % 2, x @ x) + sw.ones_like(x))
    check(narrow, np.float32([1.5, 2.25, -3]))
    with pytest.raises(sw.onnx.ExportError, match="tan: ONNX Runtime has no Tan for float64"):
        sw.trace(sw.tan, sw.ones(1)).to_onnx()
    with pytest.raises(sw.onnx.ExportError, match="no kernels for complex64"):
        sw.trace(lambda x: x, sw.ones(1, "complex64")).to_onnx()


#: Only the backend has these.
NEVER_EMITTED = {
    *("CastLike", "Constant", "Einsum", "Erf", "Flatten", "Gelu", "Gemm", "IsInf", "ReduceL2"),
    *("ReduceMean", "Relu", "Sigmoid", "Size", "Split", "Sum", "Tile", "Trilu"),
}


def test_the_table_of_missing_kernels_covers_the_runtimes():
    """For each dtype that an opset allows, there is a kernel unless the table says otherwise."""
    kernels = [k for k in runtime.get_all_opkernel_def() if k.provider == "CPUExecutionProvider"]
    lacking = set()
    for name, opset in itertools.product(sw.onnx.backend.OPERATORS, (13, 18, 21, 23)):
        if not onnx.defs.has(name, opset) or name in NEVER_EMITTED or "Seq" in name:
            continue
        schema = onnx.defs.get_schema(name, opset)
        data = schema.inputs[name == "Where"]
        offered = {
            each
            for k in kernels
            if (k.op_name, k.domain) == (name, "")
            and k.version_range[0] <= schema.since_version <= k.version_range[1]
            for each in k.type_constraints.get(data.type_str, data.types)
        }
        for dtype in map(sw.dtype, ["bool", *INTEGERS, "float16", sw.bfloat16, "f4", "f8"]):
            if f"tensor({type_name(to_code(dtype))})" in data.types - offered:
                lacking.add((name, dtype))
    assert lacking - MISSING == set()


@pytest.mark.parametrize("opset", [13, 17, 18, 21])
def test_what_an_opset_lacks(opset):
    def function(x, u):
        small = x + x, x * x, x // 3, x >> 1, x << 2, ~x, -u, (x > 0) < (u > 0)
        return small, sw.triu(x), x.max(0), x.min()

    check(function, np.int8([[100, -128], [7, -3]]), np.uint16([1, 0]), opset=opset)


def test_nan_in_reductions():
    def function(x):
        return x.max(), x.min(), x.argmax(), x.argmin(), x.argsort(), sw.top_k(x, 1), sw.top_k(x, 2)

    for x in itertools.permutations([1, NAN, 2]):
        check(function, np.float32(x))


def test_empty_reductions():
    def function(x):
        return x.mean(0), x.var(0), x.sum(0), x.any(0), x.all(0), x.max(0, initial=1), x.argmax(1)

    assert np.isnan(check(function, np.ones((0, 2)))(np.ones((0, 2)))[0]).all()
    check(lambda x: (sw.top_k(x, 0), sw.sort(x[:0])), np.ones(3))


def test_versions():
    models = [check(abs, [-1], opset=opset).model for opset in [*OPSETS, 22, 23]]
    assert [model.ir_version for model in models] == [7, 7, 8, 8, 8, 8, 9, 9, 10, 10, 11]
    for opset, model in enumerate(models, 13):
        assert [(each.domain, each.version) for each in model.opset_import] == [("", opset)]


@pytest.mark.parametrize("opset", [13, 14])
def test_sequences_and_loop(opset):
    def function(x, trips, position):
        def body(i, items, untouched):
            items[i + 1] = x + i
            return i + 1, items, untouched

        state = sw.asarray(0), sw.TensorArray([x]), sw.TensorArray([-x])
        _, items, untouched = sw.while_loop(lambda i, a, b: i < trips, body, state)
        items[position] = x * 10
        return items.stack(), untouched.concat(), x[:trips].cumprod()

    exported = Exported(function, *like([1], 0, 0), opset=opset)
    for trips, position in (0, 0), (0, 1), (0, -1), (2, -3), (2, 1), (2, 3):
        exported.check([1, 2], trips, position)


def test_the_backend_reads_later_opsets_and_refuses_other_types():
    text = (
        '<ir_version: 13, opset_import: ["": 28]> f (float[1] a, float[1] b) => ({}[1] c) {{ {} }}'
    )
    model = onnx.parser.parse_model(text.format("float", "c = Mod(a, b)"))
    assert sw.onnx.backend.run_model(model, [[-7], [2]])[0].tolist() == [1]
    model = onnx.parser.parse_model(text.format("string", "c = Cast<to = 8>(a)"))
    with pytest.raises(NotImplementedError, match="string"):
        sw.onnx.backend.prepare(model)


def test_tensor_is_outer_and_the_export_is_numpys():
    x, i, j = np.arange(60).reshape(3, 4, 5), np.array([0, 2]), np.array([3, 1])
    tensor = sw.onnx.Tensor(x)
    for key in (i, j), (0, i), (0, slice(None), i), (-1, slice(1, None)):
        np.testing.assert_array_equal(tensor[key], sw.array(x).oindex[key], strict=True)
    got = check(lambda x, i, j: (x[i, j], x[0, i], x[0, :, i], x[..., None, i]), x, i, j)(x, i, j)
    assert [each.shape for each in got] == [(2, 5), (2, 5), (2, 4), (3, 4, 1, 2)]


@pytest.mark.parametrize(
    "function",
    [
        lambda x: assigned(x, x != 0, 1),
        lambda x: sw.where(x != 3, x, 2),
        lambda x: (1 / x) * x[::-1],
        lambda x: sw.fmod(1, sw.arange(-3, x.size)),
        lambda x: x[sw.arange(x.size - 1, -1, -1)],
        lambda x: x[sw.arange(-2, x.size - 3)],
        lambda x: x[sw.arange(0, x.size - 9)],
        lambda x: x.astype("float16").astype("float32") + 0,
        lambda x: x**0.5,
        lambda x: sw.floor(x[:6]).reshape(3, 2).T @ sw.ceil(x[1:4]),
    ],
)
def test_the_runtimes_own_rewrites_change_nothing(function):
    """Each alone, because a second use of a node stops a rewrite."""
    check(function, np.float32([-0.0, 0.7, 3, 0.1, 1.3, 0, -np.inf]))


@pytest.mark.parametrize("dtype", ["uint32", "uint64"])
def test_unsigned_products_of_nothing(dtype):
    check(lambda x: (x @ x.T, x.sum(1)), np.ones((2, 0), dtype))
