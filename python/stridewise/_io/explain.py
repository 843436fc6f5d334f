"""Says in words, and in a notebook draws, what a key does."""

from dataclasses import dataclass
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.dtypes import as_dtype
from .._core.keys import NUMPY, normalize_key
from .._core.symbolic import certainly
from .._meta.keys import plan_key
from .._meta.scope import Value
from .key_steps import KeySteps, Step

__all__ = ["explain"]


@dataclass(frozen=True, repr=False)
class Explanation(KeySteps):
    """What a key does to an array of some shape."""

    def _repr_svg_(self) -> str:
        from .drawing.explanation import draw

        return draw(self)

    def __repr__(self) -> str:
        width = max((len(step.item) for step in self.steps), default=0)
        lines = [f"{self.source_shape} -> {self.shape}, a {'view' if self.is_view else 'copy'}"]
        return "\n".join(lines + [f"  {step.item:{width}}  {step}" for step in self.steps])


def _spell(item: Any) -> str:
    if isinstance(item, ndarray):
        return f"{'mask' if item.dtype == bool else 'array'}{list(item.shape)}"
    if isinstance(item, slice):
        bounds = [item.start, item.stop] + ([] if item.step is None else [item.step])
        return ":".join("" if bound is None else str(bound) for bound in bounds)
    return "..." if item is Ellipsis else str(item)


def _describe(item: Any, lengths: tuple[int, ...], made: tuple[int, ...]) -> str:
    if item is None:
        return "adds an axis of length 1"
    if item is Ellipsis:
        return "keeps all" if lengths else "stands for no axis"
    if isinstance(item, slice):
        return f"keeps {made[0]} of {lengths[0]}"
    if isinstance(item, ndarray):
        return "picks where it is true" if item.dtype == bool else "picks by position"
    return f"picks position {item + lengths[0] if certainly(item < 0) else item}" + (
        ", as an index array" if made else ""
    )


def explain(array_or_shape: Any, key: Any) -> Explanation:
    """What each item of `key` does, the `.shape` of the result, and whether it `.is_view`.

    A notebook draws it: where each axis goes, and which cells are selected.

    >>> sw.explain((2, 6, 7), (1, slice(None, None, 2), [0, 3, 4, 6]))
    (2, 6, 7) -> (4, 3), a copy
      1         axis 0: picks position 1, as an index array -> result axis 0
      ::2       axis 1: keeps 3 of 6 -> result axis 1
      array[4]  axis 2: picks by position -> result axis 0
    """
    source = _engine.broadcast_shapes(getattr(array_or_shape, "shape", array_or_shape), ())
    items = normalize_key(key)
    shape, (*placements, rest) = _engine.plan(source, items, NUMPY)
    complete, placements = ((*items, ...), [*placements, rest]) if rest[1] else (items, placements)
    steps = []
    for item, (first, count, first_made, made) in zip(complete, placements, strict=True):
        axes, result_axes = range(first, first + count), range(first_made, first_made + made)
        action = _describe(item, source[first:][:count], shape[first_made:][:made])
        steps.append(Step(_spell(item), tuple(axes), tuple(result_axes), action))
    plan = plan_key(Value(source, as_dtype(bool)), items, NUMPY)
    is_view = not (plan.is_element or plan.has_arrays)
    return Explanation(source, shape, is_view, tuple(steps), complete)
