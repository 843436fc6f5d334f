"""Rewrites each entry of docs/api.md from its object's signature and docstring.

The page decides topics and order. To list a new name, add the line "- **name**" where it belongs.
"""

import inspect
import re
import reprlib
import sys
from operator import attrgetter
from pathlib import Path
from types import GetSetDescriptorType

import stridewise as sw
from stridewise._interop import borrowing

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
ENTRY = re.compile(r"^- \*\*([\w.]+)\*\*.*$", re.MULTILINE)
SUBMODULES = ["exceptions", "fft", "lib.stride_tricks", "linalg", "onnx", "onnx.backend", "random"]
#: Classes whose instances come from other calls, or whose constructor needs no words.
SHOWN_WITHOUT_SIGNATURE = (Exception, sw.generic, sw.Dim, sw.Graph, sw.ufunc, sw.flatiter)


def members_of(cls):
    """Its methods and properties, without those of a public base."""
    bases = [base for base in cls.__mro__[1:] if getattr(sw, base.__name__, None) is base]
    # The scalar types also inherit from NumPy's, whose members are not ours to list.
    own = [base for base in cls.__mro__ if base.__module__ not in ("numpy", "builtins")]
    for name in sorted({name for base in own for name in vars(base)}):
        if not name.startswith("_") and not any(hasattr(base, name) for base in bases):
            member = getattr(cls, name)
            if inspect.isroutine(member) or isinstance(member, property | GetSetDescriptorType):
                yield name, member


def public_objects():
    """Each public name, as written after `sw.`, with its object."""
    found = {}
    for prefix, module in [("", sw), *((f"{name}.", attrgetter(name)(sw)) for name in SUBMODULES)]:
        for name in getattr(module, "__all__", dir(module)):
            value = getattr(module, name)
            is_own = f"{module.__name__}.{name}" not in borrowing.NAMES
            if is_own and not name.startswith("_") and not inspect.ismodule(value):
                found[prefix + name] = value
    for name, cls in list(found.items()):
        is_ours = inspect.isclass(cls) and cls.__module__.startswith("stridewise")
        if is_ours and not issubclass(cls, Exception) and name.endswith(cls.__name__):
            found |= {f"{name}.{each}": member for each, member in members_of(cls)}
    # docs/numpy-compatibility.md lists these.
    return {name: value for name, value in found.items() if not borrowing.is_borrowed(value)}


def other_names(name, objects):
    def identity(value):
        return id(getattr(value, "_implementation", getattr(value, "__func__", value)))

    wanted = identity(objects[name])
    return [each for each in objects if each != name and identity(objects[each]) == wanted]


class Default:
    """Prints a default as a user would write it."""

    def __init__(self, value):
        self.value = value

    def __repr__(self):
        if inspect.isclass(self.value):
            return self.value.__name__
        return "..." if repr(self.value).startswith("<") else repr(self.value).replace("'", '"')


def lender_of(value):
    """The library that an object comes from as it is, if any."""
    package = str(getattr(value, "__module__", "")).partition(".")[0]
    return {"numpy": "NumPy", "onnx": "ONNX"}.get(package)


def signature_of(name, value):
    if isinstance(value, sw.ufunc):
        return f"`({', '.join(list(inspect.signature(value).parameters)[: value.nin])})`"
    is_bare = inspect.isclass(value) and issubclass(value, SHOWN_WITHOUT_SIGNATURE)
    if not callable(value) or is_bare or lender_of(value):
        return ""
    parameters = [
        each.replace(
            annotation=each.empty,
            default=each.empty if each.default is each.empty else Default(each.default),
        )
        for each in inspect.signature(value).parameters.values()
    ]
    owner = attrgetter(name.rpartition(".")[0])(sw) if "." in name else sw
    takes_self = inspect.isclass(owner) and not inspect.ismethod(value)
    return f"`{inspect.Signature(parameters[takes_self:])}`"


def summary_of(name, value):
    if value is None or isinstance(value, float | tuple | sw.generic):
        return f"`{reprlib.repr(value)}`."
    if lender_of(value):
        return f"{lender_of(value)}'s own."
    # A ufunc's docstring begins with its signature.
    paragraph = inspect.cleandoc(value.__doc__ or "").split("\n\n")[isinstance(value, sw.ufunc)]
    if not paragraph:
        raise ValueError(f"{name} has no docstring")
    sentence = re.split(r"(?<=\.) (?=[A-Z`])", " ".join(paragraph.split()))[0]
    return re.sub(r"(`.*?`)|\*", lambda match: match[1] or r"\*", sentence)


def entry_of(name, objects):
    value = objects[name]
    others = ", ".join(f"`{each}`" for each in other_names(name, objects))
    entry = f"- **{name}**{signature_of(name, value)}: {summary_of(name, value)}"
    return f"{entry} Also {others}." if others else entry


def rewritten(page):
    """The page with current entries. It raises unless they name each public object once."""
    objects = public_objects()
    listed = ENTRY.findall(page)
    if unknown := [name for name in listed if name not in objects]:
        raise ValueError(f"{PAGE.name} lists what is not public: {unknown}")
    covered = [each for name in listed for each in (name, *other_names(name, objects))]
    if wrong := {name: covered.count(name) for name in objects if covered.count(name) != 1}:
        raise ValueError(f"{PAGE.name} must list each name once, but has {wrong}")
    return ENTRY.sub(lambda match: entry_of(match[1], objects), page)


if __name__ == "__main__":
    try:
        PAGE.write_text(rewritten(PAGE.read_text()))
    except ValueError as error:
        sys.exit(str(error))
