"""The Array API standard's versions and its inspection API."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._core import dtypes as _dtypes
from .._core.conversion import check_device

#: NumPy provides whatever we do not define, so its version of the standard is ours.
VERSION: str = np.__array_api_version__
_VERSIONS = [f"{year}.12" for year in range(2021, int(VERSION[:4]) + 1)]


def check_version(version: str | None) -> None:
    if version is not None and version not in _VERSIONS:
        raise ValueError(f"version {version!r} of the Array API standard is not supported")


class NamespaceInfo:
    """What the namespace can do, as the Array API standard asks it.

    >>> sw.__array_namespace_info__().capabilities()["max dimensions"]
    64
    """

    def capabilities(self) -> dict[str, Any]:
        """The optional features that are present."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> str:
        """The only device."""
        return "cpu"

    def devices(self) -> Sequence[str]:
        """All devices: a list, and since the standard of 2025 a tuple."""
        return (tuple if VERSION >= "2025" else list)([self.default_device()])

    def default_dtypes(self, *, device: str | None = None) -> dict[str, _dtypes.DType]:
        """The dtypes that Python numbers and positions get."""
        check_device(device)
        kinds = {
            "real floating": float,
            "complex floating": complex,
            "integral": int,
            "indexing": int,
        }
        return {kind: _dtypes.as_dtype(number) for kind, number in kinds.items()}

    def dtypes(self, *, device: str | None = None, kind: Any = None) -> dict[str, _dtypes.DType]:
        """The standard's dtypes of a kind, by name. The 16-bit floats are not among them."""
        check_device(device)
        standard = (_dtypes.as_dtype(name) for name in _dtypes.ALL.names if "float16" not in name)
        return {each.name: each for each in standard if kind is None or _dtypes.isdtype(each, kind)}
