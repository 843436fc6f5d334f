"""The methods of an array that are functions of the same name, with the array first."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import stridewise as sw

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _LateMethod:
    """Turns into the function on first use: its module needs `ndarray`, and so loads later."""

    def __init__(self, find: Callable[[], Callable[..., Any]]) -> None:
        self._find = find

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        function = self._find()
        setattr(self._owner, self._name, function)
        return function.__get__(instance, owner)


def _method(find: Callable[[], _Function]) -> _Function:
    return cast(_Function, _LateMethod(find))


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
