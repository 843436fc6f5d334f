"""Records a choice between two regions."""

from __future__ import annotations

from typing import Any

from .._meta.recording import record_all
from .._meta.scope import Value
from .leaves import Leaf
from .regions import Joiner, Region, finish
from .trees import Tree


def record_branches(predicate: Value, tree: Tree, results: dict[Region, list[Leaf]]) -> Any:
    """The results of the region that is taken, which is the first if the predicate holds."""
    joiner = Joiner("the results of both branches of cond()")
    # What either branch writes outside itself is one more result of both.
    cells = list({cell: None for region in results for cell in region.written})
    for region, leaves in results.items():
        leaves += [Leaf(region.written.get(cell, cell.value)) for cell in cells]
    joined = list(map(joiner.join, *results.values()))
    branches = [
        region.graph(name, (), results[region], joined)
        for region, name in zip(results, ("if_true", "if_false"), strict=True)
    ]
    record_all("cond", (predicate, *branches), tuple(leaf.value for leaf in joined))
    return finish(tree, joined, cells)
