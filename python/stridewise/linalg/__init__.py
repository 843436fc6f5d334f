"""Linear algebra on matrices, or on stacks of them in the last two axes.

Decompositions compute in double precision, and return single precision for float32 and complex64.

>>> sw.linalg.solve([[2, 0], [2, 4]], [2, 10])
array([1., 2.])
"""

from .._engine import LinAlgError as LinAlgError
from .._interop.borrowing import borrow_rest as _borrow_rest
from .._interop.function_handover import publish as _publish
from .._routines.manipulation.shapes import matrix_transpose as matrix_transpose
from ._decompositions import *
from ._norms import *
from ._products import *
from ._solving import *

_publish(globals(), __name__)
_borrow_rest(globals())
