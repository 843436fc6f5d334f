"""Makes the tables of docs/onnx.md by exporting each operation. Run it to rewrite them."""

import pathlib
import re

from oracle import FLOATS, INTEGERS, outcome

import stridewise as sw
from stridewise.onnx._lowering import FORMULAS, LOWERINGS

from .exported import nodes_of

PAGE = pathlib.Path(__file__).parents[3] / "docs" / "onnx.md"
TABLES = re.compile(r"(?<=<!-- tables -->\n).*(?=<!-- end of tables -->)", re.DOTALL)

EXAMPLES = """
x[1:, 0]
x[i]
x[m]
x[i, i]
sw.take_along_axis(x, i[:, None], 1)
sw.index_select(x, 0, i)
sw.nonzero(x)
x[1:] = 0
x[::2] = 0
x[m] = 0
x[i] = x
sw.add.at(x, i, x)
sw.zeros(x.shape)
sw.full(x.shape, 2)
sw.arange(x.shape[0])
sw.asarray(x.size)
x.astype(int)
i.view(sw.uint64)
x.reshape(-1)
x.T
sw.expand_dims(x, 0)
sw.squeeze(x.sum(0, keepdims=True), 0)
sw.broadcast_to(x, (2, *x.shape))
sw.diagonal(x)
sw.concatenate([x, x])
sw.stack([x, x])
sw.repeat(x, 2, 0)
sw.repeat(x, i, 0)
x.sum(0)
i.sum()
x.prod(0)
x.max(0)
m.any()
sw.subtract.reduce(x)
x.cumsum(0)
x.cumprod(0)
sw.count_nonzero(x)
x.argmax(0)
x.mean(0)
x.std(0)
sw.var_mean(x, 0)
sw.sort(x)
sw.argsort(x)
sw.top_k(x, 2)
sw.partition(x, 2)
sw.argpartition(x, 2)
sw.searchsorted(i, i)
sw.bincount(i)
x @ x.T
sw.linalg.det(x)
sw.correlate(x[0], sw.ones(3, "float32"))
sw.interp(x, i, i)
sw.fft.rfft(x, 8).real
sw.fft.irfft(x, 8)
sw.fft.ifft(sw.fft.fft(x, 8)).imag
sw.sliding_window_view(x, 4, 1)[:, ::2]
sw.argsort(x)[:, :2]
sw.pad(x, 1)
sw.pad(x, 1, "wrap")
sw.reflection_pad2d(x[None], (1, 1, 2, 2))
sw.adaptive_avg_pool2d(x[None], 3)
sw.adaptive_avg_pool3d(x[None, None], 1)
sw.cond(m[0], lambda: x, lambda: -x)
sw.while_loop(lambda n: n < i[0], lambda n: n * 2, i[1])
rows[i[0]]
rows[i[0]] = x
rows[i[0] :].length
rows[i[0] :].stack()
rows[i[0] :].concat()
""".strip().splitlines()


def traced(example):
    scope = {"sw": sw}
    is_write = " = " in example or ".at(" in example
    body = (
        f"{example}; return {'rows[0]' if 'rows' in example else 'x'}"
        if is_write
        else f"return {example}"
    )
    exec(f"def function(x, i, m): rows = sw.TensorArray([x]); {body}", scope)
    arguments = sw.meta(("n", "k"), "float32"), sw.meta(("n",), "int64"), sw.meta(("n",), bool)
    return sw.trace(scope["function"], *arguments)


def operators_of(graph):
    names = dict.fromkeys(node.op_type for node in nodes_of(graph.to_onnx().graph))
    return ", ".join(sorted(names))


def ufunc_row(name):
    function = getattr(sw, name)
    graphs = {}
    for dtype in "float32", "int32", "bool", *INTEGERS, *FLOATS, sw.bfloat16:
        arguments = [sw.meta(("n",), dtype)] * getattr(function, "nin", 3)
        graph = outcome(sw.trace, function, *arguments)
        if not isinstance(graph, Exception) and graph.nodes[0].loop[-1] == dtype:
            graphs[sw.dtype(dtype).name] = graph
    refused = [d for d, graph in graphs.items() if isinstance(outcome(graph.to_onnx), Exception)]
    limits = [f"not {', '.join(refused)}"] if refused else []
    if "int32" in graphs and isinstance(outcome(graphs["int32"].to_onnx, 17), Exception):
        limits.append("integers from opset 18")
    return f"| `{name}` | {operators_of(next(iter(graphs.values())))} | {'; '.join(limits)} |"


def tables():
    graphs = {example: traced(example) for example in EXAMPLES}
    shown = {node.op for graph in graphs.values() for node in graph.nodes}
    assert not set(LOWERINGS) - shown, "each lowering needs an example"
    ufuncs = {each.__name__ for each in vars(sw).values() if isinstance(each, sw.ufunc)}
    others = sorted(name for name in ufuncs - set(FORMULAS) if getattr(sw, name).signature is None)
    return "\n".join(
        [
            "| Operation | Operators |",
            "|---|---|",
            *(f"| `{example}` | {operators_of(graph)} |" for example, graph in graphs.items()),
            "",
            "| Ufunc | Operators | Limits |",
            "|---|---|---|",
            *map(ufunc_row, sorted(FORMULAS)),
            "",
            f"These ufuncs do not export: {', '.join(f'`{name}`' for name in others)}.",
            "",
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(TABLES.sub(lambda _: tables(), PAGE.read_text()))
