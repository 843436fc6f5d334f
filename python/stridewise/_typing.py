"""Names for the kinds of argument and result that many functions share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

if TYPE_CHECKING:
    from ._ndarray import ndarray

#: An array of any library, a number, or nested sequences of those.
ArrayLike: TypeAlias = Any
#: A `numpy.dtype`, a scalar type, a name such as "float32", or a Python number type.
DTypeLike: TypeAlias = Any
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
AxesLike: TypeAlias = int | Sequence[int]
#: One array, or a tuple of them, as the arguments decide. Checkers let both uses of this pass.
OneOrMore: TypeAlias = "ndarray | Any"
