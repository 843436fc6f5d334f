"""Objects other than arrays that a program may pickle.

`fixtures/objects.pickle.gz` is what release 0.1 (commit c0484de) wrote when it ran this file.
"""

import gzip
import inspect
import pickle
from contextlib import suppress
from pathlib import Path

import stridewise as sw

STORE = Path(__file__).parent / "fixtures" / "objects.pickle.gz"
MODULES = "sw", "sw.linalg", "sw.random", "sw.lib.stride_tricks", "sw.exceptions"
ONNX_MODULES = "sw.onnx", "sw.onnx.backend"

VALUES = (
    *("sw.add.reduce", "sw.add.accumulate", "sw.add.reduceat", "sw.add.outer", "sw.add.at"),
    *("sw.arange(3).sum", "sw.arange(3).reshape", "sw.float32(2).astype", "sw.arange(3).oindex"),
    *("n", "2 * n + m", "n // 2", "n % 3", "n * m", "n < m", "sw.meta('n')[1:5].shape[0]"),
    "(sw.meta('n') + sw.meta('m')).shape[0]",
    *("sw.random.default_rng(7)", "sw.random.RandomState(7)", "sw.errstate(divide='ignore')"),
    *("sw.unique_all([2, 1, 2])", "sw.unique_counts([2, 2])", "sw.unique_inverse([2, 2])"),
    *("sw.top_k([1, 3, 2], 2)", "sw.explain((2, 3), (0, [1, 2]))", "sw.TensorArray([sw.ones(2)])"),
    *(f"sw.linalg.{name}(sw.eye(2))" for name in ("eig", "eigh", "qr", "svd", "slogdet")),
    *("sw.__array_namespace_info__()", "sw.exceptions.NoDataError('text')"),
    *("raised(sw.array, 'text')", "raised(sw.load, __file__)"),
)


def writes(x):
    y = x.copy()
    y[0, ::2] = -1
    y.T[1] += 2
    sw.add.at(y, ([0, 0], [1, 1]), 1)
    return y[y > 1], y.oindex[[0, 1], [1, 2]]


def loops(x):
    rows = sw.TensorArray()

    def step(i):
        rows.append(sw.cond(x[i, 0] > 1, lambda: x[i] * 2, lambda: -x[i]))
        return i + 1

    sw.while_loop(lambda i: i < x.shape[0], step, 0)
    return {"rows": rows.stack(), "first": rows[0]}


def decomposes(x):
    square = x.T @ x + sw.eye(3)
    names = "det", "inv", "cholesky", "eigvalsh", "svdvals", "eigh", "svd", "qr", "slogdet"
    results = [getattr(sw.linalg, name)(square) for name in names]
    return [abs(each[0] if isinstance(each, tuple) else each) for each in results]


#: Functions of a matrix with three columns, whose graphs hold most primitives.
TRACED = {
    "writes": writes,
    "loops": loops,
    "decomposes": decomposes,
    "reduces": lambda x: (x.sum(0), x.var(1), x.mean(), x.argmax(1), x.cumsum(0), x.any()),
    "counts": lambda x: (sw.count_nonzero(x), sw.bincount(x[0].astype(int)), x.nonzero()),
    "orders": lambda x: (sw.sort(-x), x.argsort(0), sw.top_k(x, 2)[0], x[0].searchsorted(x[1])),
    "joins": lambda x: (sw.concatenate([x, x], 1), x.repeat(2, 0), sw.roll(x, 1), sw.tile(x, 2)),
    "views": lambda x: (x.reshape(-1), x.diagonal(), sw.broadcast_to(x[0], (2, 3)), x.view("i8")),
    "makes": lambda x: (sw.arange(x.shape[0]), sw.zeros_like(x), sw.where(x > 2, x, 0) + x.size),
    "pools": lambda x: sw.adaptive_avg_pool2d(sw.reflection_pad2d(x[None], (1, 1, 1, 1)), (2, 2)),
}


def raised(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return type(error)


def evaluate(expression):
    n, m = sw.meta(("n", "m")).shape
    return eval(expression, globals(), {"n": n, "m": m})


def public_names():
    for module in (*MODULES, *ONNX_MODULES):
        for name in getattr(evaluate(module), "__all__", dir(evaluate(module))):
            value = getattr(evaluate(module), name)
            if not name.startswith("_") and not inspect.ismodule(value):
                yield f"{module}.{name}"
    for owner in ("ndarray", "generic", "ufunc", "flatiter", "Dim", "Graph", "random.Generator"):
        for name, member in inspect.getmembers(evaluate(f"sw.{owner}"), inspect.isroutine):
            is_ours = str(getattr(member, "__module__", None)).startswith("stridewise")
            is_public = not name.startswith("_") or name.endswith("__")
            is_inherited = owner == "generic" and member is getattr(sw.ndarray, name, None)
            if is_ours and is_public and not is_inherited:
                yield f"sw.{owner}.{name}"


def store():
    names = {}
    for name in public_names():
        with suppress(pickle.PicklingError, AttributeError):  # Such as a lambda.
            names[name] = pickle.dumps(evaluate(name), 4)
    values = {each: pickle.dumps(evaluate(each), 4) for each in VALUES}
    graphs = {name: pickle.dumps(sw.trace(f, sw.meta(("n", 3))), 4) for name, f in TRACED.items()}
    everything = {"names": names, "values": values, "graphs": graphs}
    STORE.write_bytes(gzip.compress(pickle.dumps(everything, 4), mtime=0))


if __name__ == "__main__":
    store()
