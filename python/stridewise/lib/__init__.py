"""What NumPy keeps under `numpy.lib`. Most of it is borrowed from there."""

from typing import TYPE_CHECKING

from .._interop.borrowing import borrow_rest as _borrow_rest
from . import npyio as npyio
from . import stride_tricks as stride_tricks

if TYPE_CHECKING:
    from ._borrowed_names import *

del TYPE_CHECKING
_borrow_rest(globals())
