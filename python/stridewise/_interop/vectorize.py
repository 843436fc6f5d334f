"""The one class of NumPy's whose calls are worth wrapping, as they give arrays of numbers."""

from typing import Any

import numpy as np

from .numpy_dispatch import run_in_numpy

__all__ = ["vectorize"]


class vectorize(np.vectorize):
    """NumPy's `vectorize`, which calls a Python function on each element.

    >>> sw.vectorize(max)(sw.arange(3), 1)
    array([1, 1, 2])
    """

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return run_in_numpy(super().__call__, arguments, options)
