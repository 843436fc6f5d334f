"""Whether `errstate` says "raise", for a tenth of the time that `geterr` takes."""

import contextvars
import functools

from .._float_errors import geterr, seterr

# The settings live in one context variable, which is the one that setting them adds to a context.
_probe = contextvars.Context()
_probe.run(seterr)
(_SETTINGS,) = _probe


@functools.lru_cache(maxsize=4)
def _raises(settings: object) -> bool:
    return "raise" in geterr().values()


def raises_float_errors() -> bool:
    return _raises(_SETTINGS.get())
