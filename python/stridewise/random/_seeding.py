"""From a user's seed to the engine's streams."""

import operator
import os
import threading
from collections.abc import Sequence

from .._arguments import as_tuple
from .._ndarray import ndarray
from .._unrepeatable import refuse_in_plan

Seed = int | Sequence[int] | ndarray | None

_WORD = 2**64


def _first_stream(seed: Seed) -> tuple[int, int]:
    if seed is None:
        digest = os.urandom(16)
    else:
        try:
            numbers = [operator.index(number) for number in as_tuple(seed)]
        except TypeError:
            raise TypeError(
                f"a seed is an integer or a sequence of integers, not {seed!r}"
            ) from None
        if any(number < 0 for number in numbers):
            raise ValueError(f"a seed may not be negative, but got {seed}")
        if len(numbers) == 1 and numbers[0] < _WORD:
            return numbers[0], 0
        import hashlib  # It is slow to import, and few seeds need it.

        digest = hashlib.blake2b(",".join(map(hex, numbers)).encode(), digest_size=16).digest()
    return divmod(int.from_bytes(digest, "little"), _WORD)


class Streams:
    """Hands out each stream of a key once, also to several threads. A stream makes one array."""

    def __init__(self, key: int, number: int) -> None:
        self._key = key
        self._number = number
        self._lock = threading.Lock()

    @classmethod
    def from_seed(cls, seed: Seed) -> "Streams":
        """Start at a seed's first stream, or for None at one that the system picks."""
        return cls(*_first_stream(seed))

    def peek(self) -> tuple[int, int]:
        """Return the stream that `next` will return."""
        return self._key, self._number

    def next(self) -> tuple[int, int]:
        """Return the key and the number of an unused stream."""
        refuse_in_plan("draws random numbers")
        with self._lock:
            number = self._number
            self._number = (number + 1) % _WORD
        return self._key, number
