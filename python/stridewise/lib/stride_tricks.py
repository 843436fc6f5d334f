"""Views whose elements overlap, under the names that NumPy gives them."""

from .._interop.borrowing import borrow_rest as _borrow_rest
from .._interop.function_handover import publish as _publish
from .._routines.manipulation.windows import as_strided, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]

_publish(globals(), __name__)
_borrow_rest(globals())
