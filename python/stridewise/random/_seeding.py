"""From a user's seed to the engine's streams."""

import operator
import os
from typing import Any, TypeAlias

from .. import _engine
from .._core.arguments import as_tuple
from .._core.array import ndarray
from .._core.conversion import array
from .._core.scalars import uint64
from .._meta.draws import note_draw

#: An integer, a sequence of them, None, or a seed sequence or a generator of NumPy's.
Seed: TypeAlias = Any

_WORD = 2**64


def first_stream(seed: Seed) -> tuple[int, int]:
    """The key and the number that a seed starts at; for None, the system picks them."""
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


def streams_at(key: int, number: int) -> ndarray:
    """A generator's state: its key, and the number of its next stream. A stream makes one array."""
    return array([key, number], uint64)


def next_stream(streams: ndarray) -> tuple[int, int]:
    """Take the key and the number of a stream that no other call or thread gets."""
    note_draw()
    return _engine.random.next_stream(streams)


class OwnBits:
    """A generator's `bit_generator`, through which a program saves and restores its state."""

    def __init__(self, streams: ndarray) -> None:
        self.streams = streams

    @property
    def state(self) -> dict[str, Any]:
        """The key and the number of the next stream."""
        return {"bit_generator": "stridewise.Philox", "state": self.streams.tolist()}

    @state.setter
    def state(self, state: dict[str, Any]) -> None:
        if state["bit_generator"] != "stridewise.Philox":
            raise ValueError(f"the state of a {state['bit_generator']} needs NumPy's streams")
        self.streams[...] = streams_at(*state["state"])
