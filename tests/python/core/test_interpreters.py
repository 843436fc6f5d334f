"""Subinterpreters, free-threaded Python, and a second import."""

import sysconfig

import pytest
from child import output_of, printed_by, run_python

free_threaded = pytest.mark.skipif(
    not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs a free-threaded Python"
)

IN_SUBINTERPRETER = """
import _testcapi
_testcapi.run_in_subinterp('''
try:
    import stridewise
except ImportError as error:
    print(error, flush=True)
''')
"""


@pytest.mark.parametrize("before", ["", "import stridewise"])
def test_a_subinterpreter_is_refused_and_the_main_one_goes_on(before):
    pytest.importorskip("_testcapi")
    printed = printed_by(f"{before}{IN_SUBINTERPRETER}import stridewise as sw; print(sw.ones(2))")
    assert printed == "stridewise cannot be imported in a subinterpreter\n[1. 1.]"


def test_a_second_import_of_the_engine_has_the_same_types():
    printed = output_of("""
        import importlib, sys
        first = sys.modules.pop("stridewise._engine")
        second = importlib.import_module("stridewise._engine")
        print(second is first, second.Array is first.Array, sw.arange(4).sum())
    """)
    assert printed == "False True 6"


@free_threaded
def test_the_import_turns_the_gil_on(monkeypatch):
    monkeypatch.delenv("PYTHON_GIL", raising=False)
    assert printed_by("import sys, stridewise; print(sys._is_gil_enabled())") == "True"


@free_threaded
def test_the_import_fails_where_the_gil_must_stay_off():
    process = run_python("-c", "import stridewise", PYTHON_GIL="0")
    assert "ImportError: stridewise needs the GIL" in process.stderr
