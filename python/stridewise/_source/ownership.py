"""Tells the user's own code from that of libraries."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_LIBRARY_FOLDERS = (
    os.path.dirname(os.__file__) + os.sep,
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    "<frozen ",
)


def is_installed(filename: str) -> bool:
    """Whether a file belongs to the standard library, to Stridewise or to an installed package."""
    folders = filename.split(os.sep)
    return (
        filename.startswith(_LIBRARY_FOLDERS)
        or "site-packages" in folders
        or "dist-packages" in folders
    )


def is_named(module: str, packages: Iterable[str]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)
