"""The class of an open .npz archive, under the name that NumPy gives it."""

from .._interop.borrowing import borrow_rest as _borrow_rest
from .._io.files import NpzFile as NpzFile

_borrow_rest(globals())
