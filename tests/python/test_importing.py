"""Importing loads little, and what is left out comes when it is used."""

import pickle
import re
import sys
from importlib import import_module
from pathlib import Path

import pytest
from child import output_of, printed_by, run_python

import stridewise as sw
from stridewise import _loading


def test_dask_knows_our_arrays_if_it_is_imported_first():
    """The other order is that of test_dask.py."""
    pytest.importorskip("dask.array")
    program = """
import dask.array, stridewise
a = stridewise.ones(1000)
print(type((dask.array.ones(1000) + a).compute()), dask.sizeof.sizeof(a))
"""
    assert printed_by(program) == "<class 'stridewise.ndarray'> 8000"


def test_importing_loads_no_other_library_and_nothing_slow():
    program = """
import sys, numpy
before = set(sys.modules)
import stridewise
(stridewise.arange(3.0) + 1).mean()
print(*{name.partition(".")[0] for name in set(sys.modules) - before})
"""
    loaded = set(printed_by(program).split()) - {"stridewise"}
    assert loaded <= sys.stdlib_module_names
    assert not loaded & {"hashlib", "zipfile", "shutil", "tempfile", "html"}


def test_a_missing_library_is_still_missing():
    program = """
import importlib.util, sys, stridewise
sys.path.clear()
print(importlib.util.find_spec("threadpoolctl"))
"""
    assert printed_by(program) == "None"


@pytest.mark.parametrize(
    "program",
    [
        "from stridewise import *; print(einsum('i->', linalg.inv([[1]])[0]))",
        "from stridewise.random import default_rng; print(default_rng(0).uniform(1, 1))",
        "import stridewise as sw; print(float({'pad', 'random'} < set(dir(sw))))",
        "import stridewise as sw; print(float((sw.meta('n') + 1).ndim))",
    ],
)
def test_names_that_load_late_are_found(program):
    assert printed_by(program) == "1.0"


@pytest.mark.parametrize("launcher", [(), ("-m", "stridewise")])
def test_a_length_from_a_pickle_finds_the_rules(tmp_path, launcher):
    stored = pickle.dumps(sw.meta(("n",)).shape[0] + 1)
    (tmp_path / "load.py").write_text(f"""
import pickle
n = pickle.loads({stored!r})
print(n * 2, n / 2 is not None, end=" ")
import stridewise as sw
print(sw.zeros(n).shape, (sw.ones(3) * n).shape)
""")
    assert run_python(*launcher, tmp_path / "load.py").stdout == "2*n + 2 True (n + 1,) (3,)\n"


def test_bfloat16_is_loaded_only_when_it_is_used():
    printed = output_of("""
        import sys
        (sw.arange(3.0) * 2).mean().astype("float32").dtype, sw.isdtype(sw.int8, "numeric")
        print("ml_dtypes" in sys.modules, sw.ones(1, sw.bfloat16).dtype, "ml_dtypes" in sys.modules)
    """)
    assert printed == "False bfloat16 True"


def test_the_table_of_late_names_equals_the_modules_and_the_stub():
    stub = Path(_loading.__file__).with_name("_late_names.pyi").read_text()
    modules = re.findall(r"from (\S+) import", stub)
    names = {module: sorted(import_module(module, "stridewise").__all__) for module in modules}
    assert {module: sorted(text.split()) for module, text in _loading._LATE.items()} == names


def test_a_late_function_loads_neither_graphs_nor_the_compiler():
    printed = output_of("""
        import sys
        a = sw.pad(sw.convolve([1, 2], [1, 1]), 1)
        print(sw.median(a), *sw.histogram(a, 2)[0].tolist(), sw.apply_over_axes(sw.sum, a, 0)[0])
        parts = "_graph", "_jit", "_meta.rules", "_routines.ordering.sets", "random"
        print([part for part in parts if f"stridewise.{part}" in sys.modules])
    """)
    assert printed.splitlines() == ["1.0 3 2 6", "[]"]
