"""A canvas that grows to fit its boxes, lines and text."""

from html import escape

INK = "#1f2933"
FAINT = "#66727f"
PALE = "#e9edf1"
#: Wide enough for a character of any common monospaced font, as a share of its size.
CHARACTER_WIDTH = 0.62
_MARGIN = 14


class Canvas:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._width = self._height = 0.0

    def _add(self, part: str, right: float, bottom: float) -> None:
        self._parts.append(part)
        self._width, self._height = max(self._width, right), max(self._height, bottom)

    def box(self, x: float, y: float, width: float, height: float, fill: str) -> None:
        size = f'width="{width:g}" height="{height:g}"'
        self._add(f'<rect x="{x:g}" y="{y:g}" {size} rx="3" fill="{fill}"/>', x + width, y + height)

    def text(
        self, x: float, y: float, text: str, size: int = 12, fill: str = INK, anchor: str = "start"
    ) -> None:
        """`y` is the middle of the line."""
        reach = {"start": 1, "middle": 0.5, "end": 0}[anchor] * len(text) * size * CHARACTER_WIDTH
        style = f'font-size="{size}" fill="{fill}" text-anchor="{anchor}"'
        part = f'<text x="{x:g}" y="{y + size * 0.35:g}" {style}>{escape(text)}</text>'
        self._add(part, x + reach, y + size / 2)

    def link(self, x0: float, y0: float, x1: float, y1: float, stroke: str) -> None:
        """A curve that leaves and arrives vertically."""
        middle = (y0 + y1) / 2
        path = f"M{x0:g} {y0:g}C{x0:g} {middle:g} {x1:g} {middle:g} {x1:g} {y1:g}"
        self._add(f'<path d="{path}" fill="none" stroke="{stroke}" stroke-width="2"/>', x1, y1)

    def finish(self, description: str) -> str:
        """On a background of its own, so that it reads in dark themes too."""
        width, height = round(self._width) + 2 * _MARGIN, round(self._height) + 2 * _MARGIN
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" '
            f'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">'
            f"<title>{escape(description)}</title>"
            f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>'
            f'<g transform="translate({_MARGIN} {_MARGIN})">{"".join(self._parts)}</g></svg>'
        )
