"""Exceptions and warnings. Where NumPy has a class it is ours, so one handler serves both."""

from numpy.exceptions import (
    AxisError,
    ComplexWarning,
    DTypePromotionError,
    ModuleDeprecationWarning,
    RankWarning,
    TooHardError,
    VisibleDeprecationWarning,
)

__all__ = [
    "AxisError",
    "ComplexWarning",
    "DTypePromotionError",
    "ModuleDeprecationWarning",
    "NoDataError",
    "RankWarning",
    "TooHardError",
    "VisibleDeprecationWarning",
]


class NoDataError(TypeError):
    """A value was asked of a meta or traced array, or of a symbolic length."""
