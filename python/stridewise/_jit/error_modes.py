"""Whether `errstate` says "raise", for a tenth of the time that `geterr` takes."""

import contextvars
import functools

from .._float_errors import geterr, seterr

# The settings live in one context variable, which is the one that setting them adds to a context.
_probe = contextvars.Context()
_probe.run(seterr)
(_SETTINGS,) = _probe


@functools.lru_cache(maxsize=4)
def has_raise(settings: object) -> bool:
    """Takes `present_settings()`."""
    return "raise" in geterr().values()


present_settings = _SETTINGS.get
