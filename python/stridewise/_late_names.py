"""The part of the namespace that loads when it is first used, which keeps the import short."""

from ._graph.control import *
from ._graph.tensor_array import *
from ._interop.vectorize import *
from ._io.explain import *
from ._io.files import *
from ._jit.decorator import *
from ._jit.launcher.importing import *
from ._jit.launcher.notebook import *
from ._meta import rules as _rules  # noqa: F401
from ._meta.array import *
from ._routines.bit_packing import *
from ._routines.closeness import *
from ._routines.creation.grids import *
from ._routines.indexing.editing import *
from ._routines.manipulation.splitting import *
from ._routines.mathematics.convolution import *
from ._routines.mathematics.differences import *
from ._routines.mathematics.numerics import *
from ._routines.nn import *
from ._routines.ordering.sets import *
from ._routines.padding import *
from ._routines.polynomials import *
from ._routines.products.einsum import *
from ._routines.statistics.covariance import *
from ._routines.statistics.histograms import *
from ._routines.statistics.nan_reductions import *
from ._routines.statistics.quantiles import *
from ._routines.tapers import *
from ._tracing import *
from .lib.stride_tricks import *
from .random._bernoulli import bernoulli as bernoulli
