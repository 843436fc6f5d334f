"""What NumPy does not tell `__array_ufunc__`, read from the frame that called the ufunc.

Where a frame does not plainly show it, the answer is no, and the call is an ordinary one.
"""

import dis
import functools
from types import CodeType, FrameType


def is_pandas(caller: FrameType) -> bool:
    """Whether it is pandas, which needs NumPy's array back when it applies a scalar to one."""
    return caller.f_globals.get("__package__") in ("pandas.core.arrays", "pandas.core.computation")


def wants_array(caller: FrameType) -> bool:
    """Whether the call says `out=...`, which asks for a 0-d array in place of a scalar."""
    return ... in caller.f_code.co_consts and _passes_ellipsis(caller.f_code, caller.f_lasti)


@functools.lru_cache(maxsize=256)
def _passes_ellipsis(code: CodeType, call_offset: int) -> bool:
    """Just before a call stand the values of its keywords, and then the tuple of their names."""
    constants = [
        code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else None
        for step in dis.get_instructions(code)
        if step.offset < call_offset and step.opname not in ("EXTENDED_ARG", "PRECALL")
    ]
    names = constants.pop() if constants else None
    if not isinstance(names, tuple):
        return False
    return dict(zip(names[::-1], constants[::-1], strict=False)).get("out") is ...
