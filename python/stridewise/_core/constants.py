"""NumPy's constants."""

from math import e, inf, nan, pi

from .scalars import bool_

__all__ = ["False_", "True_", "e", "euler_gamma", "inf", "nan", "newaxis", "pi"]

euler_gamma = 0.5772156649015329
newaxis = None
False_ = bool_(False)
True_ = bool_(True)
for _shared in (False_, True_):
    _shared.setflags(write=False)
