#!/usr/bin/env python3
"""Write the tables and the plot of docs/performance.md, and the README's table.

It reads the files of `race.py --json`: one of a default run, and one of a run on one thread.

    report.py DEFAULT.json ONE_THREAD.json
"""

import json
import math
import re
import statistics
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from workloads import BOTH, COMPILED, IN_ONE_PROCESS, N

ROOT = Path(__file__).parents[2]
PEERS = {"numpy": "NumPy", "torch": "PyTorch", "numexpr": "numexpr", "numba": "Numba", "jax": "JAX"}
TITLES = {
    "index": "Indexing",
    "copy": "Copying and joining",
    "elementwise": "Elementwise operations",
    "reduce": "Reductions",
    "sort": "Sorting and searching",
    "linalg": "Products and linear algebra",
    "nn": "Pooling, padding and other calls from PyTorch",
    "medium": "Calls on 20,000 elements",
    "small": "Calls on 64 elements",
    "chain": "Chains of operations",
    "chain, jit": "Chains under `sw.jit`",
    "program": "Short programs",
    "program, jit": "Short programs under `sw.jit`",
}
#: Under this lead, a row counts as a loss.
LEVEL = 0.95
#: The bytes that a memory-bound row must read and write in float32.
MOVED = {
    ("index", "gather rows"): 2 * 50_000 * 256,
    ("index", "mask select"): 7 * N,
    ("index", "mask fill"): 5 * N,
    ("index", "scatter rows"): 2 * 50_000 * 256,
    ("copy", "copy"): 8 * N,
    ("copy", "strided copy"): 3 * N,
    ("copy", "transposed copy"): 8 * N,
    ("copy", "concatenate"): 16 * N,
    ("elementwise", "add"): 12 * N,
    ("elementwise", "add in place"): 12 * N,
    ("elementwise", "add row"): 8 * N,
    ("elementwise", "add transposed"): 12 * N,
    ("elementwise", "short inner axis"): 6 * N,
    ("elementwise", "compare"): 9 * N,
    ("elementwise", "where"): 13 * N,
    ("elementwise", "exp"): 8 * N,
    ("reduce", "sum"): 4 * N,
    ("reduce", "sum down"): 4 * N,
    ("reduce", "max across"): 4 * N,
    ("reduce", "argmax"): 4 * N,
    ("reduce", "std"): 4 * N,
    ("reduce", "cumsum"): 8 * N,
    ("nn", "index_select rows"): 2 * 50_000 * 256,
    ("nn", "reflection pad"): 4 * 16 * 64 * (56 * 56 + 62 * 62),
    ("chain, jit", "multiply-add"): 16 * N,
    ("chain, jit", "distance"): 12 * N,
    ("chain, jit", "stencil"): 8 * N,
    ("chain, jit", "squared error"): 8 * N,
}


class Timing(NamedTuple):
    first: float
    later: float


class Result(NamedTuple):
    """A row, with Stridewise's times and each peer's."""

    group: str
    name: str
    dtype: str
    own: Timing
    peers: dict[str, Timing]

    @property
    def best(self) -> str:
        return min(self.peers, key=lambda peer: self.peers[peer].later)

    def lead(self, peer: str | None = None) -> float:
        """Over that peer, by default the best. NaN if it did not run."""
        timing = self.peers.get(peer or self.best)
        return timing.later / self.own.later if timing else math.nan


def results_of(rows: list[dict[str, Any]]) -> list[Result]:
    results = []
    for row in rows:
        times = {library: Timing(*pair) for library, pair in row["seconds"].items()}
        peers = {library: times[library] for library in PEERS if library in times}
        for subject, suffix in ("stridewise", ""), ("jit", ", jit"):
            if subject in times and peers:
                group = row["group"] + suffix
                results.append(Result(group, row["name"], row["dtype"], times[subject], peers))
    return sorted(results, key=lambda result: list(TITLES).index(result.group))


def by_group(results: list[Result]) -> dict[str, list[Result]]:
    return {each.group: [r for r in results if r.group == each.group] for each in results}


def times(lead: float) -> str:
    return "" if math.isnan(lead) else f"{lead:.2f}x" if lead >= 0.1 else f"{lead:.1g}x"


def mean(leads: Iterable[float]) -> str:
    known = [lead for lead in leads if not math.isnan(lead)]
    return times(statistics.geometric_mean(known)) if known else ""


def first_lead(result: Result, timing: Timing | None) -> float:
    """Of a first call over NumPy's first call."""
    theirs = result.peers.get("numpy")
    return theirs.first / timing.first if theirs and timing else math.nan


def table(header: Sequence[str], lines: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = ["---" if i < text_columns else "--:" for i in range(len(header))]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, rule, *lines])


def group_table(results: list[Result], one_thread: Sequence[Result] = ()) -> str:
    header = ["Group", "Rows", "Over the best peer", "Median", "Worst", f"Rows under {LEVEL}"]
    header += ["Over NumPy", "First call", "One thread"]
    lines = []
    for group, rows in by_group(results).items():
        leads = [row.lead() for row in rows]
        # One call of a few microseconds cannot be timed.
        is_timed = group not in IN_ONE_PROCESS
        lines.append(
            [
                *(group, str(len(rows)), mean(leads), times(statistics.median(leads))),
                *(times(min(leads)), str(sum(lead < LEVEL for lead in leads))),
                mean(row.lead("numpy") for row in rows),
                mean(first_lead(row, row.own) for row in rows if is_timed),
                mean(row.lead("numpy") for row in one_thread if row.group == group),
            ]
        )
    return table(header, lines)


def compiler_table(results: list[Result]) -> str:
    groups, lines = by_group(results), []
    for library, title in {"jit": "`sw.jit`", "numba": "Numba", "jax": "JAX"}.items():
        cells = [title]
        for group in COMPILED:
            rows = groups.get(f"{group}, jit", [])
            pairs = [(r, (r.peers | {"jit": r.own}).get(library)) for r in rows]
            cells.append(mean(r.peers["numpy"].later / t.later for r, t in pairs if t))
            cells.append(mean(first_lead(*pair) for pair in pairs))
        lines.append(cells)
    return table(["Over NumPy", "Chains", "First call", "Programs", "First call"], lines)


def readme_table(results: list[Result]) -> str:
    lines = []
    for group, rows in by_group(results).items():
        leads = [row.lead() for row in rows]
        means = mean(row.lead("numpy") for row in rows), mean(leads)
        lines.append([TITLES[group], str(len(rows)), *means, times(statistics.median(leads))])
    return table(["Work", "Rows", "Over NumPy", "Over the best peer", "The same, median"], lines)


def microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:,.0f}" if seconds >= 1e-4 else f"{seconds * 1e6:.2f}"


def row_table(results: list[Result]) -> str:
    found = {(r.group, r.name, r.dtype or BOTH[0]): r for r in results}
    rates = {
        key: moved / found[(*key, BOTH[0])].own.later
        for key, moved in MOVED.items()
        if (*key, BOTH[0]) in found
    }
    lines = []
    for key in dict.fromkeys((r.group, r.name) for r in results):
        cells = list(key)
        for dtype in BOTH:
            if r := found.get((*key, dtype)):
                best = f"{times(r.lead())} {PEERS[r.best]}"
                cells += [microseconds(r.own.later), times(r.lead("numpy")), best]
            else:
                cells += [""] * 3
        is_rated = key in rates and ("copy", "copy") in rates
        lines.append([*cells, f"{rates[key] / rates['copy', 'copy']:.0%}" if is_rated else ""])
    columns = [title for dtype in BOTH for title in (f"{dtype}, µs", "Over NumPy", "Over the best")]
    return table(["Group", "Row", *columns, "Of a copy"], lines, 2)


def machine_text(machine: dict[str, Any]) -> str:
    titles = PEERS | {"python": "Python"}
    versions = ", ".join(f"{titles[k]} {v}" for k, v in machine["versions"].items())
    return (
        f"Measured on {machine['cores']} cores ({machine['processor']}, "
        f"{machine['instruction set'].upper()}), with\n{versions}.\n"
    )


def plot(results: list[Result], path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "stridewise"}
    groups = by_group(results)
    figure, axes = plt.subplots(figsize=(7, 0.3 * len(groups) + 1), layout="constrained")
    for dtype, shift, label in ("float32", -0.2, None), ("float64", 0, None), ("", 0.2, "other"):
        rows = [row for row in results if row.dtype == dtype]
        places = [list(groups).index(row.group) + shift for row in rows]
        axes.scatter([row.lead() for row in rows], places, s=12, label=label or dtype)
    axes.set_yticks(range(len(groups)), list(groups))
    axes.set(xscale="log", ylim=(len(groups), -1), xlabel="best peer's time / Stridewise's")
    axes.set_xticks(ticks := [0.2, 0.5, 1, 2, 5, 10, 20, 50], [f"{tick}x" for tick in ticks])
    axes.axvline(1, color="black", linewidth=0.8)
    axes.legend(loc="lower right", fontsize=8)
    figure.savefig(path, metadata={"Date": None})


def fill(page: Path, parts: dict[str, str]) -> None:
    """Replaces the paragraph after each part's comment."""
    text = page.read_text()
    for name, part in parts.items():
        comment = f"<!-- tests/benchmarks/report.py writes the {name}. -->\n\n"
        before, found, after = text.partition(comment)
        if not found:
            sys.exit(f"{page} lacks {comment}")
        text = before + comment + part + re.sub(r"\A(.+\n)+", "", after)
    page.write_text(text)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    runs = [json.loads(Path(name).read_text()) for name in sys.argv[1:]]
    results, one_thread = (results_of(run["rows"]) for run in runs)
    parts = {
        "machine": machine_text(runs[0]["machine"]),
        "groups": group_table(results, one_thread),
        "compilers": compiler_table(results),
        "rows": row_table(results),
    }
    fill(ROOT / "docs" / "performance.md", parts)
    fill(ROOT / "README.md", {"table": readme_table(results)})
    plot(results, ROOT / "docs" / "performance.svg")


if __name__ == "__main__":
    main()
