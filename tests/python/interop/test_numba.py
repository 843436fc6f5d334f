"""Numba's functions take our arrays and scalars, through the entry point of pyproject.toml."""

import re

import pytest
from child import printed_by
from cpp_projects import CHECKOUT

PROGRAM = """
import sys
sys.path.append({folder!r})
import numba, numpy as np, stridewise as sw

@numba.njit
def scale(a, factor, row):
    a[row] *= factor
    chosen = a if row else np.zeros((1, 1))
    return chosen.sum() / a.shape[0], a

a = sw.arange(6.0).reshape(2, 3)
mean, same = scale(a, a[0, 2], sw.int32(1))
print(mean, a[1], np.shares_memory(same, a), end=" ")
references = sys.getrefcount(a)
scale(a, a[0, 2], sw.int32(1))
print(sys.getrefcount(a) - references)
try:
    numba.njit("f8(f8[::1])")(lambda v: v[0])(a[0])
except TypeError:
    pass  # The error that docs/interop.md promises for an explicit signature.
"""


def test_a_compiled_function_reads_and_writes_our_array(tmp_path):
    pytest.importorskip("numba")
    declared = re.search(
        r'entry-points.numba_extensions]\ninit = "(.*)"', (CHECKOUT / "pyproject.toml").read_text()
    )
    # A checkout that is not installed has no entry points.
    info = tmp_path / "stridewise-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: stridewise\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[numba_extensions]\ninit = {declared[1]}\n")
    assert printed_by(PROGRAM.format(folder=str(tmp_path))) == "13.5 [ 6.  8. 10.] True 0"
