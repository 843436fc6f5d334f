"""NumPy's generators, as sources of NumPy's very numbers and of the rarer distributions."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from .numpy_dispatch import run_in_numpy

_scratch = threading.local()


def is_numpys_source(seed: object) -> bool:
    """Whether it is a seed sequence or a generator of NumPy's, without importing their module."""
    return any(cls.__module__.startswith("numpy.random") for cls in type(seed).__mro__)


def make_source(name: str, seed: Any) -> Any:
    """Calls `numpy.random.default_rng` or `RandomState`."""
    return run_in_numpy(getattr(np.random, name), (seed,), {})


def shared_source(bit_generator: Any = None) -> Any:
    """The state behind NumPy's own functions, which libraries draw from too."""
    if bit_generator is not None:
        np.random.set_bit_generator(bit_generator)  # type: ignore[attr-defined]
    return np.random.rand.__self__  # type: ignore[attr-defined]


def started_at(words: Sequence[int], is_legacy: bool) -> Any:
    """This thread's own generator, set from four random words: a new one takes 5 times as long."""
    if not hasattr(_scratch, "generator"):
        _scratch.generator = np.random.default_rng(0)
        _scratch.legacy = np.random.RandomState(_scratch.generator.bit_generator)
    state = {
        "bit_generator": "PCG64",
        "state": {"state": words[0] << 64 | words[1], "inc": words[2] << 64 | words[3] | 1},
        "has_uint32": 0,
        "uinteger": 0,
    }
    if is_legacy:
        _scratch.legacy.set_state(state | {"has_gauss": 0, "gauss": 0.0})
        return _scratch.legacy
    _scratch.generator.bit_generator.state = state
    return _scratch.generator


def draw(source: Any, name: str, arguments: Any, options: Any) -> Any:
    """Calls a method of one of NumPy's generators."""
    method = getattr(source, name)
    if name == "shuffle" and isinstance((*arguments, options.get("x"))[0], list | dict):
        return method(*arguments, **options)  # One that holds our arrays would be lent as a copy.
    return run_in_numpy(method, arguments, options)
