"""A variable that is None on some paths, such as the last token before a loop's first trip."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from .._core.ufuncs import logical_not
from .numbers import weakened
from .sequences import Opaque

#: On None these raise, so only the other value matters.
_FORWARDED = """add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"""


class Maybe(Opaque):
    refusal = (
        "whether this is None depends on the data, and a graph has no None: start from a number "
        "or an array of the right dtype, such as -1 or an array without rows"
    )

    def __init__(self, is_none: Any, value: Any) -> None:
        self.is_none, self.value = is_none, value

    def __eq__(self, other: Any) -> Any:
        if other is None and not getattr(self.value, "ndim", 0):
            return self.is_none
        if other is None or isinstance(other, Maybe) or isinstance(self.value, list | tuple | dict):
            self._refuse()
        if getattr(self.value, "ndim", 0):
            self._refuse()
        return logical_not(self.is_none) & (self.value == other)

    def __ne__(self, other: Any) -> Any:
        differs = logical_not(self == other)
        return differs if differs.ndim else weakened(differs)

    def __getitem__(self, key: Any) -> Any:
        return self.value[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.value, name)


def _forwarding(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: Maybe, *other: Any) -> Any:
        return function(*other, self.value) if is_reflected else function(self.value, *other)

    return method


for _name in ("lt", "le", "gt", "ge", "neg", "abs", *_FORWARDED.split()):
    setattr(Maybe, f"__{_name}__", _forwarding(getattr(operator, f"__{_name}__")))
for _name in _FORWARDED.split():
    setattr(Maybe, f"__r{_name}__", _forwarding(getattr(operator, f"__{_name}__"), True))
    setattr(Maybe, f"__i{_name}__", _forwarding(getattr(operator, f"__i{_name}__")))
