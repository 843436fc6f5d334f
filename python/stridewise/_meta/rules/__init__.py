"""Gives each primitive its rule.

Most only make new arrays, and need nothing but their `infer`. These modules hold the rules that do
more: those of views, writes and an array's state, and those that record another node.
"""

from functools import partial

from ... import _engine
from ..._interop import pocketfft
from ..dispatch import apply, rule
from . import creation, elementwise, indexing, joining, views

__all__ = ["creation", "elementwise", "indexing", "joining", "views"]

for _primitive in (*_engine.declared, *pocketfft.PRIMITIVES.values()):
    if _primitive.rule is None:
        rule(_primitive)(partial(apply, _primitive))
