"""The names that `import stridewise` loads at once. This brings in NumPy and the engine."""

# The engine refuses a subinterpreter. NumPy, once loaded in one, is lost to the main interpreter.
from . import _engine as _engine

# isort: split
# No array can be made before this.
from . import _connect as _connect

# isort: split
from ._core.array import *
from ._core.constants import *
from ._core.conversion import *
from ._core.creation import *
from ._core.dtypes import *
from ._core.elementwise import *
from ._core.flat import *
from ._core.float_errors import *
from ._core.keys import *
from ._core.runtime import *
from ._core.scalar_aliases import *
from ._core.scalars import *
from ._core.ufunc import *
from ._core.ufuncs import *
from ._interop import array_api as _array_api
from ._interop import dask as _dask  # noqa: F401
from ._interop import scalars_as_arrays as _scalars_as_arrays  # noqa: F401
from ._interop import threadpoolctl as _threadpoolctl  # noqa: F401
from ._interop.dlpack import *
from ._io.printing import *
from ._routines.creation.matrices import *
from ._routines.creation.ranges import *
from ._routines.indexing.choosing import *
from ._routines.indexing.iteration import *
from ._routines.indexing.positions import *
from ._routines.indexing.taking import *
from ._routines.manipulation.joining import *
from ._routines.manipulation.rearranging import *
from ._routines.manipulation.shapes import *
from ._routines.mathematics.reductions import *
from ._routines.ordering.searching import *
from ._routines.ordering.sorting import *
from ._routines.products.contractions import *
from ._routines.products.matmul import *
from ._routines.statistics.moments import *

__array_api_version__ = _array_api.VERSION
__array_namespace_info__ = _array_api.NamespaceInfo
