"""The part of the namespace that loads when it is first used, which keeps the import short."""

from ._bit_packing import *
from ._closeness import *
from ._convolution import *
from ._covariance import *
from ._differences import *
from ._editing import *
from ._einsum import *
from ._explain import *
from ._files import *
from ._graph.control import *
from ._graph.tensor_array import *
from ._graph.tracing import *
from ._grids import *
from ._histograms import *
from ._jit.decorator import *
from ._meta import rules as _rules  # noqa: F401
from ._meta.array import *
from ._nan_reductions import *
from ._nn import *
from ._numerics import *
from ._padding import *
from ._polynomials import *
from ._quantiles import *
from ._sets import *
from ._splitting import *
from ._tapers import *
from .lib.stride_tricks import *
from .random._bernoulli import bernoulli as bernoulli
