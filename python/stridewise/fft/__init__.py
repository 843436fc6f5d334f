"""Discrete Fourier transforms, with NumPy's bits. Threads share the lines of a batch.

>>> sw.fft.fft([1, 0, 1, 0])
array([2.+0.j, 0.+0.j, 2.+0.j, 0.+0.j])
"""

from .._interop.borrowing import borrow_rest as _borrow_rest
from .._interop.function_handover import publish as _publish
from ._frequencies import *
from ._transforms import *

_publish(globals(), __name__)
_borrow_rest(globals())
