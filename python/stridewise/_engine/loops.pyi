import numpy as np

from stridewise._core.array import ndarray

# Runs the loop with this number of a ufunc whose signature is `(n),()->(m)`, along the last axes of
# arrays of either library. `factor` has the bytes of the second operand. False, with nothing done,
# unless the engine can take the arrays as they are.
def map_lines(ufunc: np.ufunc, number: int, a: object, factor: bytes, out: object, /) -> bool: ...

# The results of a LAPACK ufunc for one small, finite matrix of floats. A length that the matrix
# does not give is its smaller side. None for any other array, and if LAPACK fails.
def decompose(ufunc: np.ufunc, a: ndarray, /) -> tuple[ndarray, ...] | None: ...
