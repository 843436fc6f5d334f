"""Names for the kinds of argument and result that many functions share."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

#: An array of any library, a number, or nested sequences of those.
ArrayLike: TypeAlias = Any
#: A `numpy.dtype`, a scalar type, a name such as "float32", or a Python number type.
DTypeLike: TypeAlias = Any
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
AxesLike: TypeAlias = int | Sequence[int]
