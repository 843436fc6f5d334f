"""What a notebook shows."""

import math
from xml.etree import ElementTree

import numpy as np
from keys import random_key
from oracle import outcome, random_shape

import stridewise as sw

SVG = "{http://www.w3.org/2000/svg}"


def drawn_cells(explanation):
    """For each cell in the order of drawing: None, or the number on it ("" if it has none)."""
    parts = list(ElementTree.fromstring(explanation._repr_svg_()).find(f"{SVG}g"))
    cells = []
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if part.tag == f"{SVG}rect" and part.get("height") == "22":
            is_numbered = following is not None and following.get("font-size") == "10"
            is_selected = part.get("fill") == "#ffd166"
            cells.append((int(following.text) if is_numbered else "") if is_selected else None)
    return cells


def test_the_picture_marks_what_numpy_selects(rng):
    drawn = 0
    for _ in range(500):
        shape = random_shape(rng, 4, (1, 2, 3, 3))
        key = random_key(rng, shape)
        cells = np.arange(math.prod(shape))
        taken = outcome(cells.reshape(shape).__getitem__, key)
        if isinstance(taken, Exception) or taken.size > 1000:
            continue
        taken = taken.ravel().tolist()
        want = [taken.index(cell) if cell in taken else None for cell in cells]
        assert drawn_cells(sw.explain(shape, key)) == want, (shape, key)
        drawn += 1
    assert drawn > 200


def test_a_huge_array_shows_the_edges_of_the_selection():
    explanation = sw.explain((10**9, 10**9), ([7_000, -2], slice(500, 503)))
    cells = drawn_cells(explanation)
    assert [cell for cell in cells if cell is not None] == [0, 1, 2, 3, 4, 5]
    assert len(cells) < 100
    assert ">499<" in explanation._repr_svg_()
    assert set(drawn_cells(sw.explain((9,) * 12, np.s_[..., ::2]))) == {None, ""}


def test_the_picture_names_axes_and_items():
    picture = ElementTree.fromstring(sw.explain((0, 6), (None, ..., 1))._repr_svg_())
    texts = [each.text for each in picture.iter(f"{SVG}text")]
    assert {"(0, 6) → (1, 0), a view", "axis 1: 6", "None", "picks position 1"} <= set(texts)
    assert len(list(picture.iter(f"{SVG}path"))) == 4


def test_named_lengths_have_axes_but_no_cells():
    explanation = sw.explain(sw.meta(("n", 3)), np.s_[1:, 0])
    assert ">axis 0: n<" in explanation._repr_svg_()
    assert drawn_cells(explanation) == []


def test_a_graph_shows_its_listing():
    graph = sw.trace(lambda x: sw.exp(x[x < 1]), sw.meta(("n",), "float32"))
    listing = ElementTree.fromstring(graph._repr_html_())
    assert "".join(listing.itertext()) == repr(graph)
    assert {"graph", "less", "exp", "return", ": bool[n]"} <= {span.text for span in listing}


def test_a_listing_names_the_options_that_are_in_use():
    graph = sw.trace(lambda x: sw.sort(x.sum(0, keepdims=True)), sw.meta((2, 3)))
    assert "= reduce(add, x, axes=(0,), keepdims=True)\n" in repr(graph)
    assert "= sort(%1, axis=-1)\n" in repr(graph)
