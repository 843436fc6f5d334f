"""Writes the type stubs that follow from the engine's declarations, below a mark in each file."""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import stridewise as sw
from stridewise import _engine
from stridewise._core import ufuncs

PACKAGE = Path(__file__).resolve().parents[1] / "python/stridewise"
MARK = "# The rest is written by tools/write_stubs.py.\n"
#: By the kinds of bindings/parameters.hpp. The others take anything.
TYPES = {
    "array": "_typing.ArrayLike",
    "arrays": "list[ndarray]",
    "count": "int",
    "counts": "_typing.ShapeLike",
    "axes": "_typing.AxesLike",
    "integer": "int",
    "flag": "bool",
    "dtype": "_typing.DTypeLike",
    "real": "float",
    "order": "str",
}
IMPORTS = """\
from stridewise._core import typing as _typing
from stridewise._core.array import ndarray

"""


def line_of_primitive(primitive):
    parameters = "".join(
        f"{name}: {TYPES.get(kind, 'object')}{' | None' * (is_optional and kind in TYPES)}, "
        for name, kind, is_optional in primitive.parameters
    )
    result = "tuple[ndarray, ...]" if primitive.gives_tuple else "ndarray"
    return f"def {primitive.name.split('.')[-1]}({parameters}/) -> {result}: ...\n"


def stubs():
    """The text that each stub should have, before it is formatted."""
    lines = defaultdict(list)
    for primitive in _engine.declared:
        module = primitive.name.rpartition(".")[0] or "__init__"
        lines[PACKAGE / f"_engine/{module}.pyi"].append(line_of_primitive(primitive))
    for name in ufuncs.__all__:
        kind = "_pair_ufunc" if getattr(sw, name).nout == 2 else "_ufunc"
        lines[PACKAGE / "_core/ufuncs.pyi"].append(f"{name}: {kind}\n")
    heads = {
        path: path.read_text().partition(MARK)[0] if path.exists() else IMPORTS for path in lines
    }
    return {path: heads[path] + MARK + "".join(lines[path]) for path in lines}


if __name__ == "__main__":
    texts = stubs()
    for path, text in texts.items():
        path.write_text(text)
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", *texts], check=True)
