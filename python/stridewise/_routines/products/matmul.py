"""The products that broadcast over stacks: NumPy's generalized ufuncs."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asarray, deliver
from ..._core.dtypes import result_type
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import certainly
from ..._core.typing import ArrayLike, DTypeLike
from ..._core.ufuncs import conjugate
from ..manipulation.shapes import broadcast_to, moveaxis

__all__ = ["matmul", "matvec", "vecdot", "vecmat"]

_CoreAxes = Sequence[int | Sequence[int]]
_Out = ndarray | tuple[ndarray | None] | None


def conjugated(a: ndarray) -> ndarray:
    """Return the conjugate, without copying a real array or changing its dtype."""
    return conjugate(a) if a.dtype.kind == "c" else a


def _split_axes(name: str, axes: _CoreAxes, ranks: tuple[int, int, int]) -> list[tuple[int, ...]]:
    """Return the core axes of both operands and of the result."""
    if not isinstance(axes, list):
        raise TypeError(f"axes should be a list, not {type(axes).__name__}")
    entries = [tuple(entry) if isinstance(entry, Sequence) else (entry,) for entry in axes]
    if len(entries) == 2 and (ranks[2] == 0 or name == "vecdot"):
        entries.append((-1,) * ranks[2])  # An axis that `keepdims` leaves goes last.
    if tuple(map(len, entries)) != ranks:
        error = _engine.AxisError if len(entries) == len(ranks) else ValueError
        raise error(f"{name} needs entries of lengths {ranks} in axes, but got {axes}")
    return entries


def _run(
    name: str,
    product: Callable[[ndarray, ndarray], ndarray],
    operands: tuple[ndarray, ndarray],
    ranks: tuple[int, int, int],
    out: _Out,
    *,
    axes: _CoreAxes | None = None,
    casting: str = "same_kind",
    order: str = "K",
    dtype: DTypeLike | None = None,
    subok: bool = True,
) -> ndarray:
    """Apply the keywords around `product`; `ranks` counts the core axes of operands and result."""
    a, b = operands
    if a.ndim < ranks[0] or b.ndim < ranks[1]:
        raise ValueError(
            f"{name} needs at least {ranks[0]} and {ranks[1]} dimensions, "
            f"but got shapes {a.shape} and {b.shape}"
        )
    if dtype is not None or casting != "same_kind":
        common = result_type(a, b) if dtype is None else dtype
        a, b = (x.astype(common, casting=casting, copy=False) for x in (a, b))
    if axes is None:
        result, core = product(a, b), tuple(range(-ranks[2], 0))
    else:
        first, second, core = _split_axes(name, axes, ranks)
        a = moveaxis(a, first, tuple(range(-ranks[0], 0)))
        b = moveaxis(b, second, tuple(range(-ranks[1], 0)))
        result = moveaxis(product(a, b), tuple(range(-ranks[2], 0)), core)
    if isinstance(out, tuple):
        (out,) = out
    if out is None:
        if result.ndim == 0:
            return result[()]
        return result if order == "K" else asarray(result, order=order)
    # As in any ufunc, the stack may be broadcast to fill `out`; the core may not.
    shape = getattr(out, "shape", ())
    if len(shape) >= result.ndim and not any(
        certainly(shape[axis] != result.shape[axis]) for axis in core
    ):
        result = broadcast_to(result, shape)
    return deliver(result, out, casting)


@with_shortcut
def matmul(x1: ArrayLike, x2: ArrayLike, /, out: _Out = None, **options: Any) -> ndarray:
    """Multiply the matrices in the last two axes, as `x1 @ x2` does; the other axes broadcast.

    A vector counts as a row on the left, and as a column on the right. The keywords are `axes`,
    `casting`, `order`, `dtype` and `subok`; the result is always a plain `ndarray`.

    >>> sw.matmul([[1, 2], [3, 4]], [1, 10]).tolist()
    [21, 43]
    """
    a, b = asarray(x1), asarray(x2)
    if out is None and not options:
        result = _engine.linalg.matmul(a, b)
        return result if result.ndim else result[()]
    left, right = (2 if x.ndim > 1 else 1 for x in (a, b))
    return _run(
        "matmul", _engine.linalg.matmul, (a, b), (left, right, left + right - 2), out, **options
    )


def matvec(x1: ArrayLike, x2: ArrayLike, /, out: _Out = None, **options: Any) -> ndarray:
    """Multiply a stack of matrices by a stack of vectors.

    >>> sw.matvec([[1, 2], [3, 4]], [[1, 0], [0, 1]]).tolist()
    [[1, 3], [2, 4]]
    """

    def product(a: ndarray, b: ndarray) -> ndarray:
        return _engine.linalg.matmul(a, b[..., None])[..., 0]

    return _run("matvec", product, (asarray(x1), asarray(x2)), (2, 1, 1), out, **options)


def vecmat(x1: ArrayLike, x2: ArrayLike, /, out: _Out = None, **options: Any) -> ndarray:
    """Multiply the conjugates of a stack of vectors by a stack of matrices.

    >>> sw.vecmat([1, 10], [[1, 2], [3, 4]]).tolist()
    [31, 42]
    """

    def product(a: ndarray, b: ndarray) -> ndarray:
        return _engine.linalg.matmul(conjugated(a)[..., None, :], b)[..., 0, :]

    return _run("vecmat", product, (asarray(x1), asarray(x2)), (1, 2, 1), out, **options)


@with_shortcut
def vecdot(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: _Out = None,
    *,
    axis: int | None = None,
    keepdims: bool = False,
    **options: Any,
) -> ndarray:
    """Return the dot products along `axis`, by default the last, with `x1` conjugated.

    >>> sw.vecdot([[1, 2], [3, 4]], [1, 10]).tolist()
    [21, 43]
    """

    def product(a: ndarray, b: ndarray) -> ndarray:
        dots = _engine.linalg.matmul(conjugated(a)[..., None, :], b[..., None])
        return dots[..., 0] if keepdims else dots[..., 0, 0]

    a, b = asarray(x1), asarray(x2)
    if out is None and axis is None and not options and a.ndim > 1 and b.ndim > 0:
        return product(a, b)
    if axis is not None:
        if options.get("axes") is not None:
            raise TypeError("cannot specify both 'axis' and 'axes'")
        options["axes"] = [operator.index(axis)] * (3 if keepdims else 2)
    ranks = (1, 1, int(keepdims))
    return _run("vecdot", product, (a, b), ranks, out, **options)
