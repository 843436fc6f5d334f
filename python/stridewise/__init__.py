"""NumPy's arrays on a C++ engine with SIMD loops and threads.

>>> a = sw.arange(12).reshape(3, 4)
>>> a[a % 5 == 0] = -1
>>> a[::2, [0, 2]]
array([[-1,  2],
       [ 8, -1]])
"""

from typing import TYPE_CHECKING

# This comes first: no array can be made before it.
from . import _connect as _connect

# isort: split
from . import _array_api as _array_api
from . import _conversion as _conversion
from . import _dask as _dask
from . import _elementwise as _elementwise
from . import _indexing as _indexing
from . import _keys as _keys
from . import _meta as _meta
from . import _shapes as _shapes
from . import _threadpoolctl as _threadpoolctl
from . import exceptions as exceptions
from ._choosing import *
from ._constants import *
from ._conversion import *
from ._creation import *
from ._dlpack import *
from ._dtypes import *
from ._elementwise import *
from ._flat import *
from ._float_errors import *
from ._indexing import *
from ._interop import function_handover as _function_handover
from ._interop import scalars_as_arrays as _scalars_as_arrays  # noqa: F401
from ._iteration import *
from ._joining import *
from ._keys import *
from ._matmul import *
from ._matrices import *
from ._moments import *
from ._ndarray import *
from ._positions import *
from ._printing import *
from ._products import *
from ._ranges import *
from ._rearranging import *
from ._reductions import *
from ._runtime import *
from ._scalar_aliases import *
from ._scalars import *
from ._searching import *
from ._shapes import *
from ._sorting import *
from ._ufunc import *
from ._ufuncs import *

__version__ = "0.1.0"
__array_api_version__ = _array_api.VERSION
__array_namespace_info__ = _array_api.NamespaceInfo

if TYPE_CHECKING:
    from . import lib as lib
    from . import linalg as linalg
    from . import onnx as onnx
    from . import random as random
    from ._late_names import *
else:
    from ._late_loading import find_name as __getattr__  # noqa: F401
    from ._late_loading import list_names as __dir__  # noqa: F401

    _function_handover.publish(globals())
    del TYPE_CHECKING
