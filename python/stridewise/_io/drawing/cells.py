"""Which few cells of an array to show for a key, and where each lands in the result."""

import math
from collections.abc import Sequence

from ..._core.array import ndarray
from ..._core.conversion import asarray
from ..._routines.indexing.positions import flatnonzero
from ..._routines.indexing.taking import nonzero, where
from ..._routines.manipulation.joining import stack
from ..._routines.manipulation.shapes import broadcast_arrays
from ..._routines.ordering.sets import isin, unique
from ..key_steps import KeySteps


class Cells:
    """Its work grows with the key's arrays, and not with the array that is indexed."""

    def __init__(self, explanation: KeySteps, limits: Sequence[int]) -> None:
        shape, result = explanation.source_shape, explanation.shape
        self._is_empty = 0 in result
        #: For each axis that no array indexes, its positions and their step in the flat result.
        self._ranges: dict[int, tuple[range, int]] = {}
        arrays: dict[int, ndarray] = {}
        self._joint_step = 0
        for step, item in zip(explanation.steps, explanation._items, strict=True):
            steps = [math.prod(result[axis + 1 :]) for axis in step.result_axes]
            if isinstance(item, ndarray):
                parts = (nonzero(item) if item.ndim else ()) if item.dtype == bool else (item,)
                for axis, part in zip(step.axes, parts, strict=True):
                    positions = part.astype("int64")
                    arrays[axis] = where(positions < 0, positions + shape[axis], positions)
                self._joint_step = steps[-1] if steps else 0
            elif isinstance(item, int):
                self._ranges[step.axes[0]] = range(shape[step.axes[0]])[item:][:1], 0
            elif item is not None:
                taken = item if isinstance(item, slice) else slice(None)
                for axis, distance in zip(step.axes, steps, strict=True):
                    self._ranges[axis] = range(shape[axis])[taken], distance
        selected = {axis: positions for axis, (positions, _) in self._ranges.items()}
        firsts = {axis: array.flat[: limits[axis]].tolist() for axis, array in arrays.items()}
        #: For each axis, the positions to draw, in order.
        self.shown = [
            _worth_showing(length, selected.get(axis, firsts.get(axis, ())), limits[axis])
            for axis, length in enumerate(shape)
        ]
        self._array_axes = list(arrays)
        self._points = self._shown_points(arrays)

    def _shown_points(self, arrays: dict[int, ndarray]) -> dict[tuple[int, ...], int]:
        """Where each shown point first occurs among those that the index arrays name."""
        if not arrays or self._is_empty:
            return {(): 0}
        is_shown = asarray(True)
        for axis, array in arrays.items():
            is_shown = is_shown & isin(array, self.shown[axis])
        places = flatnonzero(is_shown)
        points = stack([each.flat[places] for each in broadcast_arrays(*arrays.values())], 1)
        points, firsts = unique(points, return_index=True, axis=0)
        return dict(zip(map(tuple, points.tolist()), places[firsts].tolist(), strict=True))

    def place_of(self, cell: Sequence[int]) -> int | None:
        """A shown cell's first position in the flattened result, if the key selects it."""
        point = self._points.get(tuple(cell[axis] for axis in self._array_axes))
        if point is None or self._is_empty:
            return None
        place = point * self._joint_step
        for axis, (positions, distance) in self._ranges.items():
            if cell[axis] not in positions:
                return None
            place += positions.index(cell[axis]) * distance
        return place


def _worth_showing(length: int, selected: Sequence[int], limit: int) -> list[int]:
    """All positions of a short axis; else both ends of it and of the selection, with neighbours."""
    if length <= limit:
        return list(range(length))
    wanted = [*selected[:1], *selected[-1:], 0, length - 1]
    wanted += [position + side for position in wanted[:2] for side in (-1, 1)]
    wanted += [position + side for position in selected[:limit] for side in (0, 1)]
    return sorted([each for each in dict.fromkeys(wanted) if 0 <= each < length][:limit])
