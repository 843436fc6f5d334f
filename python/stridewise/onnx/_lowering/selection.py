"""What a key selects, as the engine's planner places it: positions, slices and groups of arrays.

Each step of a read or a write keeps a label on every axis, so that none needs NumPy's rule for
where axes go. An axis that will be in the result has its number there. One that an integer or an
array has yet to take has a negative label.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ... import _engine
from ..._core.creation import full
from .._model import forms
from .._model.choices import broadcast_length, equal
from .._model.wire import BOOL, INT64, Length, Wire, apply, cast
from .slices import is_whole, plain


@dataclass(frozen=True)
class Labelled:
    wire: Wire
    labels: tuple[int, ...]

    def axes(self, labels: Sequence[int]) -> list[int]:
        return [self.labels.index(label) for label in labels]

    def lengths(self, labels: Sequence[int]) -> list[Length]:
        return [self.wire.shape[axis] for axis in self.axes(labels)]

    def others(self, labels: Sequence[int]) -> tuple[int, ...]:
        return tuple(label for label in self.labels if label not in labels)

    def varies_along(self, labels: Sequence[int]) -> bool:
        return any(n != 1 for n in self.lengths([each for each in labels if each in self.labels]))

    def arranged(self, labels: Sequence[int], broadcasts: bool = False) -> Wire:
        """With just these axes. Those that go, and those that come, have length 1.

        For what `broadcasts` next, none is added in front.
        """
        x = forms.squeeze(self.wire, self.axes(self.others(labels)))
        kept = [label for label in self.labels if label in labels]
        x = forms.transpose(x, [kept.index(label) for label in labels if label in kept])
        if broadcasts:
            labels = labels[min(map(labels.index, kept), default=len(labels)) :]
        return forms.unsqueeze(x, [i for i, label in enumerate(labels) if label not in kept])


def nonzero(x: Wire) -> Wire:
    """The positions of the nonzero elements, a row for each axis."""
    return apply("NonZero", cast(x, BOOL), dtype=INT64, shape=[x.ndim, None])


@dataclass
class Group:
    """Index arrays that broadcast together: they take some axes, and make others."""

    made: tuple[int, ...]
    taken: list[int] = field(default_factory=list)
    indices: list[Wire] = field(default_factory=list)  #: Masks, and arrays of int32 or int64.

    @property
    def mask(self) -> Wire | None:
        """The mask, if the group is no more than that."""
        is_mask = len(self.indices) == 1 and self.indices[0].dtype == BOOL
        return self.indices[0] if is_mask else None

    @property
    def positions(self) -> list[Wire]:
        """An int64 array for each axis that it takes."""
        listed = []
        for index in self.indices:
            if index.dtype == BOOL:
                listed += [forms.gather(nonzero(index), axis, 0) for axis in range(index.ndim)]
            else:
                listed.append(cast(index, INT64))
        return listed

    @property
    def shape(self) -> tuple[Length, ...]:
        padded = [(1,) * (len(self.made) - x.ndim) + x.shape for x in self.positions]
        return tuple(functools.reduce(broadcast_length, each) for each in zip(*padded, strict=True))

    @property
    def tuples(self) -> Wire:
        """The positions side by side along a last axis, as GatherND and ScatterND take them."""
        if self.mask:
            return forms.transpose(nonzero(self.mask), [1, 0])
        shape = self.shape
        return forms.stack([forms.expand(x, shape) for x in self.positions], len(shape))


@dataclass
class Selection:
    source: Labelled  #: The array, with one more axis for each 0-d mask.
    own_labels: tuple[int, ...]  #: The labels of the array's own axes.
    ndim: int  #: That of the result.
    points: dict[int, Length]  #: By label, the integers and 0-d arrays.
    slices: dict[int, slice]  #: By label, the slices that leave something out or reverse.
    groups: list[Group]


def _stand_in(item: Any) -> Any:
    """An item of the same kind and rank, which fits axes of length 1."""
    if isinstance(item, Wire):
        is_mask = item.dtype == BOOL
        return full((1,) * item.ndim, is_mask, bool if is_mask else INT64)
    return slice(None) if isinstance(item, slice) else 0 if isinstance(item, int) else item


def _fitted(mask: Wire, lengths: Sequence[Length]) -> Wire:
    """A mask that fails the run unless it fits its axes. As in NumPy, an empty one fits any."""
    if mask.shape == tuple(lengths):
        return mask
    missing = cast(equal(forms.size(mask.shape), 0), INT64) * forms.size(lengths)
    filled = forms.concat([forms.flatten(mask), forms.full([missing], False, BOOL)], 0)
    return forms.reshape(filled, lengths, checks=True)


def select(x: Wire, key: Sequence[Any], indexing: int) -> Selection:
    shape, placements = _engine.plan((1,) * x.ndim, tuple(map(_stand_in, key)), indexing)
    labels = [~axis for axis in range(x.ndim)]
    added: list[int] = []
    points, slices, groups = dict[int, Length](), dict[int, slice](), dict[int, Group]()
    for item, (axis, count, first_made, made) in zip((*key, ...), placements, strict=True):
        if item is Ellipsis or isinstance(item, slice):
            labels[axis : axis + count] = range(first_made, first_made + count)
            if item is not Ellipsis and not is_whole(plain(item), x.shape[axis]):
                slices[first_made] = plain(item)
        elif isinstance(item, Wire) and (item.ndim or item.dtype == BOOL):
            group = groups.setdefault(
                first_made, Group(tuple(range(first_made, first_made + made)))
            )
            group.taken += labels[axis : axis + count]
            if item.dtype != BOOL:
                group.indices.append(item if item.dtype == "int32" else forms.as_index(item))
            elif item.ndim:
                group.indices.append(_fitted(item, x.shape[axis : axis + count]))
            else:
                added.append(~(x.ndim + len(added)))
                group.taken.append(added[-1])
                group.indices.append(forms.unsqueeze(item, [0]))
        elif item is not None:
            points[~axis] = forms.as_position(item)
    source = Labelled(forms.unsqueeze(x, range(len(added))), (*added, *labels))
    return Selection(source, tuple(labels), len(shape), points, slices, list(groups.values()))
