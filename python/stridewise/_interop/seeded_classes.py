"""Stand-ins for NumPy's `SeedSequence` and bit generators, which refuse our arrays as seeds."""

from typing import Any

import numpy as np

from .numpy_dispatch import run_in_numpy


class _StandIn(type):
    """Such a class makes, and counts as its own, the objects of the one that it derives from."""

    def _meant(cls) -> type:
        """NumPy's class for a stand-in, and a user's subclass for itself."""
        return vars(cls).get("_numpys", cls)  # type: ignore[no-any-return]

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        if cls._meant() is cls:
            return super().__call__(*arguments, **options)
        return run_in_numpy(cls._meant(), arguments, options)

    def __instancecheck__(cls, value: Any) -> bool:
        return issubclass(type(value), cls)

    def __subclasscheck__(cls, other: type) -> bool:
        return type.__subclasscheck__(cls._meant(), other)


def taking_our_seeds(value: Any) -> Any:
    """The stand-in for a member of `numpy.random` that needs one, or else the member."""
    seeded = np.random.SeedSequence, np.random.BitGenerator
    if not isinstance(value, type) or not issubclass(value, seeded) or value is seeded[1]:
        return value
    members = {"_numpys": value, "__module__": "stridewise.random", "__doc__": value.__doc__}
    return _StandIn(value.__name__, (value,), members)
