from stridewise._core import typing as _typing
from stridewise._core.array import ndarray

def next_stream(streams: ndarray, /) -> tuple[int, int]: ...

# The rest is written by tools/write_stubs.py.
def uniform(
    stream: object, shape: _typing.ShapeLike, dtype: _typing.DTypeLike, low: float, high: float, /
) -> ndarray: ...
def normal(
    stream: object,
    shape: _typing.ShapeLike,
    dtype: _typing.DTypeLike,
    mean: float,
    deviation: float,
    /,
) -> ndarray: ...
def exponential(
    stream: object, shape: _typing.ShapeLike, dtype: _typing.DTypeLike, mean: float, /
) -> ndarray: ...
def integers(
    stream: object,
    shape: _typing.ShapeLike,
    lowest: object,
    highest: object,
    dtype: _typing.DTypeLike,
    /,
) -> ndarray: ...
def integers_up_to(stream: object, highest: _typing.ArrayLike, /) -> ndarray: ...
def permutation(stream: object, length: int, count: int | None, /) -> ndarray: ...
def bernoulli(stream: object, probabilities: _typing.ArrayLike, /) -> ndarray: ...
