"""Which of NumPy's functions leave the work to their array's own method or ufuncs."""

from typing import Any

from .. import _engine
from .._core.foreign import has_own_ufuncs

_SAME_NAME = (
    *("all", "any", "argmax", "argmin", "argpartition", "argsort", "choose", "clip", "compress"),
    *("cumprod", "cumsum", "imag", "max", "mean", "min", "ndim", "nonzero", "prod", "put", "real"),
    *("repeat", "reshape", "round", "searchsorted", "shape", "size", "squeeze", "std", "sum"),
    *("swapaxes", "take", "transpose", "var"),
)
#: The member that each function looks for.
_MEMBERS = {name: name for name in _SAME_NAME} | {
    "amax": "max",
    "amin": "min",
    "around": "round",
    "moveaxis": "transpose",
}
#: These apply ufuncs, operators or the functions above to their arguments as they are.
_COMPOSED = {
    *("all", "amax", "amin", "any", "fix", "flip", "isneginf", "isposinf", "isreal", "matmul"),
    *("max", "min", "prod", "ptp", "sum", "trim_zeros"),
    *("array_split", "dsplit", "hsplit", "split", "vsplit"),
}


def array_argument(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """The argument whose members the function of this name looks at."""
    position = int(name == "compress")
    if position < len(arguments):
        return arguments[position]
    return options.get("a", next(iter(options.values()), None))


def has_own_member(a: Any, name: str) -> bool:
    """Whether an object has the member that a function looks for, and has it not from us."""
    member = _MEMBERS.get(name)
    if member is None:
        return False
    if not isinstance(a, _engine.Array):
        if _engine.are_plain((a,)):
            return False
        # PyTorch's `size` is a method, which NumPy would return uncalled.
        return hasattr(a, member) and not (member == "size" and callable(a.size))
    owner = next(cls for cls in type(a).__mro__ if member in vars(cls))
    return owner.__module__.partition(".")[0] != "stridewise"


def is_composed_for(a: Any, name: str) -> bool:
    """Whether a function would reach the ufuncs of another library's object."""
    return name in _COMPOSED and has_own_ufuncs(a) and not isinstance(a, _engine.Array)
