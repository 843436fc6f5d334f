"""A table of source lines, as text for a terminal and as HTML for a notebook."""

from __future__ import annotations

import linecache
import os
from collections.abc import Sequence
from typing import NamedTuple

#: A file's name and a line's number.
Place = tuple[str, int]

_MAX_SOURCE_WIDTH = 56


class Row(NamedTuple):
    place: Place
    figures: Sequence[str]
    note: str = ""

    @property
    def where(self) -> str:
        name = os.path.basename(self.place[0])
        is_cell = not os.path.exists(self.place[0])
        return f"line {self.place[1]}" if is_cell else _printable(f"{name}:{self.place[1]}")

    @property
    def source(self) -> str:
        text = _printable(linecache.getline(*self.place).strip())
        return text if len(text) <= _MAX_SOURCE_WIDTH else f"{text[: _MAX_SOURCE_WIDTH - 3]}..."


def _printable(text: str) -> str:
    """A terminal would obey the control characters."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class Table:
    def __init__(self, title: str, headings: Sequence[str], rows: Sequence[Row]) -> None:
        self.title, self.headings, self.rows = title, headings, rows

    def __repr__(self) -> str:
        if not self.rows:
            return self.title
        lines = [(*self.headings, "line", "source")]
        lines += [(*row.figures, row.where, row.source) for row in self.rows]
        *widths, last, _ = (max(map(len, column)) for column in zip(*lines, strict=True))
        text = [self.title]
        for (*figures, where, source), row in zip(lines, (None, *self.rows), strict=True):
            start = "  ".join(map(str.rjust, figures, widths))
            text.append(f"{start}  {where:{last}}  {source}")
            if row and row.note:
                text.append(f"{' ' * (len(start) + last + 4)}^ {_printable(row.note)}")
        return "\n".join(text)

    def _repr_html_(self) -> str:
        import html

        def cell(text: str, side: str = "left", tag: str = "td", style: str = "") -> str:
            # The class keeps a notebook from taking what stands between dollar signs for TeX.
            looks = f'class="tex2jax_ignore mathjax_ignore" style="text-align:{side}{style}"'
            return f"<{tag} {looks}>{html.escape(text)}</{tag}>"

        lines = [
            [cell(text, "right", "th") for text in self.headings]
            + [cell(text, tag="th") for text in ("line", "source", "")]
        ]
        lines += [
            [cell(text, "right") for text in row.figures]
            + [cell(row.where), cell(row.source, style=";font-family:monospace"), cell(row.note)]
            for row in self.rows
        ]
        rows = "".join(f"<tr>{''.join(line)}</tr>" for line in lines) if self.rows else ""
        return f"<p>{html.escape(self.title)}</p><table>{rows}</table>"
