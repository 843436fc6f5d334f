#!/usr/bin/env python3
"""Write the tables and the plot of docs/performance.md from the files of `race.py --json`.

report.py DEFAULT.json ONE_THREAD.json AVX2.json
"""

import json
import math
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
LIBRARIES = ("stridewise", "numpy", "torch", "numexpr")
N = 1 << 22
# The bytes that a memory-bound row must read and write.
MOVED = {
    "index: gather rows": 2 * 50_000 * 256,
    "index: mask select": 7 * N,
    "index: mask fill": 5 * N,
    "index: scatter rows": 2 * 50_000 * 256,
    "index: nonzero": 5 * N,
    "index: strided copy": 3 * N,
    "index: transposed copy": 8 * N,
    "index: reverse channels": 2 * 1080 * 1920 * 3,
    "elementwise: add": 12 * N,
    "elementwise: add in place": 12 * N,
    "elementwise: add row": 8 * N,
    "elementwise: add transposed": 12 * N,
    "elementwise: short inner axis": 6 * N,
    "elementwise: mixed dtypes": 20 * N,
    "elementwise: compare": 9 * N,
    "elementwise: where": 13 * N,
    "elementwise: cast": 5 * 1080 * 1920 * 3,
    "elementwise: floor divide": 8 * N,
    "elementwise: float16 multiply": 4 * N,
    "elementwise: exp float32": 8 * N,
    "reduce: sum": 4 * N,
    "reduce: sum down": 4 * N,
    "reduce: max across": 4 * N,
    "reduce: argmax": 4 * N,
    "reduce: std": 8 * N,
    "reduce: cumsum": 16 * N,
    "nn: index_select rows": 2 * 50_000 * 256,
    "nn: reflection pad": 4 * 16 * 64 * (56 * 56 + 62 * 62),
    "jit: multiply-add": 16 * N,
    "jit: distance": 24 * N,
    "jit: stencil": 8 * N,
    "jit: squared error": 8 * N,
    "memory: copy": 8 * N,
}


def label(row):
    return f"{row['group']}: {row['name']}"


def lead(row):
    own, *peers = (row["seconds"].get(library, math.inf) for library in LIBRARIES)
    return min(peers) / own


def table(header, lines, text_columns):
    rule = ["---" if i < text_columns else "--:" for i in range(len(header))]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, rule, *lines])


def group_table(default, one_thread, avx2):
    header = ["Group", "Over the best peer", "Worst row", "Over NumPy", "One thread", "AVX2"]
    lines = []
    for group, figures in default.items():
        others = [run[group]["numpy"] for run in (default, one_thread, avx2)]
        lines.append([group, *(f"{x:.2f}x" for x in (figures["best"], figures["worst"], *others))])
    return table(header, lines, 1)


def microseconds(seconds):
    if seconds == math.inf:
        return ""
    return f"{seconds * 1e6:,.0f}" if seconds >= 1e-4 else f"{seconds * 1e6:.2f}"


def row_table(rows):
    rates = {
        label(row): MOVED[label(row)] / row["seconds"]["stridewise"]
        for row in rows
        if label(row) in MOVED
    }
    header = ["Group", "Row", "Stridewise", "NumPy", "PyTorch", "numexpr", "Lead", "Of a copy"]
    lines = []
    for row in rows:
        times = [microseconds(row["seconds"].get(library, math.inf)) for library in LIBRARIES]
        share = f"{rates[label(row)] / rates['memory: copy']:.0%}" if label(row) in rates else ""
        lines.append([row["group"], row["name"], *times, f"{lead(row):.2f}x", share])
    return table(header, lines, 2)


def plot(rows, path):
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "stridewise"}
    figure, axes = plt.subplots(figsize=(7, 0.16 * len(rows) + 1), layout="constrained")
    for group in dict.fromkeys(row["group"] for row in rows):
        places = [i for i, row in enumerate(rows) if row["group"] == group]
        axes.barh(places, [lead(rows[i]) - 1 for i in places], left=1, label=group)
    axes.set_yticks(range(len(rows)), [row["name"] for row in rows], fontsize=7)
    axes.set(xscale="log", ylim=(len(rows), -1), xlabel="best peer's time / Stridewise's")
    axes.set_xticks(ticks := [0.5, 1, 2, 5, 10, 20, 50], [f"{tick}x" for tick in ticks])
    axes.axvline(1, color="black", linewidth=0.8)
    axes.legend(loc="lower right", fontsize=8)
    figure.savefig(path, metadata={"Date": None})


def main():
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    runs = [json.loads(Path(name).read_text()) for name in sys.argv[1:]]
    text = PAGE.read_text()
    for new in group_table(*(run["groups"] for run in runs)), row_table(runs[0]["rows"]):
        header = re.escape(new.partition("\n")[0])
        text, count = re.subn(rf"{header}\n(\|.*\n)+", new, text)
        if count != 1:
            sys.exit(f"{PAGE} has no table that starts with {new.splitlines()[0]}")
    PAGE.write_text(text)
    plot(runs[0]["rows"], PAGE.with_suffix(".svg"))


if __name__ == "__main__":
    main()
