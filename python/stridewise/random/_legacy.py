"""NumPy's older interface, on the same generator."""

import copy
from typing import Any

from .._core.array import ndarray
from .._core.shortcut import with_shortcut
from .._core.typing import ArrayLike, DTypeLike
from .._core.ufuncs import maximum, minimum
from ._generator import Generator
from ._parameters import Size
from ._seeding import Seed, streams_at


class RandomState:
    """A generator with the method names of NumPy's `RandomState`, though not with its numbers.

    >>> sw.random.RandomState(0).rand(2, 3).shape
    (2, 3)
    """

    __module__ = "stridewise.random"

    def __init__(self, seed: Seed = None) -> None:
        self.__setstate__({"_generator": Generator(seed)})

    def __getstate__(self) -> dict[str, Generator]:
        return {"_generator": copy.copy(self._generator)}

    def __setstate__(self, state: dict[str, Generator]) -> None:
        self._generator = state["_generator"]
        self._streams = self._generator._streams  # For the shortcuts; it only changes in place.

    def seed(self, seed: Seed = None) -> None:
        """Start again from a seed.

        >>> sw.random.seed(3)
        >>> sw.random.rand() == sw.random.default_rng(3).random()
        True
        """
        self._streams[...] = Generator(seed)._streams

    def get_state(self) -> tuple[int, int]:
        """Return what `set_state` needs to come back to this point.

        >>> sw.random.RandomState(3).get_state()
        (3, 0)
        """
        return self._generator.__getstate__()

    def set_state(self, state: tuple[int, int]) -> None:
        """Go back to a point that `get_state` returned.

        >>> state, first = sw.random.get_state(), sw.random.rand()
        >>> sw.random.set_state(state)
        >>> sw.random.rand() == first
        True
        """
        self._streams[...] = streams_at(*state)

    @with_shortcut
    def rand(self, *shape: int) -> Any:
        """Draw uniformly from [0, 1), with the lengths as separate arguments.

        >>> sw.random.rand(2, 3).shape
        (2, 3)
        """
        return self._generator.random(shape or None)

    @with_shortcut
    def randn(self, *shape: int) -> Any:
        """Draw standard normal numbers, with the lengths as separate arguments.

        >>> sw.random.randn(2, 3).shape
        (2, 3)
        """
        return self._generator.standard_normal(shape or None)

    def randint(
        self, low: ArrayLike, high: ArrayLike = None, size: Size = None, dtype: DTypeLike = int
    ) -> Any:
        """Draw integers from `low` to below `high`, or from 0 to below `low`.

        >>> sw.random.randint(7, 8)
        7
        """
        return self._generator.integers(low, high, size, dtype)

    @with_shortcut
    def random(self, size: Size = None) -> Any:
        """Draw uniformly from [0, 1).

        >>> 0 <= sw.random.random() < 1
        True
        """
        return self._generator.random(size)

    random_sample = random

    @with_shortcut
    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Any:
        """Draw uniformly between two ends, which may come in either order.

        >>> 2 <= sw.random.uniform(3, 2) <= 3
        True
        """
        if isinstance(low, int | float) and isinstance(high, int | float):
            return self._generator.uniform(min(low, high), max(low, high), size)
        return self._generator.uniform(minimum(low, high), maximum(low, high), size)

    @with_shortcut
    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        """Draw normal numbers of mean `loc` and standard deviation `scale`.

        >>> sw.random.normal(5, 0)
        5.0
        """
        return self._generator.normal(loc, scale, size)

    def standard_normal(self, size: Size = None) -> Any:
        """Draw normal numbers of mean 0 and standard deviation 1.

        >>> sw.random.standard_normal(3).shape
        (3,)
        """
        return self._generator.standard_normal(size)

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        """Draw exponential numbers of mean `scale`.

        >>> sw.random.exponential(2.0) >= 0
        True
        """
        return self._generator.exponential(scale, size)

    def standard_exponential(self, size: Size = None) -> Any:
        """Draw exponential numbers of mean 1.

        >>> sw.random.standard_exponential(3).shape
        (3,)
        """
        return self._generator.standard_exponential(size)

    def choice(
        self, a: ArrayLike, size: Size = None, replace: bool = True, p: ArrayLike = None
    ) -> Any:
        """Draw rows of an array, or numbers below `a`, with equal probabilities or with `p`.

        >>> sw.random.choice(3) in (0, 1, 2)
        True
        """
        return self._generator.choice(a, size, replace, p)

    def permutation(self, x: ArrayLike) -> ndarray:
        """Return an array's rows, or the numbers below `x`, in random order.

        >>> sorted(sw.random.permutation(3).tolist())
        [0, 1, 2]
        """
        return self._generator.permutation(x)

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
