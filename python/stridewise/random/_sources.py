"""Where a generator's numbers come from: the engine's streams, or a generator of NumPy's."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

from .. import _engine
from .._core.scalars import uint64
from .._interop import numpy_streams
from ._seeding import next_stream

_Method = TypeVar("_Method", bound=Callable[..., Any])


class Source:
    """The base of both kinds of generator. Exactly one of `_streams` and `_numpys` is None."""

    #: Whether a plain seed gives NumPy's numbers.
    _prefers_numpy: ClassVar[bool] = False
    _is_legacy: ClassVar[bool] = False

    _streams: Any
    _numpys: Any = None

    def _adopt_if_numpys(self, seed: Any) -> bool:
        """Takes a generator of NumPy's, if the seed or the setting asks for its numbers."""
        if not (Source._prefers_numpy or numpy_streams.is_numpys_source(seed)):
            return False
        maker = "RandomState" if self._is_legacy else "default_rng"
        self._adopt(numpy_streams.make_source(maker, seed))
        return True

    def _adopt(self, numpys: Any) -> None:
        self._numpys, self._streams = numpys, None

    def _next_stream(self) -> tuple[int, int]:
        if self._numpys is None:
            return next_stream(self._streams)
        return divmod(int.from_bytes(self._numpys.bytes(16), "little"), 2**64)

    def _draw_in_numpy(self, name: str, arguments: Any, options: Any) -> Any:
        source = self._numpys
        if source is None:
            words = _engine.random.integers(self._next_stream(), (4,), 0, 2**64 - 1, uint64)
            source = numpy_streams.started_at(words.tolist(), self._is_legacy)
        return numpy_streams.draw(source, name, arguments, options)


def on_own_streams(method: _Method) -> _Method:
    """Marks a draw by the engine. A generator with NumPy's numbers calls NumPy's in its place."""
    name = method.__name__

    @functools.wraps(method)
    def draw(self: Source, /, *arguments: Any, **options: Any) -> Any:
        if self._numpys is None:
            return method(self, *arguments, **options)
        return self._draw_in_numpy(name, arguments, options)

    return cast("_Method", draw)
