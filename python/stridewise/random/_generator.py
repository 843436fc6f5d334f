"""The generator and its distributions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _engine
from .._core.arguments import check_cast
from .._core.array import ndarray
from .._core.axes import normalize_axis
from .._core.conversion import as_target, asarray, deliver
from .._core.scalars import float64, int64, uint64
from .._core.shortcut import with_shortcut
from .._core.symbolic import holds_anywhere
from .._core.typing import ArrayLike, DTypeLike
from .._core.ufuncs import isfinite
from .._interop.numpy_dispatch import as_any_array, lent
from .._routines.indexing.taking import take
from .._routines.lengths import larger
from ._borrowed import GeneratorDistributions
from ._discrete import chosen_positions, integers_between, random_order
from ._parameters import Size, as_count, as_drawn, as_scale, is_list_of_strings, shape_for
from ._seeding import OwnBits, Seed, first_stream, next_stream, streams_at
from ._sources import on_own_streams


def _take(items: Any, positions: ndarray, axis: int) -> Any:
    if isinstance(items, ndarray):
        return take(items, positions, axis)
    return items.take(lent(positions), axis)


class Generator(GeneratorDistributions):
    """A source of random arrays, on the counter-based generator Philox.

    A seed and a sequence of calls give the same numbers at any thread count and on any instruction
    set, though not NumPy's numbers. Each call takes a stream of its own, so two draws of 5 differ
    from one of 10. Threads may share a generator, and a pickled one goes on where it stood.

    Given one of NumPy's bit generators or a `SeedSequence`, or after `use_numpy_streams()`, it
    gives exactly NumPy's numbers instead.

    >>> sw.random.Generator(1).random() == sw.random.Generator(1).random()
    True
    """

    __module__ = "stridewise.random"  # Pickles name the public module.

    def __init__(self, seed: Seed = None) -> None:
        if isinstance(seed, OwnBits):
            self._streams = seed.streams
        elif not self._adopt_if_numpys(seed):
            self._streams = streams_at(*first_stream(seed))

    def __getstate__(self) -> Any:
        return self._numpys or tuple(self._streams.tolist())

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, tuple):
            self._streams = streams_at(*state)
        else:
            self._adopt(state)

    def __repr__(self) -> str:
        return f"{self._numpys or 'Generator(Philox)'} at {id(self):#x}"

    @property
    def bit_generator(self) -> Any:
        """NumPy's bit generator, or for the engine's streams an object with their `state`."""
        return OwnBits(self._streams) if self._numpys is None else self._numpys.bit_generator

    def spawn(self, n_children: int) -> list["Generator"]:
        """Make generators that are independent of this one and of each other.

        >>> first, second = sw.random.default_rng(0).spawn(2)
        >>> first.random() == second.random()
        False
        """
        if self._numpys is not None:
            return [Generator(child) for child in self._numpys.spawn(n_children)]
        seeds = self.integers(2**64, size=(n_children, 2), dtype=uint64)
        return [Generator(OwnBits(streams_at(*first_stream(seed)))) for seed in seeds]

    def _standard(
        self,
        primitive: Callable[..., ndarray],
        size: Size,
        dtype: DTypeLike,
        out: ndarray | None,
        *parameters: float,
    ) -> Any:
        if out is None:
            samples = primitive(
                next_stream(self._streams), () if size is None else size, dtype, *parameters
            )
            return samples.item() if size is None else samples
        as_target(out, primitive.__name__)
        check_cast(dtype, out.dtype, "no")
        shape = out.shape if size is None else size
        return deliver(primitive(next_stream(self._streams), shape, dtype, *parameters), out)

    @with_shortcut
    @on_own_streams
    def random(
        self, size: Size = None, dtype: DTypeLike = float64, out: ndarray | None = None
    ) -> Any:
        """Draw float64 or float32 numbers uniformly from [0, 1).

        >>> sw.random.default_rng(0).random((2, 3)).shape
        (2, 3)
        """
        return self._standard(_engine.random.uniform, size, dtype, out, 0.0, 1.0)

    @with_shortcut
    @on_own_streams
    def standard_normal(
        self, size: Size = None, dtype: DTypeLike = float64, out: ndarray | None = None
    ) -> Any:
        """Draw float64 or float32 normal numbers of mean 0 and standard deviation 1.

        >>> sw.random.default_rng(0).standard_normal(3, sw.float32).dtype
        dtype('float32')
        """
        return self._standard(_engine.random.normal, size, dtype, out, 0.0, 1.0)

    @on_own_streams
    def standard_exponential(
        self,
        size: Size = None,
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
    @on_own_streams
    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Any:
        """Draw numbers uniformly from `low` to `high`.

        >>> 2 <= sw.random.default_rng(0).uniform(2, 3) < 3
        True
        """
        if isinstance(low, int | float) and isinstance(high, int | float) and low <= high:
            return self._standard(_engine.random.uniform, size, float64, None, low, high)
        start = asarray(low, float64)
        span = asarray(high, float64) - start
        if holds_anywhere(~isfinite(span)):
            raise OverflowError(f"the range from {low} to {high} is not finite")
        if holds_anywhere(span < 0):
            raise ValueError(f"high must not be below low, but got {low} and {high}")
        return as_drawn(start + span * self.random(shape_for(size, span)), size)

    @with_shortcut
    @on_own_streams
    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        """Draw normal numbers of mean `loc` and standard deviation `scale`.

        >>> sw.random.default_rng(0).normal([0, 100], 0.001).round().tolist()[1]
        100.0
        """
        if isinstance(loc, int | float) and isinstance(scale, int | float):
            return self._standard(_engine.random.normal, size, float64, None, loc, scale)
        mean, deviation = asarray(loc, float64), as_scale(scale)
        return as_drawn(
            mean + deviation * self.standard_normal(shape_for(size, mean, deviation)), size
        )

    @on_own_streams
    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        """Draw exponential numbers of mean `scale`.

        >>> sw.random.default_rng(0).exponential([1, 10]).shape
        (2,)
        """
        if isinstance(scale, int | float):
            return self._standard(_engine.random.exponential, size, float64, None, scale)
        mean = as_scale(scale)
        return as_drawn(mean * self.standard_exponential(shape_for(size, mean)), size)

    @with_shortcut
    @on_own_streams
    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike = None,
        size: Size = None,
        dtype: DTypeLike = int64,
        endpoint: bool = False,
    ) -> Any:
        """Draw integers from `low` to below `high`, or from 0 to below `low`, without bias.

        >>> sw.random.default_rng(0).integers(7, 8, size=3)
        array([7, 7, 7])
        """
        if high is None:
            low, high = 0, low
        result = integers_between(self._streams, low, high, size, dtype, endpoint)
        if size is None and result.ndim == 0:
            return result.item() if dtype is int or dtype is bool else result[()]
        return result

    @on_own_streams
    def choice(
        self,
        a: ArrayLike,
        size: Size = None,
        replace: bool = True,
        p: ArrayLike = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Draw slices of an array, or numbers below `a`, with equal probabilities or with `p`.

        The order is always random, whatever `shuffle` is.

        >>> sw.random.default_rng(0).choice([4, 5, 6], 3, replace=False).sum().item()
        15
        """
        if size is None and is_list_of_strings(a):
            return a[self.choice(len(a), None, replace, p)]
        items = as_any_array(a)
        if items.ndim == 0:
            if items.dtype.kind not in "iu":
                raise ValueError(f"choice takes an array or an integer, not {a!r}")
            return as_drawn(
                chosen_positions(self._streams, as_count(a), shape_for(size), replace, p), size
            )
        axis = normalize_axis(axis, items.ndim)
        positions = chosen_positions(self._streams, items.shape[axis], shape_for(size), replace, p)
        chosen = _take(items, positions, axis)
        if size is None or positions.ndim:
            return chosen
        return _take(items, positions[None], axis).squeeze(axis)

    @on_own_streams
    def permutation(self, x: ArrayLike, axis: int = 0) -> Any:
        """Return an array's slices, or the numbers below `x`, in random order.

        >>> sorted(sw.random.default_rng(0).permutation(4).tolist())
        [0, 1, 2, 3]
        """
        items = as_any_array(x)
        if items.ndim == 0 and items.dtype.kind in "iu":
            return random_order(self._streams, larger(as_count(x), 0))
        return self._permuted(items, axis)

    def _permuted(self, a: Any, axis: int) -> Any:
        return _take(a, random_order(self._streams, a.shape[normalize_axis(axis, a.ndim)]), axis)

    @with_shortcut
    @on_own_streams
    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Put an array's slices, or a list's items, in random order, in place.

        >>> cards = [1, 2, 3]
        >>> sw.random.default_rng(0).shuffle(cards)
        >>> sorted(cards)
        [1, 2, 3]
        """
        if getattr(x, "ndim", 0):
            # NumPy's array may hold strings, or have a mask that must move with its elements.
            is_numpys = isinstance(x, np.ndarray)
            target = x if type(x) is ndarray or is_numpys else asarray(x, copy=False)
            target[...] = self._permuted(target, axis)
            return
        if axis != 0:
            raise NotImplementedError(f"a {type(x).__name__} is shuffled along axis 0, not {axis}")
        for position, item in enumerate([x[i] for i in self.permutation(len(x)).tolist()]):
            x[position] = item


def default_rng(seed: Seed | Generator = None) -> Generator:
    """Make a generator from an integer, a sequence of them, or with None the system's entropy.

    >>> rng = sw.random.default_rng(42)
    >>> rng.integers(1, 7, size=5).shape
    (5,)
    """
    return (
        seed if isinstance(seed, Generator) else Generator(getattr(seed, "_numpys", None) or seed)
    )
