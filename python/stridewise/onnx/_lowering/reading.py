"""`a[key]`."""

from collections.abc import Sequence
from typing import Any

from ..._core.creation import arange
from ..._routines.closeness import array_equal
from .._model import forms
from .._model.wire import INT64_MAX, Length, Wire, apply
from .registry import lowers
from .selection import Group, Labelled, nonzero, select
from .slices import take_slices


def counts_along(index: Wire, length: Length) -> int | None:
    """The axis, counted from the back, if `index` is `arange(length)` among axes of length 1."""
    axes = [axis - index.ndim for axis, n in enumerate(index.shape) if n == length]
    if not axes or forms.size(index.shape) != length:
        return None
    while inputs := index.made_by("Unsqueeze", "Reshape"):
        index = inputs[0]
    if index.constant is not None:
        is_range = array_equal(index.constant.ravel(), arange(index.constant.size))
    else:
        bounds = index.made_by("Range")
        is_range = bool(bounds) and all(
            forms.vector([bounds[i]]) is forms.vector([i // 2]) for i in (0, 2)
        )
    return axes[0] if is_range else None


def _along_one_axis(x: Labelled, group: Group) -> int | None:
    """The axis, if the group is what `take_along_axis` makes: all others are taken in order."""
    ndim = x.wire.ndim
    if list(x.labels) != group.taken or len(group.made) != ndim:
        return None
    picking = [
        axis
        for axis, (index, length) in enumerate(zip(group.positions, x.wire.shape, strict=True))
        if counts_along(index, length) != axis - ndim
    ]
    return picking[0] if len(picking) == 1 else None


def read_group(x: Labelled, group: Group) -> Labelled:
    axes = x.axes(group.taken)
    first = axes[0]
    in_place = (*x.labels[:first], *group.made, *x.labels[first + len(axes) :])
    if group.mask:
        mask = forms.flatten(group.mask)
        if len(axes) == x.wire.ndim:
            return Labelled(forms.compress(x.wire, mask, None), in_place)
        return Labelled(
            forms.compress(forms.merge(x.wire, first, len(axes)), mask, first), in_place
        )
    if len(axes) == 1:
        return Labelled(forms.gather(x.wire, group.indices[0], first), in_place)
    if (axis := _along_one_axis(x, group)) is not None:
        indices = forms.expand(group.positions[axis], group.shape)
        # GatherElements broadcasts neither its indices nor its data.
        data = forms.expand(
            x.wire, [*group.shape[:axis], x.wire.shape[axis], *group.shape[axis + 1 :]]
        )
        picked = apply("GatherElements", data, indices, axis=axis, shape=group.shape)
        return Labelled(picked, group.made)
    rest = x.others(group.taken)
    shape = [*group.shape, *x.lengths(rest)]
    picked = apply("GatherND", forms.to_front(x.wire, axes), group.tuples, shape=shape)
    return Labelled(picked, (*group.made, *rest))


@lowers("get_item")
def get_item(a: Wire, key: Sequence[Any], indexing: int) -> Wire:
    selection = select(a, key, indexing)
    x = selection.source
    known = {label: i for label, i in selection.points.items() if isinstance(i, int)}
    slices = selection.slices | {
        label: slice(i, min(i + 1, INT64_MAX) or None, 1) for label, i in known.items()
    }
    sliced = take_slices(x.wire, {x.labels.index(label): item for label, item in slices.items()})
    x = Labelled(forms.squeeze(sliced, x.axes(list(known))), x.others(list(known)))
    for label, position in selection.points.items():
        if isinstance(position, Wire):
            x = read_group(x, Group((), [label], [position]))
    for group in selection.groups:
        x = read_group(x, group)
    return x.arranged(range(selection.ndim))


@lowers("nn.index_select")
def index_select(a: Wire, axis: int, index: Wire) -> Wire:
    picked = forms.gather(
        a if a.ndim else forms.flatten(a), forms.flatten(index), axis % (a.ndim or 1)
    )
    return picked if a.ndim else forms.squeeze(picked, [0])


@lowers("nonzero")
def nonzero_positions(a: Wire) -> list[Wire]:
    return [forms.gather(nonzero(a), axis, 0) for axis in range(a.ndim)]
