"""Draws where a key sends each axis, and which cells it selects."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from ..._core.array import ndarray
from ..key_steps import KeySteps
from .cells import Cells
from .svg import CHARACTER_WIDTH, FAINT, INK, PALE, Canvas

#: One for each item. Index arrays act together, and so share the first.
_COLORS = ("#b4500f", "#1c64b8", "#1b7a4b", "#7d47b5", "#b22f6b", "#0d7480")
_SELECTED = "#ffd166"
_BOX_HEIGHT, _ROW_PITCH, _LABEL_WIDTH = 24, 58, 56
_CELL, _GAP = 24, 12
_MAX_ROWS, _MAX_COLUMNS, _MAX_PANELS, _MAX_WIDTH = 10, 16, 12, 760
#: The cells of a larger result have no room for their numbers.
_MAX_NUMBERED = 1000


def _draw_row(
    canvas: Canvas, y: float, name: str, labels: Sequence[str], colors: Sequence[str], width: float
) -> list[float]:
    """A named row of boxes. Returns the middle of each."""
    canvas.text(0, y + _BOX_HEIGHT / 2, name, 11, FAINT)
    middles = [_LABEL_WIDTH + i * (width + _GAP) + width / 2 for i in range(len(labels))]
    for x, label, color in zip(middles, labels, colors, strict=True):
        canvas.box(x - width / 2, y, width, _BOX_HEIGHT, color)
        canvas.text(x, y + _BOX_HEIGHT / 2, label, 12, INK if color == PALE else "#fff", "middle")
    if not labels:
        canvas.text(_LABEL_WIDTH, y + _BOX_HEIGHT / 2, "no axes", 12, FAINT)
    return middles


def _draw_axes(canvas: Canvas, top: float, explanation: KeySteps) -> float:
    """The array's axes, the key's items and the result's axes, linked. Returns the bottom."""
    steps, others = explanation.steps, itertools.cycle(_COLORS[1:])
    colors = [
        _COLORS[0]
        if isinstance(item, ndarray) or (isinstance(item, int) and step.result_axes)
        else next(others)
        for step, item in zip(steps, explanation._items, strict=True)
    ]
    above, below = (
        [f"axis {axis}: {length}" for axis, length in enumerate(shape)]
        for shape in (explanation.source_shape, explanation.shape)
    )
    items = [step.item for step in steps]
    width = max(map(len, above + items + below), default=0) * 12 * CHARACTER_WIDTH + 14
    rows = [top + i * _ROW_PITCH for i in range(3)]
    sources = _draw_row(canvas, rows[0], "array", above, [PALE] * len(above), width)
    middles = _draw_row(canvas, rows[1], "key", items, colors, width)
    results = _draw_row(canvas, rows[2], "result", below, [PALE] * len(below), width)
    y = rows[2] + _BOX_HEIGHT + 4
    for step, x, color in zip(steps, middles, colors, strict=True):
        for axis in step.axes:
            canvas.link(sources[axis], rows[0] + _BOX_HEIGHT, x, rows[1], color)
        for axis in step.result_axes:
            canvas.link(x, rows[1] + _BOX_HEIGHT, results[axis], rows[2], color)
        y += 18
        canvas.text(_LABEL_WIDTH, y, step.item, 12, color)
        canvas.text(_LABEL_WIDTH + width, y, step.action)
    return y + 8


def _offsets(positions: Sequence[int], pitch: float) -> list[float]:
    """Where each position is drawn: further from the last one if some between are left out."""
    jumps = (pitch + _GAP * (after > before + 1) for before, after in itertools.pairwise(positions))
    return list(itertools.accumulate(jumps, initial=0.0))


class _Panel:
    """A grid of the last two axes."""

    def __init__(self, cells: Cells, is_numbered: bool) -> None:
        self._cells, self._is_numbered = cells, is_numbered
        self._rows, self._columns = [[0], [0], *cells.shown][-2:]
        self._pitch = max(_CELL, len(str(self._columns[-1])) * 9 * CHARACTER_WIDTH + 5)
        self._indent = len(str(self._rows[-1])) * 9 * CHARACTER_WIDTH + 5
        self._xs, self._ys = _offsets(self._columns, self._pitch), _offsets(self._rows, _CELL)
        self.width = self._indent + self._xs[-1] + self._pitch
        self.height = 14 + self._ys[-1] + _CELL

    def draw(self, canvas: Canvas, left: float, top: float, leading: tuple[int, ...]) -> None:
        ndim = len(self._cells.shown)
        left, top = left + self._indent, top + 14
        for column, x in zip(self._columns, self._xs, strict=True) if ndim else ():
            canvas.text(left + x + self._pitch / 2 - 1, top - 7, str(column), 9, FAINT, "middle")
        for row, y in zip(self._rows, self._ys, strict=True):
            middle = top + y + _CELL / 2 - 1
            if ndim > 1:
                canvas.text(left - 4, middle, str(row), 9, FAINT, "end")
            for column, x in zip(self._columns, self._xs, strict=True):
                place = self._cells.place_of((*leading, row, column)[max(2 - ndim, 0) :])
                fill = PALE if place is None else _SELECTED
                canvas.box(left + x, top + y, self._pitch - 2, _CELL - 2, fill)
                if place is not None and self._is_numbered:
                    centre = left + x + self._pitch / 2 - 1
                    canvas.text(centre, middle, str(place), 10, INK, "middle")


def _limits(shape: tuple[int, ...]) -> list[int]:
    """The most positions to show of each axis."""
    limits, panels = [_MAX_COLUMNS, _MAX_ROWS], _MAX_PANELS
    for length in shape[-3::-1]:
        limits.append(min(length, panels, 6))
        panels //= limits[-1]
    return limits[: len(shape)][::-1]


def _draw_cells(canvas: Canvas, top: float, explanation: KeySteps) -> None:
    shape = explanation.source_shape
    cells = Cells(explanation, _limits(shape))
    is_numbered = math.prod(explanation.shape) <= _MAX_NUMBERED
    caption = "selected cells" + ", numbered in the result's order" * is_numbered
    is_partial = tuple(map(len, cells.shown)) != shape
    canvas.text(0, top + 6, caption + " (some positions are left out)" * is_partial, 11, FAINT)
    panel = _Panel(cells, is_numbered)
    heading = 18 if len(shape) > 2 else 0
    width = max(panel.width, len(str(shape[:-2])) * 11 * CHARACTER_WIDTH) + 2 * _GAP
    across = max(int(_MAX_WIDTH // width), 1)
    if len(shape) > 3:
        across = min(across, len(cells.shown[-3]))
    for number, leading in enumerate(itertools.product(*cells.shown[:-2])):
        row, column = divmod(number, across)
        x, y = column * width, top + 20 + row * (heading + panel.height + _GAP)
        if leading:
            canvas.text(x, y + 8, str(list(leading)), 11)
        panel.draw(canvas, x, y + heading, leading)


def _is_known(value: Any) -> bool:
    """False for a named length, or an array without data."""
    if isinstance(value, slice):
        return all(map(_is_known, (value.start, value.stop, value.step)))
    return type(value) in (int, ndarray) or value is None or value is Ellipsis


def draw(explanation: KeySteps) -> str:
    """An SVG picture."""
    canvas = Canvas()
    description = repr(explanation)
    canvas.text(0, 7, description.partition("\n")[0].replace("->", "→"), 14)
    bottom = _draw_axes(canvas, 28, explanation)
    shape = explanation.source_shape
    if all(map(_is_known, shape + explanation._items)) and 0 not in shape:
        _draw_cells(canvas, bottom + 14, explanation)
    return canvas.finish(description)
