"""Random programs do under `jit` exactly what they do without it."""

import pytest
import random_programs
from random_programs import describe, fault_of, mode_of
from random_statements import Program, write_program
from shrinking import shrink

import stridewise as sw

BATCH = 100


@pytest.mark.parametrize("first", range(0, 1500, BATCH))
def test_random_programs_equal_plain_python(first):
    for seed in range(first, first + BATCH):
        program = write_program(seed)
        fault = fault_of(program, mode_of(seed))
        assert fault is None, describe(seed, program, fault)


@pytest.mark.parametrize(
    ("plain", "wrong", "topic"),
    [
        ("return a * 0.0", "return a * -0.0", "values"),
        ("return a[0, 0]", "return float(a[0, 0])", "type"),
        ("return a + 0", "return (a + 0).copy('F')", "strides"),
        ("return a + 0", "return (a + 0)[:]", "owndata"),
        ("return a", "return a[:]", "is"),
        ("a[0] = a[0]", "a[0] = a[1]", "values"),
        ("a / 0", "\n    a / 0", "warnings"),
        ("a[9]", "\n    a[9]", "error"),
        ("rough.append(a * 1)", "rough.append(a * 1.000001)", "values"),
    ],
)
def test_the_comparison_sees_a_small_difference(monkeypatch, plain, wrong, topic):
    def wrongly(function):
        code = random_programs.compiled(f"def main(a):\n    {wrong}\n").co_consts[0]
        function.__code__ = code.replace(co_filename=function.__code__.co_filename)
        function.cache_size = lambda: 1
        return function

    monkeypatch.setattr(sw, "jit", wrongly)
    program = Program(f"def main(a):\n    {plain}\n", {"a": "data((2, 3), 'f8', 'plain', 'C', 0)"})
    mode = random_programs.Mode("np", "np", False, "always", "warn", 1)
    assert topic in fault_of(program, mode).partition("\n")[0]


def test_shrinking_keeps_only_what_fails():
    source = "def main(a, b):\n    for i in range(3):\n        b += 1\n        a[i] = a // 7 + b\n"
    shrunk = shrink(
        Program(source, {"a": "1", "b": "2"}),
        lambda each: "main" in each.source and "a // 7" in each.source,
    )
    assert shrunk.inputs == {"a": "1"}
    assert len(shrunk.source.splitlines()) == 2
