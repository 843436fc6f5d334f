"""How variables vary together."""

from ..._core.array import ndarray
from ..._core.conversion import asarray
from ..._core.creation import zeros
from ..._core.dtypes import result_type
from ..._core.symbolic import Symbolic, certainly, holds_anywhere, is_same_shape, shapes_differ
from ..._core.typing import ArrayLike, DTypeLike
from ..._core.ufuncs import sqrt
from ..._core.warnings import warn
from ..lengths import larger
from ..manipulation.joining import concatenate
from ..products.matmul import conjugated, matmul

__all__ = ["corrcoef", "cov"]


def _as_rows(name: str, data: ndarray, rowvar: bool) -> ndarray:
    """Return a matrix with a row for each variable."""
    if data.ndim > 2:
        raise ValueError(f"{name} has more than 2 dimensions: its shape is {data.shape}")
    if data.ndim < 2:
        return data.reshape(1, -1)
    return data if rowvar else data.T


def _as_weights(name: str, given: ArrayLike, count: int) -> ndarray:
    weights = asarray(given, dtype="float64")
    if name == "fweights" and holds_anywhere(weights != weights.round()):
        raise TypeError("fweights must be integer")
    if shapes_differ(weights.shape, (count,)):
        raise RuntimeError(f"{name} must have shape ({count},), but has shape {weights.shape}")
    if holds_anywhere(weights < 0):
        raise ValueError(f"{name} cannot be negative")
    return weights


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """Return the covariance matrix of the variables in the rows of `m` and `y`.

    With `rowvar=False` they are in the columns. The divisor is the number of observations less
    `ddof`, which is 1 unless `bias` is set. `fweights` repeats observations, and `aweights` gives
    their relative importance.

    >>> sw.cov([[0, 1, 2], [4, 2, 0]]).tolist()
    [[1.0, -2.0], [-2.0, 4.0]]
    """
    if ddof is None:
        ddof = 0 if bias else 1
    elif ddof != int(ddof):
        raise ValueError(f"ddof must be integer, not {ddof}")
    ddof = int(ddof)
    parts = [_as_rows("m", asarray(m), rowvar)]
    if y is not None:
        extra = asarray(y)
        # NumPy reads a single row as one variable, whatever `rowvar` says.
        parts.append(_as_rows("y", extra, rowvar or is_same_shape(extra.shape[:1], (1,))))
    if certainly(parts[0].shape[0] == 0):
        return zeros((0, 0))
    dtype = result_type(*parts, "float64") if dtype is None else dtype
    data = (parts[0] if y is None else concatenate(parts)).astype(dtype, copy=False)

    count = data.shape[1]
    weights = None if fweights is None else _as_weights("fweights", fweights, count)
    importance = None if aweights is None else _as_weights("aweights", aweights, count)
    if importance is not None:
        weights = importance if weights is None else weights * importance
    freedom: float | ndarray
    if weights is None:
        weighted = centered = data - data.mean(1, keepdims=True)
        freedom = count - ddof
    else:
        total = weights.sum()
        if certainly(total == 0):
            raise ZeroDivisionError("Weights sum to zero, can't be normalized")
        centered = (data - matmul(data, weights)[:, None] / total).astype(dtype, copy=False)
        lost = ddof if importance is None else ddof * (weights * importance).sum() / total
        weighted, freedom = centered * weights, total - lost
    if isinstance(freedom, Symbolic):
        freedom = larger(freedom, 0)
    elif freedom <= 0:
        warn("Degrees of freedom <= 0 for slice")
        freedom = 0
    sums = matmul(centered, conjugated(weighted).T)
    covariance = sums / freedom
    return covariance.squeeze() if certainly(covariance.shape[0] == 1) else covariance


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> ndarray:
    """Return the matrix of Pearson's correlation coefficients. The arguments are those of `cov`.

    >>> sw.corrcoef([0, 1, 2], [4, 2, 0]).tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    covariance = cov(x, y, rowvar, dtype=dtype)
    if covariance.ndim == 0:
        return covariance / covariance
    deviation: ndarray = sqrt(covariance.diagonal().real)
    result = covariance / deviation[:, None] / deviation
    # Rounding can carry a coefficient just past 1.
    if result.dtype.kind == "c":
        return result.real.clip(-1, 1) + 1j * result.imag.clip(-1, 1)
    return result.clip(-1, 1)
