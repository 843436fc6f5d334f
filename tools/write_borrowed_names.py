"""Lists what the package borrows from NumPy: in stubs for editors, and in the docs.

Run it after giving a name an implementation of our own, or after moving to a newer NumPy.
"""

import re
from importlib import import_module
from pathlib import Path

import stridewise as sw
from stridewise._interop import borrowing, lapack, pocketfft

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "numpy-compatibility.md"
TABLE = re.compile(r"(?<=<!-- tools/write_borrowed_names.py writes this table. -->\n\n)(\|.*\n)+")
#: The modules that have a stub, with the folder that holds it.
STUBS = {"stridewise": "", "stridewise.lib": "lib", "stridewise.random": "random"}
#: NumPy's stubs have these on some platforms only, or not at all.
UNTYPED = ("complex256", "core", "float128", "tracemalloc_domain")


def borrowed_in(module):
    """Each name of NumPy's module that ours leaves to it, with its object."""
    ours = import_module(module)
    values = {name: getattr(ours, name) for name in sorted(borrowing.public_names(module))}
    return {name: value for name, value in values.items() if f"{module}.{name}" in borrowing.NAMES}


def stub_of(module):
    values = borrowed_in(module)
    functions = [name for name, value in values.items() if borrowing.is_borrowed(value)]
    source = module.replace("stridewise", "numpy")
    # NumPy's signatures would promise its own arrays as results.
    return "".join(
        [
            "# Written by tools/write_borrowed_names.py.\n",
            "from collections.abc import Callable\nfrom typing import Any\n\n",
            *(
                f"from {source} import {name} as {name}\n"
                for name in values
                if name not in (*functions, *UNTYPED)
            ),
            "\n",
            *(f"{name}: Callable[..., Any]\n" for name in functions),
            *(f"{name}: Any\n" for name in values if name in UNTYPED),
        ]
    )


def table():
    top = borrowed_in("stridewise")
    modules = [name for name, value in top.items() if isinstance(value, type(sw))]
    functions = [name for name, value in top.items() if borrowing.is_borrowed(value)]
    generators = sw.random.Generator, sw.random.RandomState
    draws = {
        n for cls in generators for n in dir(cls) if borrowing.is_borrowed(getattr(cls, n, None))
    }
    primitives = [name for name, value in vars(lapack).items() if hasattr(value, "kernel")]
    members = sw._interop.borrowed_members
    rows = {
        "Primitives, which also take arrays without data": [
            *(f"linalg.{name}" for name in primitives if hasattr(sw.linalg, name)),
            *pocketfft.PRIMITIVES,
        ],
        "Functions": functions,
        "Submodules": modules,
        "Classes, ufuncs and constants": sorted(top.keys() - {*modules, *functions}),
        "In `lib`": borrowed_in("stridewise.lib"),
        "In `random`": borrowed_in("stridewise.random"),
        "Draws": sorted(draws),
        "Members of arrays": vars(members.BorrowedArrayMembers),
        "Members of ufuncs": vars(members.BorrowedUfuncMembers),
    }
    return "| Group | Names |\n|---|---|\n" + "".join(
        f"| {group} | {', '.join(f'`{name}`' for name in names if name[0] != '_')} |\n"
        for group, names in rows.items()
    )


def files():
    """The text that each file should have, by its path."""
    package = ROOT / "python" / "stridewise"
    stubs = {package / folder / "_borrowed_names.pyi": stub_of(m) for m, folder in STUBS.items()}
    return stubs | {PAGE: TABLE.sub(lambda _: table(), PAGE.read_text())}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
