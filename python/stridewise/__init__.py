"""NumPy's arrays on a C++ engine with SIMD loops and threads.

>>> a = sw.arange(12).reshape(3, 4)
>>> a[a % 5 == 0] = -1
>>> a[::2, [0, 2]]
array([[-1,  2],
       [ 8, -1]])
"""

from ._version import __version__ as __version__

TYPE_CHECKING = False  # Importing `typing` takes milliseconds, and checkers know the name.
if TYPE_CHECKING:
    from . import exceptions as exceptions
    from . import fft as fft
    from . import lib as lib
    from . import linalg as linalg
    from . import onnx as onnx
    from . import random as random
    from ._borrowed_names import *
    from ._late_names import *
    from ._namespace import *
    from ._namespace import __array_api_version__ as __array_api_version__
    from ._namespace import __array_namespace_info__ as __array_namespace_info__
else:
    from . import _former_modules, _loading

    del TYPE_CHECKING
    __getattr__, __dir__ = _loading.find_name, _loading.list_names
    _former_modules.install()
    _loading.install()
    if not _loading.is_being_run():
        _loading.load_namespace()
