"""Takes the places that a staged statement changes across its edge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any

from .._graph.places import ABSENT, Global, Place, Snapshot, Variable
from .._graph.reach import names_in
from .._meta.scope import Cell
from .._source.jumps import RESULT
from ..exceptions import NoDataError
from .aliases import Origins
from .context import context
from .forms import Form, MismatchError, Packed, Same
from .sequences import has_run

_READ_OR_HARMLESS = ("__init__", "__post_init__", "__call__", "__repr__", "__eq__")
_ADVICE = (
    "give it one dtype and number of axes on every path and before a loop, as np.zeros(shape, "
    "dtype) does"
)


class Crossing:
    """The form of each place. A variable that has none is unbound, so that only a use fails."""

    def __init__(self, snapshot: Snapshot, private: Sequence[str]) -> None:
        self._snapshot, self._private = snapshot, private
        self.forms: dict[Place, Form] = {}
        self._lost: set[Variable] = set()
        #: The forms that copy a list or dict which may have another name, and the older ones.
        self._shared: dict[Form, list[Any]] = {}

    def widen(self, place: Place, *values: Any) -> bool:
        """Whether its form had to change to hold these. The first is from before a loop."""
        if place in self._lost:
            return False
        old = self.forms.get(place)
        try:
            self.forms[place] = self._widened(place, old, values)
        except MismatchError as error:
            self._lose(place, f"after a traced branch or loop, {_title(place)} is {error}")
            return True
        return self.forms[place] is not old

    def _widened(self, place: Place, form: Form | None, values: Sequence[Any]) -> Form:
        if isinstance(place, Global):
            raise MismatchError("changed, which a graph cannot do")
        is_absent = any(value is ABSENT for value in values)
        if is_absent and not isinstance(place, Variable):
            raise MismatchError("there or not")
        if is_absent and isinstance(place, Variable):
            if id(place.cell) in context().lost:
                raise MismatchError("unknown")
            if place.name in self._private:
                raise MismatchError("set on some paths only")
        if form is None:
            form = Form() if is_absent else Same(values[0])
        for value in values:
            form = form.widened(value)
        return form

    def _lose(self, place: Place, reason: str) -> None:
        if not isinstance(place, Variable):
            raise NoDataError(f"{reason}: use a local variable, and {_ADVICE}")
        if not reason.endswith(" is unknown"):
            context().lost[id(place.cell)] = place.cell, place.name, f"{reason}: {_ADVICE}"
        self.forms.pop(place, None)
        self._lost.add(place)

    def pack(self, values: Mapping[Place, Any]) -> list[Packed]:
        """A place that is not among the values has the one from before."""
        before = self._snapshot.before
        given = {place: values.get(place, before[place]) for place in self.forms}
        self._note_shared(given)
        return [each for place, form in self.forms.items() for each in form.pack(given[place])]

    def _note_shared(self, values: Mapping[Place, Any]) -> None:
        remade = [each for place, form in self.forms.items() for each in form.remade(values[place])]
        counts = Counter(id(container) for _, container in remade)
        for form, container in remade:
            if id(container) in self._snapshot.reach.objects:
                self._shared.setdefault(form, []).append(container)
            elif counts[id(container)] > 1:
                self._shared.setdefault(form, [])

    def origins(self, packed: Packed) -> Origins:
        aliases, known = context().aliases, self._snapshot.reach.objects

        def is_old(a: Any) -> bool:
            return id(a) in known or id(getattr(a, "base", a)) in known

        return frozenset().union(*(aliases.origins_of(a, is_old(a)) for a in packed.sources))

    def unpack(self, leaves: Iterable[Any], origins: Iterable[Origins]) -> None:
        """Stores the leaves in the places."""
        remaining = iter(leaves)
        cells: list[Cell | None] = []
        for place, form in self.forms.items():
            place.set(form.unpack(remaining, cells))
        for variable in self._lost:
            variable.set(ABSENT)
        for cell, each in zip(cells, origins, strict=True):
            if cell is not None:
                context().aliases.link(cell, each)

    def finish(self) -> None:
        for owner in self._snapshot.reach.owners if context().has_runs else ():
            _check_readers(owner)
        # A variable that may be an older list or dict holds a copy now, so neither may change.
        for place, outermost in self.forms.items():
            for form, new in outermost.remade(place.get()):
                if form in self._shared:
                    self._watch(place, new, self._shared[form])

    def _watch(self, place: Place, new: Any, old: list[Any]) -> None:
        for each in (*old, new):
            context().aliases.watch(each)
        if any(getattr(p, "container", None) is each for p in self.forms for each in old):
            raise NoDataError(
                f"a traced branch or loop both changes and replaces what {place.title} holds: "
                "only change it, or only assign new lists"
            )


def _check_readers(owner: Any) -> None:
    """A property or an operator's method runs as it is, and would miscount a traced length."""
    is_instance = type(owner).__dictoffset__ and not isinstance(owner, type | ModuleType)
    names = {name for name, value in vars(owner).items() if has_run(value)} if is_instance else ()
    for kind in type(owner).__mro__ if names else ():
        for title, member in vars(kind).items():
            is_operator = title.startswith("__") and title not in _READ_OR_HARMLESS
            function: Any = member if is_operator else getattr(member, "fget", None)
            if hasattr(function, "__code__") and set(names_in(function.__code__)) & set(names):
                raise NoDataError(
                    f"{kind.__name__}.{title} uses a list whose length is traced: make it a plain "
                    "method, or keep the list in a local variable"
                )


def _title(place: Place) -> str:
    return "the function's result" if getattr(place, "name", None) == RESULT else place.title
