"""Writing through a group of index arrays, which may name a position more than once.

ONNX leaves repeated positions undefined unless a scatter reduces, and ONNX Runtime's ScatterND
races on them even then. So ScatterND only ever gets distinct positions.
"""

import math
from collections.abc import Callable, Sequence

from ..._routines.indexing import taking
from ..._routines.manipulation.shapes import broadcast_arrays
from ..._routines.mathematics import reductions
from .._model import forms
from .._model.choices import equal, is_nan, where, wrapped
from .._model.control import loop_while, type_of, varying
from .._model.wire import BOOL, Length, Wire, apply, as_length, as_wire, cast, constant
from .selection import Group, Labelled
from .slices import take_range
from .sorting import top_k


def _is_ascending(index: Wire) -> bool:
    """Whether an index surely holds distinct positions from the front."""
    if inputs := index.made_by("Gather"):
        return bool(inputs[0].made_by("NonZero")) and inputs[0].shape[0] == 1 and not inputs[1].ndim
    bounds = [as_length(bound) for bound in index.made_by("Range")]
    return bool(bounds) and all(isinstance(n, int) and n >= 0 for n in bounds[::2])


def is_distinct(group: Group, lengths: Sequence[Length]) -> bool:
    """Whether the group names no position twice, at any size."""
    shape, positions = group.shape, group.positions
    if group.mask or forms.size(shape) in (0, 1):
        return True
    if any(index.shape == shape and _is_ascending(index) for index in positions):
        return True
    columns = []
    for index, length in zip(positions, lengths, strict=True):
        known = index.constant
        if known is not None and isinstance(length, int):
            known = taking.where(known < 0, known + length, known)
        # Positions from both ends may meet, at some length.
        if known is not None and (reductions.all(known < 0) or reductions.all(known >= 0)):
            columns.append(known)
    rows = list(zip(*(each.ravel().tolist() for each in broadcast_arrays(*columns)), strict=True))
    return len(set(rows)) == forms.size(shape)


def flat_positions(group: Group, lengths: Sequence[Length]) -> Wire:
    """A vector of positions along the merged axes. They may count from the end."""
    if len(lengths) == 1:
        return forms.flatten(group.positions[0])
    flat: Length = 0
    for index, length in zip(group.positions, lengths, strict=True):
        # The look-up wraps negative positions, and fails on one that would spill into another row.
        checked = forms.gather(forms.positions_along(length), forms.expand(index, group.shape), 0)
        flat = checked if flat == 0 else flat * length + checked
    return forms.flatten(as_wire(flat))


def _ends_of_runs(ordered: Wire, last: bool) -> Wire:
    """Whether each element of a sorted vector is the first, or the last, of its equals."""
    changes = ~equal(take_range(ordered, 1, None), take_range(ordered, None, -1))
    edge = constant([True])
    marks = forms.concat([changes, edge] if last else [edge, changes], 0)
    return take_range(marks, None, ordered.shape[0])


def rows_of(values: Labelled, x: Labelled, group: Group) -> Wire:
    """The values, broadcast to a row for each position of the group."""
    rest = x.others(group.taken)
    if not values.varies_along(group.made):
        shape = [forms.size(group.shape), *x.lengths(rest)]
        return forms.expand(values.arranged(rest, broadcasts=True), shape)
    arranged = values.arranged((*group.made, *rest), broadcasts=True)
    return forms.merge(forms.expand(arranged, [*group.shape, *x.lengths(rest)]), 0, len(group.made))


def scatter_rows(x: Wire, tuples: Wire, rows: Wire) -> Wire:
    return apply("ScatterND", x, tuples, rows, shape=x.shape)


def scatter(x: Labelled, group: Group, values: Labelled, distinct: bool = False) -> Wire:
    """`x` with values at the group's positions. Of those for one position, the last stays."""
    axes, lengths, rest = x.axes(group.taken), x.lengths(group.taken), x.others(group.taken)
    tuples = group.tuples
    if distinct or is_distinct(group, lengths):
        arranged = values.arranged((*group.made, *rest), broadcasts=True)
        rows = forms.expand(arranged, [*group.shape, *x.lengths(rest)])
    else:
        flat = as_wire(wrapped(flat_positions(group, lengths), forms.size(lengths)))
        ordered, order = top_k(flat, flat.shape[0], 0)
        kept = forms.compress(order, _ends_of_runs(ordered, last=True), 0)
        tuples = forms.gather(forms.merge(tuples, 0, len(group.made)), kept, 0)
        if values.varies_along(group.made):
            rows = forms.gather(rows_of(values, x, group), kept, 0)
        else:
            arranged = values.arranged(rest, broadcasts=True)
            rows = forms.expand(arranged, [*kept.shape, *x.lengths(rest)])
    return forms.from_front(scatter_rows(forms.to_front(x.wire, axes), tuples, rows), axes)


def reduce_rows(x: Wire, flat: Wire, rows: Wire, reduction: str) -> Wire:
    """Combines each row into `x` at its position, with one of ONNX's reductions."""
    indices = forms.expand(forms.unsqueeze(flat, range(1, rows.ndim)), rows.shape)

    def combined(data: Wire, updates: Wire, how: str) -> Wire:
        return apply("ScatterElements", data, indices, updates, reduction=how, shape=x.shape)

    result = combined(x, rows, reduction)
    if reduction in ("max", "min") and x.is_float:
        # The runtime forgets a NaN.
        has_nan = combined(cast(is_nan(x), "int32"), cast(is_nan(rows), "int32"), "max")
        return where(cast(has_nan, BOOL), math.nan, result)
    return result


def update_rows(x: Wire, flat: Wire, update: Callable[[Wire, Wire], Wire]) -> Wire:
    """Replaces rows by `update(rows, their places in flat)`, as often as `flat` names each.

    A round takes the first occurrence of every position, so their order is kept.
    """
    keys = as_wire(wrapped(flat, x.shape[0]))

    def one_round(x: Wire, pending: Wire) -> list[Wire]:
        is_first = _ends_of_runs(forms.gather(keys, pending, 0), last=False)
        now, later = forms.compress(pending, is_first, 0), forms.compress(pending, ~is_first, 0)
        places = forms.gather(flat, now, 0)
        rows = update(forms.gather(x, places, 0), now)
        updated = scatter_rows(x, forms.unsqueeze(places, [1]), rows)
        return [as_wire(later.shape[0]) > 0, updated, later]

    _, order = top_k(keys, flat.shape[0], 0)
    going = as_wire(flat.shape[0]) > 0
    return loop_while(going, [x, order], [type_of(x), varying(order)], one_round)[0]
