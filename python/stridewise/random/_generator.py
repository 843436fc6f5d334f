"""The generator and its distributions."""

import math
from collections.abc import Callable
from typing import Any

import stridewise as sw

from .. import _engine
from .._arguments import as_tuple, check_cast
from .._axes import normalize_axis
from .._conversion import asarray, deliver
from .._creation import empty
from .._dtypes import finfo, isdtype, result_type
from .._float_errors import errstate
from .._indexing import _writable, take
from .._ndarray import ndarray
from .._positions import flatnonzero
from .._scalars import float64, int64, uint64
from .._shapes import broadcast_shapes, broadcast_to
from .._shortcut import with_shortcut
from .._symbolic import Symbolic, certainly, holds_anywhere, larger, shapes_differ
from .._typing import ArrayLike, DTypeLike, ShapeLike
from ._seeding import Seed, first_stream, next_stream, streams_at

_Size = ShapeLike | None


def _shape_for(size: _Size, *parameters: ndarray) -> tuple[int, ...]:
    """Return the shape of a draw: `size`, to which the parameters must broadcast, or theirs."""
    if size is None:
        return broadcast_shapes(*(p.shape for p in parameters)) if parameters else ()
    shape = as_tuple(size)
    for parameter in parameters:
        broadcast_to(parameter, shape)
    return shape


def _finish(samples: ndarray, size: _Size) -> Any:
    """A single number is a Python number, or with `size=()` a 0-d array, as in NumPy."""
    if samples.ndim:
        return samples
    if size is not None:
        return asarray(samples)
    return samples[()] if isinstance(samples, Symbolic) else samples.item()


def _as_scale(scale: ArrayLike) -> ndarray:
    a = asarray(scale, float64)
    if holds_anywhere(a < 0):
        raise ValueError(f"a scale must not be negative, but got {a.min()}")
    return a


def _as_weights(p: ArrayLike, length: int) -> ndarray:
    given = asarray(p)
    weights = given.astype(float64, copy=False)
    if shapes_differ(weights.shape, (length,)):
        raise ValueError(f"probabilities of shape {weights.shape} do not fit {length} items")
    if isinstance(weights, Symbolic):
        return weights
    if not (weights >= 0).all():
        raise ValueError(f"probabilities must not be negative or NaN, but got {weights.min()}")
    total = float(weights.sum())
    if abs(total - 1) > math.sqrt(finfo(result_type(given, 1.0)).eps):
        raise ValueError(f"probabilities must sum to 1, not to {total}")
    return weights


class Generator:
    """A source of random arrays, on the counter-based generator Philox.

    A seed and a sequence of calls give the same numbers at any thread count and on any instruction
    set, though not NumPy's numbers. Each call takes a stream of its own, so two draws of 5 differ
    from one of 10. Threads may share a generator, and a pickled one goes on where it stood.

    >>> sw.random.Generator(1).random() == sw.random.Generator(1).random()
    True
    """

    __module__ = "stridewise.random"  # Pickles name the public module.

    def __init__(self, seed: Seed = None) -> None:
        self._streams = streams_at(*first_stream(seed))

    def __getstate__(self) -> tuple[int, int]:
        key, number = self._streams.tolist()
        return key, number

    def __setstate__(self, state: tuple[int, int]) -> None:
        self._streams = streams_at(*state)

    def __repr__(self) -> str:
        return f"Generator(Philox) at {id(self):#x}"

    def spawn(self, n_children: int) -> list["Generator"]:
        """Make generators that are independent of this one and of each other.

        >>> first, second = sw.random.default_rng(0).spawn(2)
        >>> first.random() == second.random()
        False
        """
        return [
            Generator(seed) for seed in self.integers(2**64, size=(n_children, 2), dtype=uint64)
        ]

    def _standard(
        self,
        primitive: Callable[..., ndarray],
        size: _Size,
        dtype: DTypeLike,
        out: ndarray | None,
        *parameters: float,
    ) -> Any:
        if out is None:
            samples = primitive(
                next_stream(self._streams), () if size is None else size, dtype, *parameters
            )
            return samples.item() if size is None else samples
        _writable(out, primitive.__name__)
        check_cast(dtype, out.dtype, "no")
        shape = out.shape if size is None else size
        return deliver(primitive(next_stream(self._streams), shape, dtype, *parameters), out)

    @with_shortcut
    def random(
        self, size: _Size = None, dtype: DTypeLike = float64, out: ndarray | None = None
    ) -> Any:
        """Draw float64 or float32 numbers uniformly from [0, 1).

        >>> sw.random.default_rng(0).random((2, 3)).shape
        (2, 3)
        """
        return self._standard(_engine.random.uniform, size, dtype, out, 0.0, 1.0)

    @with_shortcut
    def standard_normal(
        self, size: _Size = None, dtype: DTypeLike = float64, out: ndarray | None = None
    ) -> Any:
        """Draw float64 or float32 normal numbers of mean 0 and standard deviation 1.

        >>> sw.random.default_rng(0).standard_normal(3, sw.float32).dtype
        dtype('float32')
        """
        return self._standard(_engine.random.normal, size, dtype, out, 0.0, 1.0)

    def standard_exponential(
        self,
        size: _Size = None,
        dtype: DTypeLike = float64,
        method: str = "zig",
        out: ndarray | None = None,
    ) -> Any:
        """Draw float64 or float32 exponential numbers of mean 1. `method` has no effect.

        >>> sw.random.default_rng(0).standard_exponential() >= 0
        True
        """
        return self._standard(_engine.random.exponential, size, dtype, out, 1.0)

    @with_shortcut
    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: _Size = None) -> Any:
        """Draw numbers uniformly from `low` to `high`.

        >>> 2 <= sw.random.default_rng(0).uniform(2, 3) < 3
        True
        """
        if isinstance(low, int | float) and isinstance(high, int | float) and low <= high:
            return self._standard(_engine.random.uniform, size, float64, None, low, high)
        start = asarray(low, float64)
        span = asarray(high, float64) - start
        if holds_anywhere(~sw.isfinite(span)):
            raise OverflowError(f"the range from {low} to {high} is not finite")
        if holds_anywhere(span < 0):
            raise ValueError(f"high must not be below low, but got {low} and {high}")
        return _finish(start + span * self.random(_shape_for(size, span)), size)

    @with_shortcut
    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: _Size = None) -> Any:
        """Draw normal numbers of mean `loc` and standard deviation `scale`.

        >>> sw.random.default_rng(0).normal([0, 100], 0.001).round().tolist()[1]
        100.0
        """
        if isinstance(loc, int | float) and isinstance(scale, int | float):
            return self._standard(_engine.random.normal, size, float64, None, loc, scale)
        mean, deviation = asarray(loc, float64), _as_scale(scale)
        return _finish(
            mean + deviation * self.standard_normal(_shape_for(size, mean, deviation)), size
        )

    def exponential(self, scale: ArrayLike = 1.0, size: _Size = None) -> Any:
        """Draw exponential numbers of mean `scale`.

        >>> sw.random.default_rng(0).exponential([1, 10]).shape
        (2,)
        """
        if isinstance(scale, int | float):
            return self._standard(_engine.random.exponential, size, float64, None, scale)
        mean = _as_scale(scale)
        return _finish(mean * self.standard_exponential(_shape_for(size, mean)), size)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike = None,
        size: _Size = None,
        dtype: DTypeLike = int64,
        endpoint: bool = False,
    ) -> Any:
        """Draw integers from `low` to below `high`, or from 0 to below `low`, without bias.

        >>> sw.random.default_rng(0).integers(7, 8, size=3)
        array([7, 7, 7])
        """
        if high is None:
            low, high = 0, low
        low, high = _as_bound(low), _as_bound(high)
        if isinstance(low, int) and isinstance(high, int):
            shape, highest = _shape_for(size), high if endpoint else high - 1
            if 0 in shape:
                low = highest = 0
            if highest < low:
                raise ValueError(f"there is no integer between low {low} and high {high}")
            result = _engine.random.integers(next_stream(self._streams), shape, low, highest, dtype)
        else:
            result = self._integers_between(asarray(low), asarray(high), size, dtype, endpoint)
        if size is None and result.ndim == 0:
            return result.item() if dtype is int or dtype is bool else result[()]
        return result

    def _integers_between(
        self, low: ndarray, high: ndarray, size: _Size, dtype: DTypeLike, endpoint: bool
    ) -> ndarray:
        shape = _shape_for(size, low, high)
        if 0 in shape:
            return empty(shape, dtype)
        if holds_anywhere(high < low if endpoint else high <= low):
            raise ValueError(f"there is no integer between low {low} and high {high}")
        excluded = 0 if endpoint else 1
        # An empty draw between the extremes applies the engine's rule for bounds and dtype.
        if not isinstance(low, Symbolic) and not isinstance(high, Symbolic):
            _engine.random.integers((0, 0), (0,), int(low.min()), int(high.max()) - excluded, dtype)
        start = low.astype(uint64)
        spans = broadcast_to(high.astype(uint64) - start - excluded, shape)
        return (start + _engine.random.integers_up_to(next_stream(self._streams), spans)).astype(
            dtype
        )

    def _positions(
        self, length: int, shape: tuple[int, ...], replace: bool, p: ArrayLike
    ) -> ndarray:
        count = math.prod(shape)
        if certainly(length <= 0) and count != 0:
            raise ValueError(f"cannot choose from {length} items")
        if p is None and replace:
            return asarray(self.integers(length, size=shape))
        if p is None:
            return _engine.random.permutation(next_stream(self._streams), length, count).reshape(
                shape
            )
        weights = _as_weights(p, length)
        if replace:
            edges = weights.cumsum()
            return asarray((edges / edges[-1]).searchsorted(self.random(shape), side="right"))
        # In a race of exponential clocks, items finish in the order of successive weighted draws.
        possible = flatnonzero(weights)
        if certainly(count > possible.size):
            raise ValueError(
                f"cannot draw {count} of {possible.size} possible items without replacement"
            )
        with errstate(over="ignore"):
            times = self.standard_exponential(possible.size) / weights[possible]
        return possible[times.argsort()[:count]].reshape(shape)

    def choice(
        self,
        a: ArrayLike,
        size: _Size = None,
        replace: bool = True,
        p: ArrayLike = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Draw slices of an array, or numbers below `a`, with equal probabilities or with `p`.

        The order is always random, whatever `shuffle` is. No array holds strings, but a single one
        can be drawn from a list.

        >>> sw.random.default_rng(0).choice([4, 5, 6], 3, replace=False).sum().item()
        15
        """
        if size is None and _is_list_of_strings(a):
            return a[self.choice(len(a), None, replace, p)]
        items = asarray(a)
        if items.ndim == 0:
            if not isdtype(items.dtype, "integral"):
                raise ValueError(f"choice takes an array or an integer, not {a!r}")
            return _finish(self._positions(_as_count(a), _shape_for(size), replace, p), size)
        axis = normalize_axis(axis, items.ndim)
        positions = self._positions(items.shape[axis], _shape_for(size), replace, p)
        chosen = take(items, positions, axis)
        return chosen if size is None else chosen[...]

    def permutation(self, x: ArrayLike, axis: int = 0) -> ndarray:
        """Return an array's slices, or the numbers below `x`, in random order.

        >>> sorted(sw.random.default_rng(0).permutation(4).tolist())
        [0, 1, 2, 3]
        """
        items = asarray(x)
        if items.ndim == 0 and isdtype(items.dtype, "integral"):
            return _engine.random.permutation(
                next_stream(self._streams), larger(_as_count(x), 0), None
            )
        axis = normalize_axis(axis, items.ndim)
        return take(items, self.permutation(items.shape[axis]), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Put an array's slices, or a list's items, in random order, in place.

        >>> cards = [1, 2, 3]
        >>> sw.random.default_rng(0).shuffle(cards)
        >>> sorted(cards)
        [1, 2, 3]
        """
        if getattr(x, "ndim", 0):
            target = asarray(x, copy=False)
            target[...] = self.permutation(target, axis)
            return
        if axis != 0:
            raise NotImplementedError(f"a {type(x).__name__} is shuffled along axis 0, not {axis}")
        for position, item in enumerate([x[i] for i in self.permutation(len(x)).tolist()]):
            x[position] = item


def _is_list_of_strings(a: ArrayLike) -> bool:
    return isinstance(a, list | tuple) and len(a) > 0 and isinstance(a[0], str)


def _as_count(given: ArrayLike) -> Any:
    return given if isinstance(given, Symbolic) else asarray(given).item()


def _as_bound(bound: ArrayLike) -> int | ndarray:
    if isinstance(bound, int):
        return bound
    a = asarray(bound)
    if a.ndim == 0 and not isinstance(a, Symbolic):
        return int(a)
    return a if isdtype(a.dtype, "integral") else a.astype(int64)


def default_rng(seed: Seed | Generator = None) -> Generator:
    """Make a generator from an integer, a sequence of them, or with None the system's entropy.

    >>> rng = sw.random.default_rng(42)
    >>> rng.integers(1, 7, size=5).shape
    (5,)
    """
    return seed if isinstance(seed, Generator) else Generator(seed)
