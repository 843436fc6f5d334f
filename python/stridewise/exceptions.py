"""Exceptions and warnings. They are NumPy's own classes, so one handler serves both libraries."""

from numpy.exceptions import AxisError, ComplexWarning

__all__ = ["AxisError", "ComplexWarning"]
