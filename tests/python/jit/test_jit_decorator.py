"""What a jitted function offers: `explain`, `strict`, its cache, pickling and tracing."""

import builtins
import copy
import importlib.util
import inspect
import pickle

import cloudpickle
import numpy as np
import pytest
from child import printed_by, run_python
from jitted import assert_engine_runs, define, is_interpreted

import stridewise as sw


@sw.jit
def affine(x, scale=2):
    """A line."""
    return x * scale + 1


def halved(x):
    return x / 2 - 1


def test_it_looks_like_the_function():
    assert (affine.__name__, affine.__doc__, affine.__module__) == ("affine", "A line.", __name__)
    assert str(inspect.signature(affine)) == "(x, scale=2)"
    with pytest.raises(TypeError, match="takes a function, not int"):
        sw.jit(3)


def test_explain_speaks_of_each_line_and_has_no_effects(xp, capsys):
    text = """def f(x, y, log):
    error = ((x - y) ** 2).sum()
    for i in range(3):
        x[i] += error
    print("done")
    log.append(error)
"""
    x, log = xp.zeros(5000), []
    lines = sw.jit(define(text)["f"]).explain(x, xp.ones(5000), log).splitlines()
    assert lines[:3] == [
        f"line 2: fused(subtract, {'square' if xp is np else 'power'}, reduce)",
        "line 3: loop in the engine",
        "line 4: engine",
    ]
    assert lines[3].startswith("line 5: Python: ")
    assert "print" in lines[3]
    assert (x.any(), log, capsys.readouterr().out) == (False, [], "")


def test_explain_goes_past_a_variable_without_a_value():
    def f(a):
        if len(a) > 5:
            u = 1
        return [u for _ in a], [u]

    assert "u has no value" in sw.jit(f).explain(np.ones(3))


def test_one_translation_serves_all_types_and_sizes(xp):
    jitted = sw.jit(lambda x, scale: halved(x) * scale)
    assert jitted.cache_size() == 0
    for n in range(70):
        assert jitted(xp.full(n, 4, "f4" if n % 2 else int), n).tolist() == [n] * n
    assert jitted.cache_size() == 2
    jitted.cache_clear()
    assert jitted.cache_size() == 0
    assert jitted(xp.full(1, 4), 3).tolist() == [3]


def without_source():
    return eval("lambda x: x * 2 + 1")


def test_a_function_without_source_runs_unchanged(xp):
    function = without_source()
    jitted = sw.jit(function)
    assert jitted(xp.ones(1)).tolist() == [3]
    assert is_interpreted(function, lambda: jitted(xp.ones(1)))
    assert "runs unchanged: its source is missing" in jitted.explain(xp.ones(1))


@pytest.mark.parametrize("later", ["def f(x):\n    return x * 3 + 1\n", "def f(x:\n", "\n"])
def test_a_function_whose_file_has_changed_runs_unchanged(tmp_path, later):
    path = tmp_path / "edited.py"
    path.write_text("def f(x):\n    return x * 2 + 1\n")
    spec = importlib.util.spec_from_file_location("edited", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    path.write_text(later)
    jitted = sw.jit(module.f)
    assert jitted(np.ones(1)).tolist() == [3]
    assert "f runs unchanged: its source has changed" in jitted.explain(np.ones(1))


def test_lambdas_on_one_line_are_told_apart():
    double, square = sw.jit(lambda x: x * 2), sw.jit(lambda x: x * x)
    assert (double(5), square(5)) == (10, 25)
    assert_engine_runs(double, 5)
    assert_engine_runs(square, 5)


def test_generators_and_functions_that_look_at_their_frame_run_unchanged():
    def counting(n):
        yield from range(n + 1)

    def looking(x):
        y = x + 1
        return locals()

    assert (list(sw.jit(counting)(1)), sw.jit(looking)(1)) == ([0, 1], {"x": 1, "y": 2})
    assert "generator" in sw.jit(counting).explain(1)
    assert "locals" in sw.jit(looking).explain(1)


def test_reading_a_function_leaves_no_trace_in_the_builtins():
    def f(a):
        if f.__annotations__:  # Asking a module for these makes them.
            return a
        return a + len(locals())

    sw.jit(f)(np.ones(3))
    assert "__annotations__" not in vars(builtins)


def test_strict_raises_instead_of_doing_nothing(xp):
    with pytest.raises(RuntimeError, match="source is missing"):
        sw.jit(without_source(), strict=True)(xp.ones(1))

    @sw.jit(strict=True)
    def doubled(x):
        x += x
        return x

    assert doubled(xp.ones(2)).tolist() == [2, 2]
    assert_engine_runs(doubled, xp.ones(2))
    with pytest.raises(RuntimeError, match="speed up nothing"):
        doubled(np.array(["a"]))


def test_it_is_pickled_by_name_or_with_its_function(xp):
    assert pickle.loads(pickle.dumps(affine)) is affine
    assert copy.deepcopy(affine) is affine
    loaded = pickle.loads(pickle.dumps(sw.jit(halved, strict=True)))
    assert loaded(xp.ones(1)).tolist() == [-0.5]
    assert_engine_runs(loaded, xp.ones(1))
    with pytest.raises(RuntimeError, match="speed up nothing"):
        loaded(np.array([1], object))


def test_cloudpickle_sends_a_closure(xp):
    offset = 1
    sent = cloudpickle.loads(cloudpickle.dumps(sw.jit(lambda block: block * block + offset)))
    assert sent(xp.ones(2)).tolist() == [2, 2]
    assert_engine_runs(sent, xp.ones(2))


def test_cloudpickle_sends_a_function_of_the_main_program_to_another_process(tmp_path):
    script, sent = tmp_path / "script.py", tmp_path / "sent.pickle"
    script.write_text(f"""
import cloudpickle, pathlib, numpy as np, stridewise as sw
@sw.jit
def f(x):
    return np.sqrt(x) + 1
pathlib.Path({str(sent)!r}).write_bytes(cloudpickle.dumps(f))
""")
    assert run_python(script).returncode == 0
    receiver = f"""
import pickle, numpy as np
f = pickle.load(open({str(sent)!r}, "rb"))
print(f(np.full(1, 4.0)), f.explain(np.ones(5000)))
"""
    assert printed_by(receiver) == "[3.] line 5: fused(sqrt, add)"


def test_a_recursive_function_of_the_main_program_is_named_by_pickle_and_sent_by_cloudpickle(
    tmp_path,
):
    script, sent = tmp_path / "script.py", tmp_path / "sent.pickle"
    script.write_text(f"""
import cloudpickle, copy, multiprocessing, pathlib, pickle, numpy as np, stridewise as sw
@sw.jit
def f(x, n=2, *, step=1):
    return f(np.sqrt(x), n - 1) + step if n else x
if __name__ == "__main__":
    assert all(pickle.loads(pickle.dumps(f, protocol)) is f for protocol in range(6))
    assert copy.deepcopy(f) is f and b"sqrt" not in pickle.dumps(f)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(f, [16.0]) == [4.0]
    pathlib.Path({str(sent)!r}).write_bytes(cloudpickle.dumps(f))
""")
    assert run_python(script).returncode == 0
    receiver = f"""
import pickle, numpy as np
f = pickle.load(open({str(sent)!r}, "rb"))
print(f(np.full(1, 16.0)), f.__name__, "sqrt" in f.explain(np.ones(5000)))
"""
    assert printed_by(receiver) == "[4.] f True"


def test_it_traces_and_takes_meta_arrays():
    graph = sw.trace(affine, sw.meta(("n",), "float32"))
    assert graph(sw.arange(3, dtype="float32")).tolist() == [1, 3, 5]
    assert graph.name == "affine"
    assert sw.trace(lambda x: affine(x, 3) * 2, sw.ones(2))(sw.ones(2)).tolist() == [8, 8]
    assert affine(sw.meta((4, 2))).shape == (4, 2)


def test_a_traced_value_may_come_from_a_closure():
    def outer(x):
        return sw.jit(lambda y: y * 2 + x)(sw.ones(3))

    assert sw.trace(outer, sw.meta(3))(sw.arange(3.0)).tolist() == [2, 3, 4]
