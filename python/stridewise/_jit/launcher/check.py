"""Compares what the machine computes with what NumPy does, line by line."""

from __future__ import annotations

import _thread
import contextlib
import sys
import warnings
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from .tables import Place, Row, Table

if TYPE_CHECKING:
    from ..translation import Translation

_MAX_ROWS = 40
_SILENCE = "ignore", None, Warning, None, 0
#: Their results are whatever the memory held.
_UNDEFINED = ("empty", "empty_like", "ndarray")
#: Their terms may cancel, so that rounding is measured against the terms.
_ADDING = (
    "add",
    "subtract",
    "sum",
    "mean",
    "cumsum",
    "dot",
    "matmul",
    "var",
    "std",
    "convolve",
    "correlate",
    "interp",
    "diff",
    "bincount",
)


class _Line:
    engine_ns: int = 0
    plain_ns: int = 0
    difference: float = 0.0
    fault: str = ""


def _largest(value: Any) -> float:
    np = sys.modules["numpy"]
    if (
        not isinstance(value, float | complex)
        and getattr(value, "dtype", np.dtype(int)).kind not in "fc"
    ):
        return 0.0
    sizes = np.abs(np.asarray(value))
    return float(np.max(sizes, initial=0, where=np.isfinite(sizes)))


def _difference(got: Any, wanted: Any, scale: float) -> tuple[float, str]:
    """The largest difference beside the largest number, and what is wrong if it is no rounding."""
    np = sys.modules["numpy"]
    # The machine makes no named tuple that is only unpacked.
    if type(got) is not type(wanted) and not (type(got) is tuple and isinstance(wanted, tuple)):
        return np.inf, f"a {type(got).__name__} in place of a {type(wanted).__name__}"
    if isinstance(got, tuple):
        return max(
            (_difference(*pair, scale) for pair in zip(got, wanted, strict=True)), default=(0.0, "")
        )
    got, wanted = np.asarray(got), np.asarray(wanted)
    if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
        return np.inf, f"{got.dtype} {got.shape} in place of {wanted.dtype} {wanted.shape}"
    differs = (got != wanted) & ((got == got) | (wanted == wanted))
    if not differs.any():
        return 0.0, ""
    scale = max(scale, _largest(wanted))
    got, wanted = got[differs], wanted[differs]
    gaps = np.nan_to_num(
        abs(got.astype(complex) - wanted.astype(complex)), nan=np.inf, posinf=np.inf
    )
    worst = gaps.argmax()
    is_inexact = got.dtype.kind in "fc"
    difference = float(gaps[worst] / (scale if is_inexact and scale else 1))
    # Half of the digits must agree, since NumPy's own long sums lose about as many.
    if is_inexact and difference <= np.finfo(got.dtype).eps ** 0.5:
        return difference, ""
    return difference, f"{got[worst]} in place of NumPy's {wanted[worst]}"


class _Step(_thread._local):
    """What each thread knows of the instruction that it is checking."""

    def __init__(self) -> None:
        self.quiet: list[Any] = []
        self.scale = 0.0
        self.is_undefined = False


class Checker:
    """The machine calls it around each instruction that it has Python compute too."""

    def __init__(self) -> None:
        self._lines: dict[Place, _Line] = defaultdict(_Line)
        self._step = _Step()

    @property
    def has_failed(self) -> bool:
        return any(line.fault for line in self._lines.values())

    def _line(self, translation: Translation, position: int) -> _Line:
        return self._lines[translation.code.co_filename, translation.line_of(position)]

    def begin(self, translation: Translation, position: int, operands: list[Any]) -> None:
        """The machine's own run gives the warnings."""
        self._step.quiet.append(quiet := sys.modules["numpy"].errstate(all="ignore"))
        quiet.__enter__()
        warnings.filters.insert(0, _SILENCE)  # type: ignore[attr-defined]
        instruction = translation.program.instructions[position]
        is_call = instruction.opcode == "call"
        name = operands[0].__name__ if is_call else instruction.name or instruction.opcode
        self._step.is_undefined = name in _UNDEFINED
        if name in _ADDING:
            terms = [getattr(operands[0], "__self__", None), *operands[1:]] if is_call else operands
            self._step.scale = max(self._step.scale, *map(_largest, terms))

    def end(self, translation: Translation, position: int) -> None:
        with contextlib.suppress(ValueError):
            warnings.filters.remove(_SILENCE)  # type: ignore[attr-defined]
        self._step.quiet.pop().__exit__(None, None, None)

    def timed(self, translation: Translation, position: int, engine_ns: int, plain_ns: int) -> None:
        line = self._line(translation, position)
        line.engine_ns += engine_ns
        line.plain_ns += plain_ns

    def compare(self, translation: Translation, position: int, got: Any, wanted: Any) -> None:
        scale, self._step.scale = self._step.scale, 0.0
        if self._step.is_undefined and translation.program.instructions[position].opcode == "call":
            return
        with sys.modules["numpy"].errstate(all="ignore"):
            difference, fault = _difference(got, wanted, scale)
        line = self._line(translation, position)
        line.difference, line.fault = max(line.difference, difference), line.fault or fault

    def table(self) -> Table:
        lines = {place: line for place, line in self._lines.items() if line.plain_ns}
        chosen = sorted(lines, key=lambda p: (not lines[p].fault, -lines[p].plain_ns))[:_MAX_ROWS]
        rows = [
            Row(
                p,
                (
                    f"{lines[p].plain_ns / max(lines[p].engine_ns, 1):.1f}x",
                    f"{lines[p].difference:.1g}",
                ),
                lines[p].fault,
            )
            for p in sorted(chosen)
        ]
        faults = sum(bool(line.fault) for line in lines.values())
        count = f"{len(lines)} line{'s' * (len(lines) != 1)}"
        title = f"Stridewise: {count} checked against NumPy, {faults} beyond rounding"
        rest = f"; the {len(rows)} that matter most" if len(rows) < len(lines) else ""
        return Table(title + rest, ("gain", "difference"), rows)
