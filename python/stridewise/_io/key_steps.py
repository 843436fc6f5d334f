"""What `explain` finds out about a key, for its text and its picture."""

from dataclasses import dataclass, field
from typing import Any


def _name_axes(axes: tuple[int, ...]) -> str:
    return f"axis {axes[0]}" if len(axes) == 1 else f"axes {axes[0]} to {axes[-1]}"


@dataclass(frozen=True)
class Step:
    """What one item of a key does."""

    item: str
    axes: tuple[int, ...]  #: The axes of the array that it takes.
    result_axes: tuple[int, ...]  #: The axes of the result that it makes, alone or with others.
    action: str

    def __str__(self) -> str:
        taken = f"{_name_axes(self.axes)}: " if self.axes else ""
        made = f" -> result {_name_axes(self.result_axes)}" if self.result_axes else ""
        return f"{taken}{self.action}{made}"


@dataclass(frozen=True, repr=False)
class KeySteps:
    """The steps of all items, and what they make together."""

    source_shape: tuple[int, ...]
    shape: tuple[int, ...]  #: The shape of the result.
    is_view: bool  #: Whether the result shares the array's memory.
    steps: tuple[Step, ...]
    _items: tuple[Any, ...] = field(compare=False)  #: For each step, its item of the key.
