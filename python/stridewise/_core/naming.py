"""Gives functions and classes the names under which users, and so pickles, find them."""

from typing import Any


def name_module(namespace: dict[str, Any], module: str) -> None:
    """Makes a public module the `__module__` of all that it takes from private ones."""
    for name, value in namespace.items():
        home = getattr(value, "__module__", None)
        is_private = isinstance(home, str) and home.startswith("stridewise.") and "._" in home
        if is_private and not name.startswith("_") and getattr(value, "__qualname__", "") == name:
            value.__module__ = module


def attach(members: type, cls: type) -> None:
    """Adds to `cls` what `members` defines: those of its members that need higher modules."""
    for name, member in vars(members).items():
        if not (callable(member) or isinstance(member, property)):
            continue
        setattr(cls, name, member)
        # A shortcut has a function inside, whose name its errors show.
        for function in (member, getattr(member, "__wrapped__", None)):
            owner, _, own_name = getattr(function, "__qualname__", "").partition(".")
            if owner == members.__name__:
                function.__module__ = cls.__module__
                function.__qualname__ = f"{cls.__name__}.{own_name}"  # type: ignore[union-attr]
