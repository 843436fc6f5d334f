"""Random numbers: `default_rng` makes a generator, and the other functions share one."""

from typing import TYPE_CHECKING

from .._core.naming import name_module as _name_module
from ._generator import Generator, default_rng
from ._legacy import RandomState
from ._legacy import shared_state as _shared

__all__ = [
    "Generator",
    "RandomState",
    "choice",
    "default_rng",
    "exponential",
    "get_state",
    "normal",
    "permutation",
    "rand",
    "randint",
    "randn",
    "random",
    "random_sample",
    "seed",
    "set_state",
    "shuffle",
    "standard_exponential",
    "standard_normal",
    "uniform",
]

choice = _shared.choice
exponential = _shared.exponential
get_state = _shared.get_state
normal = _shared.normal
permutation = _shared.permutation
rand = _shared.rand
randint = _shared.randint
randn = _shared.randn
random = _shared.random
random_sample = _shared.random_sample
seed = _shared.seed
set_state = _shared.set_state
shuffle = _shared.shuffle
standard_exponential = _shared.standard_exponential
standard_normal = _shared.standard_normal
uniform = _shared.uniform

_name_module(globals(), __name__)

if not TYPE_CHECKING:

    def __getattr__(name):
        hint = "" if name.startswith("_") else ": see docs/numpy-compatibility.md for what it has"
        raise AttributeError(f"module 'stridewise.random' has no attribute {name!r}{hint}")

    del TYPE_CHECKING
