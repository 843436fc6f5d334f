#!/usr/bin/env python3
"""Draw each row's lead over the best peer: race.py | plot.py FILE.svg"""

import re
import sys

import matplotlib.pyplot as plt

ROW = re.compile(r"^(\w+): (\D.*?)  +[\d.].* ([\d.]+)$", re.MULTILINE)


def main():
    rows = ROW.findall(sys.stdin.read())
    groups = list(dict.fromkeys(group for group, _, _ in rows))
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(7, 0.16 * len(rows) + 1), layout="constrained")
    for group in groups:
        places, leads = zip(
            *((i, float(row[2])) for i, row in enumerate(rows) if row[0] == group), strict=True
        )
        axes.barh(places, [lead - 1 for lead in leads], left=1, label=group)
    axes.set_yticks(range(len(rows)), [name for _, name, _ in rows], fontsize=7)
    axes.set(xscale="log", ylim=(len(rows), -1), xlabel="best peer's time / Stridewise's")
    axes.set_xticks(ticks := [0.5, 1, 2, 5, 10, 20, 50], [f"{tick}x" for tick in ticks])
    axes.axvline(1, color="black", linewidth=0.8)
    axes.legend(loc="lower right", fontsize=8)
    figure.savefig(sys.argv[1])


if __name__ == "__main__":
    main()
