"""einsum equals NumPy's on random expressions."""

import numpy as np
import pytest
from oracle import assert_same, outcome, pick, random_array

import stridewise as sw


def random_expression(rng):
    """Subscripts, and the shapes of their operands."""
    lengths = {letter: pick(rng, (0, 1, 2, 2, 2, 3, 3, 3, 4, 4)) for letter in "abZdE"}
    terms, shapes = [], []
    for _ in range(rng.integers(1, 5)):
        letters = [pick(rng, "abZdE") for _ in range(rng.integers(4))]
        shape = [
            lengths[letter]
            if rng.random() < 0.93 or letters.count(letter) > 1
            else pick(rng, (1, 1, 5))
            for letter in letters
        ]
        if rng.random() < 0.3:
            place = rng.integers(len(letters) + 1)
            letters.insert(place, "...")
            shape[place:place] = pick(rng, ([], [2], [1], [3, 2], [3, 1]))
        terms.append("".join(letters))
        shapes.append(shape)
    text = ",".join(terms)
    if rng.random() < 0.7:
        kept = [
            label
            for label in [*lengths, "..."]
            if label in text and (label == "..." or rng.random() < 0.5)
        ]
        text += " -> " + "".join(rng.permutation(kept))
    return text, shapes


@pytest.mark.parametrize("dtypes", [["bool"], ["int8"], ["uint8", "int64"], ["int16", "f8", "c16"]])
def test_random_expressions(rng, dtypes):
    for _ in range(500):
        text, shapes = random_expression(rng)
        operands = [random_array(rng, shape, pick(rng, dtypes)) for shape in shapes]
        got = outcome(sw.einsum, text, *operands, optimize=pick(rng, (False, True, "optimal")))
        tolerance = 1e-9 if "f8" in dtypes else 0
        want = outcome(np.einsum, text, *operands)
        assert_same(got, want, tolerance, tolerance, f"{text} {shapes}")


@pytest.mark.parametrize("text", ["bij,bjk->kbi", "bij,bjk->ki", "bij,bjk", "...ij,...jk"])
def test_the_same_subscripts_on_other_shapes(rng, text):
    for shape in (2, 4, 5), (1, 4, 5), (2, 1, 5), (2, 3, 5), (3, 4, 5), (2, 4, 0), (4, 5):
        a, b = random_array(rng, (2, 3, 4), "i8"), random_array(rng, shape, "i8")
        assert_same(outcome(sw.einsum, text, a, b), outcome(np.einsum, text, a, b), note=shape)


def test_sublists_paths_and_keywords(rng):
    a, b, c = (rng.integers(9, size=shape) for shape in [(2, 3, 4), (4, 5), (5, 3)])
    for arguments, keywords in [
        ((a, [..., 30, 1], b, [1, 2]), {}),
        ((a, [0, 1, 2], b, [2, 3], [3, 0]), {"order": "F"}),
        (("aij,jk,ki", a, b, c), {"optimize": ["einsum_path", (0, 2), (0, 1)]}),
        (("aij,jk,ki", a, b, c), {"optimize": ["einsum_path", (0, 1, 2)]}),
        (("jk,ki", b, c), {"dtype": "f8"}),
        (("jk,ki", b, c), {"dtype": "i1"}),
        (("jk,ki", b, c), {"dtype": "i1", "casting": "unsafe"}),
        (("jk,ki", b, c), {"optimize": 3.5}),
        ((a, [0, 1, 52]), {}),
    ]:
        want = outcome(np.einsum, *arguments, **keywords)
        assert_same(outcome(sw.einsum, *arguments, **keywords), want, note=keywords)
    out = sw.empty((4, 3))
    assert sw.einsum("jk,ki->ji", b, c, out=out) is out
    assert_same(out, 1.0 * b @ c)


@pytest.mark.parametrize(
    "text",
    ["i", "ijk", "ij,jk", "i1", "ij->k", "ij->ii", "..i", "i...->i", "ii", "ij->i->j", "......"],
)
def test_bad_subscripts(text):
    assert isinstance(outcome(np.einsum, text, np.ones((2, 3))), ValueError)
    with pytest.raises(ValueError, match=r"subscript|operand|'\.\.\.'"):
        sw.einsum(text, sw.ones((2, 3)))


def test_one_operand_without_a_sum_gives_a_writable_view():
    a = sw.zeros((2, 2))
    sw.einsum("ii->i", a)[:] = 1
    sw.einsum("ji", a)[0, 1] = 2
    assert a.tolist() == [[1, 0], [2, 1]]


def test_a_chain_is_never_multiplied_out():
    a = sw.ones((300, 300))
    assert sw.einsum("ab,cd,ef,bc,de->", a, a, a, a, a) == 300.0**6
