"""Random arrays. They have shapes, but no place in a graph, which would repeat one draw."""

from __future__ import annotations

from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.dtypes import DType, as_dtype
from ..._core.modes import RULES
from ..._engine import rules
from ..array import array_of, dense
from ..dispatch import Count, as_array, as_count, as_counts, lengths_of, optional, rule
from ..scope import Value, current
from .creation import INT64


def _drawn(shape: tuple[Any, ...], dtype: DType) -> ndarray:
    if current().is_tracing:
        raise NotImplementedError(
            "random numbers cannot be traced, since every run would repeat them: draw them outside "
            "the function, and pass them in"
        )
    return array_of(Value(dense(lengths_of(shape), dtype).shape, dtype))


def _sampler(name: str) -> Any:
    def sample(stream: Any, shape: Any, *parameters: Any) -> ndarray:
        nothing = getattr(_engine.random, name)(stream, 0, *parameters)  # It checks the parameters.
        return _drawn(as_counts(shape), nothing.dtype)

    return sample


for _name in ("uniform", "normal", "exponential", "integers"):
    RULES[f"random.{_name}"] = _sampler(_name)


@rule("random.integers_up_to", highest=as_array)
def integers_up_to(stream: Any, highest: ndarray) -> ndarray:
    return _drawn(highest.shape, as_dtype("uint64"))


@rule("random.permutation", length=as_count, count=optional(as_count))
def permutation(stream: Any, length: Count, count: Count | None) -> ndarray:
    length, count = lengths_of((length, length if count is None else count))
    rules.check_sample_count(length, count)
    return _drawn((count,), INT64)


@rule("random.bernoulli", probabilities=as_array)
def bernoulli(stream: Any, probabilities: ndarray) -> ndarray:
    rules.check_probability_dtype(probabilities.dtype)
    return _drawn(probabilities.shape, probabilities.dtype)
