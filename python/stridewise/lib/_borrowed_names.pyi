# Written by tools/write_borrowed_names.py.
from collections.abc import Callable
from typing import Any

from numpy.lib import Arrayterator as Arrayterator
from numpy.lib import NumpyVersion as NumpyVersion
from numpy.lib import array_utils as array_utils
from numpy.lib import format as format
from numpy.lib import introspect as introspect
from numpy.lib import mixins as mixins
from numpy.lib import scimath as scimath

add_docstring: Callable[..., Any]
add_newdoc: Callable[..., Any]
tracemalloc_domain: Any
