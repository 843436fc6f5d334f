"""One rule for each primitive of the engine. The checks themselves are in `_engine.rules`."""

from . import (
    creation,
    elementwise,
    fft,
    indexing,
    joining,
    linalg,
    nn,
    random,
    reductions,
    sorting,
    views,
)

__all__ = [
    "creation",
    "elementwise",
    "fft",
    "indexing",
    "joining",
    "linalg",
    "nn",
    "random",
    "reductions",
    "sorting",
    "views",
]
