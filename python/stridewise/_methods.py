"""The methods of an array that stand for the function of the same name."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import stridewise as sw

from ._shortcut import unwrapped, with_shortcut
from ._typing import ArrayLike

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _LateMethod:
    """Turns into the function on first use: its module needs `ndarray`, and so loads later."""

    def __init__(self, find: Callable[[], Callable[..., Any]]) -> None:
        self._find = find

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        # The public function would hand the call to a subclass's method, which may be the caller.
        function = unwrapped(self._find())
        setattr(self._owner, self._name, function)
        return function.__get__(instance, owner)


def _method(find: Callable[[], _Function]) -> _Function:
    return cast(_Function, _LateMethod(find))


def _unpacked(numbers: tuple[Any, ...]) -> Any:
    """`f(2, 3)` and `f((2, 3))` mean the same."""
    return numbers[0] if len(numbers) == 1 else numbers


class FunctionMethods:
    """A base of `ndarray`."""

    __slots__ = ()

    all = _method(lambda: sw.all)
    any = _method(lambda: sw.any)
    argmax = _method(lambda: sw.argmax)
    argmin = _method(lambda: sw.argmin)
    argpartition = _method(lambda: sw.argpartition)
    argsort = _method(lambda: sw.argsort)
    clip = _method(lambda: sw.clip)
    cumprod = _method(lambda: sw.cumprod)
    cumsum = _method(lambda: sw.cumsum)
    diagonal = _method(lambda: sw.diagonal)
    dot = _method(lambda: sw.dot)
    max = _method(lambda: sw.max)
    mean = _method(lambda: sw.mean)
    min = _method(lambda: sw.min)
    nonzero = _method(lambda: sw.nonzero)
    prod = _method(lambda: sw.prod)
    ptp = _method(lambda: sw.ptp)
    put = _method(lambda: sw.put)
    ravel = _method(lambda: sw.ravel)
    repeat = _method(lambda: sw.repeat)
    round = _method(lambda: sw.round)
    searchsorted = _method(lambda: sw.searchsorted)
    squeeze = _method(lambda: sw.squeeze)
    std = _method(lambda: sw.std)
    sum = _method(lambda: sw.sum)
    swapaxes = _method(lambda: sw.swapaxes)
    take = _method(lambda: sw.take)
    trace = _method(lambda: sw.trace)
    var = _method(lambda: sw.var)

    # These take other arguments than their functions, or work in place.

    @with_shortcut
    def reshape(self: Any, *shape: Any, order: str = "C", copy: bool | None = None) -> sw.ndarray:
        """The elements in another shape; see `reshape`.

        >>> sw.arange(6).reshape(2, -1).shape
        (2, 3)
        """
        if not shape:
            raise TypeError("reshape() needs a shape")
        return sw._shapes.reshape(self, _unpacked(shape), order, copy=copy)

    @with_shortcut
    def transpose(self: Any, *axes: Any) -> sw.ndarray:
        """A view with the axes permuted; see `transpose`.

        >>> sw.zeros((2, 3, 4)).transpose(1, 2, 0).shape
        (3, 4, 2)
        """
        return sw._shapes.transpose(self, _unpacked(axes) if axes else None)

    def resize(self: Any, *new_shape: Any, refcheck: bool = True) -> None:
        """Change shape and size in place; new elements are zero.

        With `refcheck=False` it allows views, which then keep the old elements.

        >>> a = sw.array([1, 2, 3])
        >>> a.resize(2, 2)
        >>> a.tolist()
        [[1, 2], [3, 0]]
        """
        if new_shape and new_shape[0] is not None:
            sw._shapes.resize_in_place(self, _unpacked(new_shape), refcheck)

    @with_shortcut
    def sort(
        self: Any, axis: int = -1, kind: Any = None, order: None = None, **options: Any
    ) -> None:
        """Sort in place; see `sort`.

        >>> a = sw.array([3, 1, 2])
        >>> a.sort()
        >>> a
        array([1, 2, 3])
        """
        self[...] = unwrapped(sw.sort)(
            self, axis=operator.index(axis), kind=kind, order=order, **options
        )

    def partition(
        self: Any, kth: ArrayLike, axis: int = -1, kind: Any = "introselect", order: None = None
    ) -> None:
        """Partition in place; see `partition`.

        >>> a = sw.array([3, 1, 2])
        >>> a.partition(1)
        >>> a
        array([1, 2, 3])
        """
        self[...] = unwrapped(sw.partition)(self, kth, operator.index(axis), kind, order)

    def choose(self: Any, *choices: Any, out: Any = None, mode: str = "raise") -> sw.ndarray:
        """Each element from the choice that this array names there; see `choose`.

        >>> sw.array([1, 0]).choose(5, 6)
        array([6, 5])
        """
        return unwrapped(sw.choose)(self, _unpacked(choices), out, mode)

    def compress(
        self: Any, condition: ArrayLike, axis: int | None = None, out: Any = None
    ) -> sw.ndarray:
        """The slices along `axis` where `condition` is true; see `compress`.

        >>> sw.arange(3).compress([True, False, True])
        array([0, 2])
        """
        return unwrapped(sw.compress)(condition, self, axis, out)

    def conjugate(self: Any, out: Any = None, /) -> sw.ndarray:
        """The complex conjugate; a real array is its own.

        >>> sw.array([1 + 2j]).conj()
        array([1.-2.j])
        """
        if self.dtype.kind != "c" and out is None:
            return cast("sw.ndarray", self)
        return sw.conjugate(self, out=out)

    conj = conjugate
