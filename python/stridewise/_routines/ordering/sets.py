"""Distinct elements, and arrays as sets. Results are always sorted."""

from typing import NamedTuple

from ... import _engine
from ..._core.array import OneOrMore, ndarray
from ..._core.conversion import asarray
from ..._core.creation import full_like, ones
from ..._core.dtypes import promote_types
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import Symbolic, certainly
from ..._core.typing import ArrayLike
from ..manipulation.joining import concatenate
from .searching import searchsorted
from .sorting import argsort, sort

__all__ = [
    "intersect1d",
    "isin",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]

#: Up to this many, a vectorized pass for each member beats a binary search for each element.
_MAX_COMPARED_MEMBERS = 8


class UniqueAllResult(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    values: ndarray
    inverse_indices: ndarray


@with_shortcut
def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> OneOrMore:
    """Return the distinct elements in order, or the distinct slices along `axis`.

    On request they are followed by where each first occurs, by the indices that rebuild `ar` from
    them, and by how often each occurs. `equal_nan` makes all NaN elements one.

    >>> sw.unique([3, 1, 3, 2], return_counts=True)
    (array([1, 2, 3]), array([1, 1, 2]))
    >>> sw.unique([[1, 0], [0, 5], [1, 0]], axis=0)
    array([[0, 5],
           [1, 0]])
    """
    results = _engine.routines.unique(
        asarray(ar), axis, return_index, return_inverse, return_counts, equal_nan
    )
    return results[0] if len(results) == 1 else results


def unique_all(x: ArrayLike) -> UniqueAllResult:
    """Return the distinct elements with their first indices, inverse indices and counts.

    >>> sw.unique_all([5, 3, 5]).indices
    array([1, 0])
    """
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: ArrayLike) -> UniqueCountsResult:
    """Return the distinct elements and how often each occurs.

    >>> sw.unique_counts([5, 3, 5])
    UniqueCountsResult(values=array([3, 5]), counts=array([1, 2]))
    """
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike) -> UniqueInverseResult:
    """Return the distinct elements and the indices that rebuild `x` from them.

    >>> sw.unique_inverse([5, 3, 5]).inverse_indices
    array([1, 0, 1])
    """
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: ArrayLike) -> ndarray:
    """Return the distinct elements. Each NaN is distinct.

    >>> sw.unique_values([5, 3, 5])
    array([3, 5])
    """
    values: ndarray = unique(x, equal_nan=False)
    return values


def _as_set(values: ArrayLike, assume_unique: bool = False) -> ndarray:
    return asarray(values).reshape(-1) if assume_unique else asarray(unique(values))


def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> ndarray:
    """Tell for each element whether it is among `test_elements`.

    >>> sw.isin([1, 2, 3], [3, 1])
    array([ True, False,  True])
    """
    element, members = asarray(element), asarray(test_elements).reshape(-1)
    are_integers = element.dtype.kind in "biu" and members.dtype.kind in "biu"
    if kind not in (None, "sort", "table"):
        raise ValueError(f"kind must be None, 'sort' or 'table', not {kind!r}")
    if kind == "table" and not are_integers:
        raise ValueError(f"kind 'table' needs integers, not {element.dtype} and {members.dtype}")
    if are_integers and promote_types(element.dtype, members.dtype).kind == "f":
        # Searching in float64 would confuse large neighbours.
        narrowed = members.astype(element.dtype)
        members = narrowed[narrowed == members]
    if certainly(members.size == 0):
        return full_like(element, bool(invert), bool, "C")
    if not isinstance(members.size, Symbolic) and members.size <= _MAX_COMPARED_MEMBERS:
        is_found = asarray(element == members[0], order="C")
        for member in members[1:]:
            is_found |= element == member
        return asarray(~is_found) if invert else is_found
    members = sort(members)
    if isinstance(members.size, Symbolic):  # There may be none to compare with.
        is_found = searchsorted(members, element) < searchsorted(members, element, "right")
        return asarray((is_found & (element == element)) != bool(invert))
    nearest = members[searchsorted(members[:-1], element)]
    return asarray(nearest != element if invert else nearest == element)


def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> OneOrMore:
    """Return the values that are in both arrays, and on request where they first occur in each.

    >>> sw.intersect1d([1, 3, 4, 3], [3, 1, 2])
    array([1, 3])
    """
    if not return_indices:
        both = sort(concatenate([_as_set(ar1, assume_unique), _as_set(ar2, assume_unique)]))
        return both[:-1][both[1:] == both[:-1]]
    (first, first_indices), (second, second_indices) = unique(ar1, True), unique(ar2, True)
    joined = concatenate([first, second])
    order = argsort(joined)
    both = joined[order]
    pairs = (both[1:] == both[:-1]).nonzero()[0]
    indices = concatenate([first_indices, second_indices])
    return both[pairs], indices[order[pairs]], indices[order[pairs + 1]]


def union1d(ar1: ArrayLike, ar2: ArrayLike) -> ndarray:
    """Return the values that are in either array.

    >>> sw.union1d([3, 1], [2, 3])
    array([1, 2, 3])
    """
    return _as_set(concatenate([ar1, ar2], axis=None))


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """Return the values of `ar1` that are not in `ar2`. `assume_unique` keeps their order.

    >>> sw.setdiff1d([3, 1, 2, 3], [2])
    array([1, 3])
    """
    values = _as_set(ar1, assume_unique)
    return values[isin(values, ar2, invert=True)]


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """Return the values that are in exactly one of the arrays.

    >>> sw.setxor1d([1, 2, 3], [2, 5])
    array([1, 3, 5])
    """
    both = sort(concatenate([_as_set(ar1, assume_unique), _as_set(ar2, assume_unique)]))
    bounds = concatenate([_engine.routines.run_starts(both, False), ones(1, bool)])
    return both[bounds[:-1] & bounds[1:]]
