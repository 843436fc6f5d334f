"""A jitted function needs no more memory, stack or copies than the plain one."""

from types import SimpleNamespace

import numpy as np
import pytest
from child import run_python
from jitted import check, compare, is_interpreted

import stridewise as sw

PRELUDE = "import resource, sys, numpy as np, stridewise as sw\n"


def output_of_script(folder, text):
    (folder / "script.py").write_text(PRELUDE + text)
    process = run_python(folder / "script.py")
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


@pytest.mark.plain_build("freed memory is held back there")
def test_waiting_work_does_not_keep_every_temporary(tmp_path):
    text = """
@sw.jit
def add_up(x, turns):
    total = np.zeros(2 * len(x))
    for _ in range(turns):
        total = total + np.concatenate((x, x))
    return total

x, peak = np.ones(500_000), lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
add_up(x, 2)
before = peak()
assert add_up(x, 45)[0] == 45
print((peak() - before) * 1024 // (2 * x.nbytes))
"""
    assert int(output_of_script(tmp_path, text)) < 16


@pytest.mark.plain_build("frames are several times as large there")
def test_deep_recursion_ends_in_an_error(tmp_path):
    text = """
@sw.jit
def depth(n):
    return 1 + depth(n - 1) if n else 0

print(depth(450))
sys.setrecursionlimit(10**6)
try:
    depth(200_000)
except RecursionError:
    print("refused")
"""
    assert output_of_script(tmp_path, text).split() == ["450", "refused"]


def test_text_that_grows_in_place_changes_no_other_name():
    def describe(x):
        text, kept = "", []
        for i in range(len(x)):
            earlier = text
            text += f"{x[i] * 2},"
            text += "."
            if i % 3 == 0:
                kept.append(text)
            text += text[:2]
        text += text
        return text, earlier, kept

    check(describe, np.arange(20.0), xp=np)


def test_an_array_can_be_resized_in_an_assignment():
    def grow(x):
        own = x * 2
        _ = own.resize(5)
        return own

    compare(grow, np.ones(3), xp=np)


def quotients(a):
    for _ in range(20):
        b = 1 / a + a
    return b


def total_mass(bodies):
    total = 0
    for body in bodies:
        total += body.mass
    return total


@pytest.mark.parametrize(
    ("function", "gaining", "losing"),
    [
        (quotients, np.ones(9), np.zeros(9)),
        (total_mass, [SimpleNamespace(mass=1)] * 99, [SimpleNamespace(mass=1) for _ in range(99)]),
    ],
)
def test_warnings_and_attributes_of_ever_other_objects_count_as_losses(function, gaining, losing):
    def is_ever_left_to_python(argument):
        jitted = sw.jit(function)
        return any(is_interpreted(function, lambda: jitted(argument)) for _ in range(20))

    assert not is_ever_left_to_python(gaining)
    assert is_ever_left_to_python(losing)


def test_typed_code_stops_growing_when_operands_keep_changing_their_types(tmp_path):
    names = [f"x{i}" for i in range(22)]
    text = f"""
def total(a, rows):
    for {", ".join(names)} in rows:
        result = {" + ".join(f"a * ({name} + 1)" for name in names)}
    return result

a, jitted = np.ones((4, 4)), sw.jit(total)
rows = [[(1, 0.5)[i] for i in row] for row in np.random.default_rng(0).integers(0, 2, (9000, 22))]
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
jitted(a, rows[:3000])
before = peak()
print((jitted(a, rows) == total(a, rows)).all(), peak() < 1.5 * before)
"""
    assert output_of_script(tmp_path, text) == "True True"
