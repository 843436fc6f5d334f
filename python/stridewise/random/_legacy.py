"""NumPy's older interface, on the same generator."""

import copy
from typing import Any

from .._core.array import ndarray
from .._core.shortcut import with_shortcut
from .._core.typing import ArrayLike, DTypeLike
from .._core.ufuncs import maximum, minimum
from .._interop.numpy_streams import shared_source
from ._borrowed import LegacyDistributions
from ._generator import Generator
from ._parameters import Size
from ._seeding import OwnBits, Seed, first_stream, streams_at
from ._sources import Source, on_own_streams


class RandomState(LegacyDistributions):
    """A generator with the method names of NumPy's `RandomState`, though not with its numbers.

    Given one of NumPy's bit generators, or after `use_numpy_streams()`, it has those too.

    >>> sw.random.RandomState(0).rand(2, 3).shape
    (2, 3)
    """

    __module__ = "stridewise.random"

    def __init__(self, seed: Seed = None) -> None:
        if not self._adopt_if_numpys(seed):
            self._start_at(streams_at(*first_stream(seed)))

    def _start_at(self, streams: ndarray) -> None:
        self._generator = Generator(OwnBits(streams))
        self._streams, self._numpys = streams, None  # For the shortcuts; they only change in place.

    def __getstate__(self) -> dict[str, Any]:
        if self._numpys is None:
            return {"_generator": copy.copy(self._generator)}
        return {"_numpys": copy.copy(self._numpys)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_numpys" in state:
            self._adopt(state["_numpys"])
        else:
            self._start_at(state["_generator"]._streams)

    @on_own_streams
    def seed(self, seed: Seed = None) -> None:
        """Start again from a seed.

        >>> sw.random.seed(3)
        >>> sw.random.rand() == sw.random.default_rng(3).random()
        True
        """
        self._streams[...] = streams_at(*first_stream(seed))

    @on_own_streams
    def get_state(self, legacy: bool = True) -> Any:
        """Return what `set_state` needs to come back to this point.

        >>> sw.random.RandomState(3).get_state()
        (3, 0)
        """
        return self._generator.__getstate__()

    @on_own_streams
    def set_state(self, state: Any) -> None:
        """Go back to a point that `get_state` returned.

        >>> state, first = sw.random.get_state(), sw.random.rand()
        >>> sw.random.set_state(state)
        >>> sw.random.rand() == first
        True
        """
        if isinstance(state, dict) or len(state) != 2:
            raise ValueError("one of NumPy's states needs its streams: see use_numpy_streams()")
        self._streams[...] = streams_at(*state)

    @with_shortcut
    @on_own_streams
    def rand(self, *shape: int) -> Any:
        """Draw uniformly from [0, 1), with the lengths as separate arguments.

        >>> sw.random.rand(2, 3).shape
        (2, 3)
        """
        return self._generator.random(shape or None)

    @with_shortcut
    @on_own_streams
    def randn(self, *shape: int) -> Any:
        """Draw standard normal numbers, with the lengths as separate arguments.

        >>> sw.random.randn(2, 3).shape
        (2, 3)
        """
        return self._generator.standard_normal(shape or None)

    @with_shortcut
    @on_own_streams
    def randint(
        self, low: ArrayLike, high: ArrayLike = None, size: Size = None, dtype: DTypeLike = int
    ) -> Any:
        """Draw integers from `low` to below `high`, or from 0 to below `low`.

        >>> sw.random.randint(7, 8)
        7
        """
        return self._generator.integers(low, high, size, dtype)

    @with_shortcut
    @on_own_streams
    def random(self, size: Size = None) -> Any:
        """Draw uniformly from [0, 1).

        >>> 0 <= sw.random.random() < 1
        True
        """
        return self._generator.random(size)

    random_sample = random

    @with_shortcut
    @on_own_streams
    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Any:
        """Draw uniformly between two ends, which may come in either order.

        >>> 2 <= sw.random.uniform(3, 2) <= 3
        True
        """
        if isinstance(low, int | float) and isinstance(high, int | float):
            return self._generator.uniform(min(low, high), max(low, high), size)
        return self._generator.uniform(minimum(low, high), maximum(low, high), size)

    @with_shortcut
    @on_own_streams
    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        """Draw normal numbers of mean `loc` and standard deviation `scale`.

        >>> sw.random.normal(5, 0)
        5.0
        """
        return self._generator.normal(loc, scale, size)

    @on_own_streams
    def standard_normal(self, size: Size = None) -> Any:
        """Draw normal numbers of mean 0 and standard deviation 1.

        >>> sw.random.standard_normal(3).shape
        (3,)
        """
        return self._generator.standard_normal(size)

    @on_own_streams
    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        """Draw exponential numbers of mean `scale`.

        >>> sw.random.exponential(2.0) >= 0
        True
        """
        return self._generator.exponential(scale, size)

    @on_own_streams
    def standard_exponential(self, size: Size = None) -> Any:
        """Draw exponential numbers of mean 1.

        >>> sw.random.standard_exponential(3).shape
        (3,)
        """
        return self._generator.standard_exponential(size)

    @on_own_streams
    def choice(
        self, a: ArrayLike, size: Size = None, replace: bool = True, p: ArrayLike = None
    ) -> Any:
        """Draw rows of an array, or numbers below `a`, with equal probabilities or with `p`.

        >>> sw.random.choice(3) in (0, 1, 2)
        True
        """
        return self._generator.choice(a, size, replace, p)

    @on_own_streams
    def permutation(self, x: ArrayLike) -> Any:
        """Return an array's rows, or the numbers below `x`, in random order.

        >>> sorted(sw.random.permutation(3).tolist())
        [0, 1, 2]
        """
        return self._generator.permutation(x)

    @with_shortcut
    @on_own_streams
    def shuffle(self, x: Any) -> None:
        """Put an array's rows, or a list's items, in random order, in place.

        >>> a = sw.arange(3)
        >>> sw.random.shuffle(a)
        >>> sorted(a.tolist())
        [0, 1, 2]
        """
        self._generator.shuffle(x)


# What the module's own functions draw from.
shared_state = RandomState()


def use_numpy_streams(on: bool = True) -> None:
    """Make a seed give exactly NumPy's numbers, at NumPy's speed. Call it before seeding.

    It holds for generators that are made later, and for the functions of `sw.random`, which then
    share their state with those of `numpy.random`.

    >>> sw.random.use_numpy_streams()
    >>> sw.random.default_rng(0).integers(100, size=3)
    array([85, 63, 51])
    >>> sw.random.use_numpy_streams(False)
    """
    Source._prefers_numpy = bool(on)
    if on:
        shared_state._adopt(shared_source())
    else:
        shared_state._start_at(shared_state._generator._streams)


def set_bit_generator(bitgen: Any) -> None:
    """Make the functions of `sw.random` and `numpy.random` draw from one of NumPy's bit generators.

    >>> before = sw.random.get_bit_generator()
    >>> sw.random.set_bit_generator(sw.random.PCG64(0))
    >>> sw.random.rand() == sw.random.Generator(sw.random.PCG64(0)).random()
    True
    >>> sw.random.set_bit_generator(before)
    >>> sw.random.use_numpy_streams(False)
    """
    shared_state._adopt(shared_source(bitgen))
