"""How each library is given a row of workloads.py, and how its result is checked."""

import functools
import importlib
import inspect
import linecache
import re
import time
import timeit
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import programs
import workloads

SUBJECTS = "stridewise", "jit"
PEERS = "numpy", "torch", "numexpr", "numba", "jax"
_PROGRAMS = dict(inspect.getmembers(programs, inspect.isfunction))
#: Sums, products and elementary functions may differ from NumPy's in their last bits; no other may.
_ROUNDS = re.compile("|".join(["sum|mean|std|pool|@|linalg|exp|log|sin|tanh|xc", *_PROGRAMS]))


class Row(NamedTuple):
    group: str
    workload: workloads.Workload
    dtype: str

    @property
    def label(self) -> str:
        return f"{self.group}: {self.workload.name} {self.dtype}".strip()


@functools.lru_cache(maxsize=8)
def _input(name: str, dtype: str) -> Any:
    return workloads.inputs(dtype)[name](np.random.default_rng(zlib.crc32(name.encode())))


def _arrays(row: Row) -> dict[str, Any]:
    names = compile(row.workload.statement, "", "exec").co_names
    return {name: _input(name, row.dtype) for name in names if name in workloads.inputs(row.dtype)}


def _function(expression: str, names: str, xp: Any) -> Callable[..., Any]:
    """A function whose source can be read, as `sw.jit` needs."""
    text = f"lambda {names}: {expression}"
    file = f"<{text}>"
    linecache.cache[file] = (len(text), None, [text], file)
    return eval(compile(text, file, "eval"), {"xp": xp})


def _compiled(library: str, row: Row, arrays: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A statement that calls the row's work as a compiled function, and its names."""
    statement, names = row.workload.statement, ", ".join(arrays)
    program = statement.partition("(")[0] if row.group == "program" else None
    convert, call = np.array, f"work({names})"
    if library == "jit":
        jit = importlib.import_module("stridewise").jit
        work = jit(_PROGRAMS[program] if program else _function(statement, names, np))
        call = f"work(xp, {names})" if program else call
    elif library == "numba":
        # Numba would widen float32 beside a Python float.
        typed = re.sub(r"\d+\.\d+", rf"xp.{row.dtype}(\g<0>)", statement)
        work = importlib.import_module("numba").njit(_function(typed, names, np), parallel=True)
    else:
        jax = importlib.import_module("jax")
        jax.config.update("jax_enable_x64", True)
        work = jax.jit(_function(statement, names, jax.numpy))
        convert, call = jax.numpy.array, f"ready({call})"
    if program and library != "jit":
        work = getattr(importlib.import_module(f"{library}_programs"), program)
    scope = {name: convert(a) for name, a in arrays.items()}
    if library == "jax":
        scope = jax.block_until_ready(scope) | {"ready": jax.block_until_ready}
    return call, scope | {"xp": np, "work": work}


def _eager(library: str, row: Row, arrays: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    xp, workload = importlib.import_module(library), row.workload
    spelled = {
        "numpy": workload.numpy,
        "torch": workload.torch,
        "numexpr": workload.numexpr and f"xp.evaluate({workload.numexpr!r})",
    }.get(library)
    statement = workload.statement if spelled is None else spelled
    convert = (
        (lambda a: xp.from_numpy(a).clone())
        if library == "torch"
        else getattr(xp, "array", np.array)
    )
    scope = {name: convert(a) for name, a in arrays.items() if statement}
    return statement, scope | {k: functools.partial(f, xp) for k, f in _PROGRAMS.items()} | {
        "xp": xp
    }


class Entry:
    """One library's go at a row, on copies of the inputs. It is false if the library has none."""

    def __init__(self, library: str, row: Row) -> None:
        self.library, self.row, self._statement = library, row, ""
        if library not in ("jit", "numba", "jax"):
            self._statement, self._scope = _eager(library, row, _arrays(row))
        elif row.group in workloads.COMPILED:
            self._statement, self._scope = _compiled(library, row, _arrays(row))

    def __bool__(self) -> bool:
        return bool(self._statement)

    def run_first(self, keeps_outcome: bool) -> float:
        """The seconds of the first call. Its outcome is its values, and its inputs afterwards."""
        try:
            code = compile(self._statement, "", "eval")
        except SyntaxError:
            code = compile(self._statement, "", "exec")
        start = time.perf_counter()
        value = eval(code, self._scope)
        seconds = time.perf_counter() - start
        if keeps_outcome:
            values = () if value is None else value if isinstance(value, tuple) else (value,)
            given = [self._scope[name] for name in _arrays(self.row)]
            self._values, self._inputs = (
                [np.asarray(a).copy() for a in part] for part in (values, given)
            )
        return seconds

    def timer(self) -> timeit.Timer:
        return timeit.Timer(self._statement, globals=self._scope)

    def check(self) -> None:
        """Raises unless the outcome is NumPy's. A row that NumPy lacks is left to the tests."""
        oracle = Entry("numpy", self.row)
        if not oracle or self.library == "numpy":
            return
        oracle.run_first(True)
        if self.library not in SUBJECTS:
            # A peer need only do the same work: JAX writes to no input, and dtypes may differ.
            wanted = oracle._values or oracle._inputs
            statement = self.row.workload.statement
            only_moves = self.row.group in ("index", "copy") and ".at(" not in statement
            for got, want in zip(self._values or self._inputs, wanted, strict=False):
                # Numba adds up float32 one by one, and loses all but two digits.
                _assert_near_in_norm(got, want, 0 if only_moves else 0.02)
            return
        self._compare(oracle)
        # The calls that were timed may take another path than the first, such as a kept plan.
        fresh = Entry(self.library, self.row)._scope
        self._scope |= {name: fresh[name] for name in _arrays(self.row)}
        self.run_first(True)
        self._compare(oracle)

    def _compare(self, oracle: "Entry") -> None:
        pairs = zip(self._values + self._inputs, oracle._values + oracle._inputs, strict=True)
        for got, want in pairs:
            assert (got.shape, got.dtype) == (want.shape, want.dtype)
            if np.array_equal(got, want):
                continue
            assert _ROUNDS.search(self.row.workload.statement), "the result is not NumPy's"
            # The long sums of NumPy and of its BLAS are off by some hundred ulps themselves.
            ulps = 8 if self.row.group == "elementwise" else 1000
            tolerance = min(ulps * np.finfo(want.dtype).eps, 1e-4)
            if self.row.group == "linalg":
                _assert_near_in_norm(got, want, tolerance)
            else:
                np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance / 10)


def _assert_near_in_norm(got: Any, want: Any, tolerance: float) -> None:
    assert got.shape == want.shape
    if not np.array_equal(got, want):
        assert want.dtype.kind in "fc", "the result is not NumPy's"
        error, size = (np.square(abs(a), dtype="f8").sum() for a in (got - want, want))
        assert error <= tolerance**2 * size, "the result is not NumPy's"
