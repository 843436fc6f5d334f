"""How a jitted function of the main program is pickled.

`pickle` must store its name. Workers cannot import the main program, so cloudpickle must send the
function itself. Each does just that with a plain function, and so is given one: the *envoy*.
"""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from .._source.reading import own_code, text_around

#: By its envoy, each jitted function of this process that has one.
owners: weakref.WeakValueDictionary[Callable[..., Any], Any] = weakref.WeakValueDictionary()


class Address(NamedTuple):
    """Where a function is found. Before protocol 4, `pickle` stores this to reach the envoy."""

    module: str
    name: str

    def find(self) -> Any:
        found: object = sys.modules.get(self.module)
        for part in self.name.split("."):
            found = getattr(found, part, None)
        return found

    @property
    def envoy(self) -> Callable[..., Any]:
        jitted = self.find()
        known = [envoy for envoy, owner in owners.items() if owner is jitted]
        envoy = known[0] if known else _copy_of(jitted._function)
        envoy.__module__, envoy.__qualname__ = self.module, f"{self.name}._address.envoy"
        vars(envoy)["sent"] = jitted._function, text_around(jitted._function)
        owners[envoy] = jitted
        return envoy


def _copy_of(f: Any) -> Callable[..., Any]:
    if not isinstance(f, FunctionType):
        return lambda *args, **kwargs: f(*args, **kwargs)
    copy = FunctionType(own_code(f), f.__globals__, f.__name__, f.__defaults__, f.__closure__)
    copy.__kwdefaults__ = f.__kwdefaults__
    return copy


def sent_with(envoy: Callable[..., Any]) -> tuple[Callable[..., Any], str]:
    """The function and its source. One that calls itself arrives before the envoy's attributes."""
    return getattr(envoy, "sent", (envoy, ""))
