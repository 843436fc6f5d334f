"""The class of elementwise functions."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar

from .. import _engine
from . import ufunc_reductions
from .conversion import as_target, asarray
from .resizable_out import fit_output
from .typing import ArrayLike

__all__ = ["ufunc"]

_KEYWORDS = {"where": True, "dtype": None, "casting": "same_kind", "order": "K", "subok": True}


def _input_names(count: int) -> list[str]:
    return ["x"] if count == 1 else [f"x{i + 1}" for i in range(count)]


class _Signature:
    """What `inspect.signature` and editors read. It is made on demand, to keep the import short."""

    def __get__(self, function: "ufunc | None", owner: type) -> inspect.Signature | None:
        if function is None:
            return None
        make = inspect.Parameter
        return inspect.Signature(
            [make(name, make.POSITIONAL_ONLY) for name in _input_names(function.nin)]
            + [make("out", make.POSITIONAL_OR_KEYWORD, default=None)]
            + [make(name, make.KEYWORD_ONLY, default=value) for name, value in _KEYWORDS.items()]
        )


class ufunc(_engine.Ufunc):
    """An elementwise function that broadcasts and promotes its inputs.

    Each takes `out=`, `where=`, `dtype=`, `casting=` and `order=`.

    >>> sw.add([1, 2], 10, out=sw.zeros(2), where=[True, False])
    array([11.,  0.])
    """

    __module__ = "stridewise"
    __signature__ = _Signature()
    #: Offers a call of a method to other libraries' operands: see `_interop/ufunc_handover.py`.
    _offer: ClassVar[Callable[..., tuple[Any] | None]]
    #: Has NumPy make a call with a dtype or a keyword that the engine lacks.
    _retry: ClassVar[Callable[..., tuple[Any] | None]]

    reduce = ufunc_reductions.reduce
    accumulate = ufunc_reductions.accumulate
    reduceat = ufunc_reductions.reduceat
    outer = ufunc_reductions.outer

    def _describe(self, row: tuple[str, int, int, Any, str, str, str]) -> None:
        """Take name and documentation from a row of the engine's table."""
        name, self.nin, self.nout, self.identity, summary, example, result = row
        self.__name__ = self.__qualname__ = name
        self.nargs = self.nin + self.nout
        self.signature = None
        inputs = ", ".join(_input_names(self.nin))
        keywords = ", ".join(f"{keyword}={value!r}" for keyword, value in _KEYWORDS.items())
        self.__doc__ = (
            f"{name}({inputs}, /, out=None, *, {keywords})\n\n{summary}\n\n"
            f">>> print(sw.{name}({example}))\n{result}\n"
        )

    def _fit_output(self, out: Any, x: ArrayLike, where: ArrayLike) -> None:
        """The engine calls this for `absolute`, unless `out` plainly has the result's shape."""
        shapes = (() if isinstance(each, int) else asarray(each).shape for each in (x, where))
        fit_output(out, _engine.broadcast_shapes(*shapes))

    def __repr__(self) -> str:
        return f"<ufunc '{self.__name__}'>"

    def __reduce__(self) -> str:
        return self.__name__

    def at(self, a: Any, indices: Any, b: ArrayLike = None, /) -> None:
        """Update `a[indices]` in place, once for each time that an index occurs.

        >>> counts = sw.zeros(3, int)
        >>> sw.add.at(counts, [0, 2, 2], 1)
        >>> counts
        array([1, 0, 2])
        """
        inputs = (a, indices) if b is None else (a, indices, b)
        if not _engine.are_plain(inputs) and self._offer("at", inputs):
            return
        _engine.apply_at(self, as_target(a, f"{self.__name__}.at"), indices, b)
