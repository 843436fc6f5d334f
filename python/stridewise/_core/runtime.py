"""Threads, instruction sets and cached memory."""

import operator

from .. import _engine
from .._version import __version__

__all__ = ["empty_cache", "get_num_threads", "set_cache_limit", "set_num_threads", "show_config"]


def get_num_threads() -> int:
    """The most threads that one operation uses: at first `OMP_NUM_THREADS`, or all processors.

    In a container, these are the processors that its CPU quota pays for, rounded up.

    >>> sw.get_num_threads() >= 1
    True
    """
    return _engine.get_num_threads()


def set_num_threads(n: int) -> None:
    """Set the most threads that one operation uses, for the whole process. Results stay the same.

    >>> before = sw.get_num_threads()
    >>> sw.set_num_threads(1)
    >>> sw.get_num_threads()
    1
    >>> sw.set_num_threads(before)
    """
    _engine.set_num_threads(operator.index(n))


def set_cache_limit(nbytes: int) -> int:
    """Cap the memory of freed large arrays that is kept for reuse, and return the old cap.

    >>> old = sw.set_cache_limit(64 << 20)
    >>> sw.set_cache_limit(old)
    67108864
    """
    return _engine.set_cache_limit(operator.index(nbytes))


def empty_cache() -> None:
    """Return the memory of freed large arrays to the system.

    >>> sw.empty_cache()
    """
    _engine.empty_cache()


def show_config(mode: str = "stdout") -> dict[str, object] | None:
    """Print the version, the loops in use and the threads; with `mode="dicts"`, return them.

    >>> sw.show_config("dicts")["simd"] in ("baseline", "avx2", "avx512")
    True
    """
    config: dict[str, object] = {
        "version": __version__,
        "simd": _engine.instruction_set(),
        "openmp": _engine.has_openmp(),
        "threads": get_num_threads(),
        "cached_bytes": _engine.cached_bytes(),
    }
    if mode == "dicts":
        return config
    if mode != "stdout":
        raise ValueError(f"mode must be 'stdout' or 'dicts', not {mode!r}")
    print("\n".join(f"{name}: {value}" for name, value in config.items()))
    return None
