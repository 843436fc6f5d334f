"""Corners of Python's statements and calls that the random programs do not write."""

import sys
import warnings

import numpy as np
import pytest
from jitted import compare, define

# The body of a function of a matrix `x`, a vector `v` and an integer `n`.
BODIES = [
    "del x; return x",
    "y = x * 2; del y; return y",
    "for i in range(0): pass\nreturn i",
    "for i in range(3): i += 5\nreturn i",
    "for i in range(3): n += 1; del i\nreturn n",
    "for i in range(n): n -= 1\nreturn n, i",
    "for i in range(0, 3, 0): pass",
    "for i in range(v[1]): pass",
    "for x[0, 0] in v: pass",
    "for e in v: v[-1] += e\nreturn e",
    "for row in x: row += 1; x = x * 2\nreturn row, x",
    "for e in v.sum(): pass",
    "items = [1]\nfor e in items:\n if e < 5: items.append(e + 1)\nreturn items",
    "pairs = zip(v, x)\nfor a in pairs: break\nreturn list(pairs)",
    "for a, b in zip(v, v[1:], strict=True): n += 1",
    "for i, e in enumerate(v, 2**63 - 2): n = i\nreturn n",
    "fs = []\nfor i in range(3): fs.append(lambda: x * i)\nreturn [f() for f in fs]",
    "y = x + 1\ndef g():\n nonlocal y\n y = y * 2\nz = y - 1; g(); return y, z",
    "y = x * 2\nrows = (y[i] + n for i in range(2))\nn = 7; y = x; return list(rows)",
    "try: x[99999]\nexcept IndexError as e: y = x + 1\nreturn y, e",
    "try: return x * 2\nfinally: x += 1",
    "for i in range(3):\n try: continue\n finally: x[i] = i",
    "try: n // 0\nexcept ZeroDivisionError: x[99999]",
    "try: n // 0\nexcept ZeroDivisionError:\n x += 1\n raise",
    "match n:\n case 3 if v[1] > 0: x += 1\n case _: x -= 1",
    "return n + (n := 5) + n",
    "n += (n := 5); return n",
    "v[(n := 1)] += n; return n",
    "n, v[n] = 1, 9; return n",
    "def g():\n x[...] = 5\n return 1\nreturn x * 2 + g() + x",
    "y = x * 2; x.shape = (-1,); return y, x + 1",
    "y = x + 1; x.flags.writeable = False; x[0] = y[0]",
    "y = v * 2; v.sort(); v[::-1].sort(); return y",
    "y = x + 1; memoryview(v)[0] = 9.0; return y, v + 1",
    "y = v + 1; z = y[1:]; y.resize(2)",
    "y = v + 1; y.resize(2); return y",
    "y = v + 1; z = y; w = y[:]; return y is z, w.base is y, [y, z]",
    "t = (v * 2,); t[0] += 1",
    "t = [v * 2]; u = t; u += [1]; return t",
    "y = (x\n  / 0\n  + x[\n 99999])",
    "return (x\n  .sum(\n axis=5))",
    "return x.sum(0, axis=0)",
    "return xp.zeros(-1)",
    "return xp.zeros(3, shape=3)",
    "return (lambda a, b: a)(x)",
    "return (lambda *a, **k: (a, k))(*v[:2], n, **{'y': x + 1})",
    "def g(a, into=[]):\n into.append(a + 1)\n return into\ng(1); return g(v)",
    "return max(v), min(1, True), max(1, 1.0), min(v[1], 1), max(float('nan'), 1), sum(v)",
    "return True + True, -True, ~(n > 0) if n < 0 else True & True, True / True, abs(False)",
    "return 2**-1, (-8) ** 0.5, 0.0**0, 7 // -2, -7 % 2.0, -0.0 % 5, 2**53 + 1 == 2.0**53",
    "return x[()], x[0, 0, ...], x[None, 0, 0], x[True], x[0, 0][()], x[0, 0, ...] + 1",
    "z = x[0, 0, ...]; z += 1; s = x[0, 0]; s += 1; return z, s",
    "return x[[0, 1]], x[[0, 1], [1, 0]], x[(0, 1),], x[[]], x[xp.array(1)]",
    "x[[0, 0]] += 1; v[[1, 1]] = 4, 5",
    "if x: return 1",
    "x @= xp.eye(x.shape[1]); return x",
    "v[:3] = [1, x[0, 1], True]; x[:, :2] = (7, 8); x[:2] = [v, v + 1]",
    "v[:2] = [[1, 2]]",
    "v[:2] = [1, 2, 3]",
    "v[:2] = [1j, 2]",
    "items = [1.0, 2.0]; items += v[:2]; v[:2] += [1, 2]; return items",
    "d = {}\nfor i in range(9): d[i % 4] = d.get(i, 0) + v[1]\nreturn d, 2 in {2}, 3 in set(d)",
    "return [e * n for e in v[:5] if e > 1 if e != 3], [row + 1 for row in x[:3]]",
    "return [(i, j) for i in range(n) for j in range(i)]",
    "return [[x[i, j] for j in range(i)] for i in (1, 2)]",
    "i = 7; r = [i for i in range(i)]; return i, r, [n for n in range(n)], n",
    "v = [v[i] + len(v) for i in range(2)]; return v",
    "return [a * b for i, (a, b) in enumerate(zip(v, x[0])) if i < 3]",
    "return [f'{i}{j}' for i in range(2) for j in 'ab']",
    "return [{j: i for j in range(i)} for i in (1, 2)]",
    "return [f() for f in [lambda: i for i in range(3)]], [sum(i for _ in 'ab') for i in (1, 2)]",
    "return [v[i * 99999] for i in range(2)]",
    "return [[\n 1 / v[j]\n for j in range(i)]\n for i in range(3)\n]",
    "return [[\n n // j\n for j in range(i)]\n for i in range(3)\n]",
    "return [e for e in n]",
    "return [e for i in range(2) for e in i]",
    "return [a for a, b in x]",
    "r = [y for _ in range(n)]; y = 1",
    "r = [y for _ in range(n)]; y = 1; return lambda: y",
    "return [j for i in range(2) if j for j in range(2)]",
    "return [1 for x[0, 0] in v]",
    "return [print(i) or x[0].fill(i) or x[0] * 2 for i in range(2)]",
    "return sum([[str(i * j).count('1') + n for j in range(400)][-1] for i in range(9)])",
    "return [len(str(i + j)) + n for i in range(30) for j in range(i, 300) if j % 7][::99]",
    "return [repr(e) for e in {i: 0 for i in range(999)}][::99]",
    "return [int(str(i)) // (900 - i) for i in range(999)]",
    "try: r = [n // i for i in (1, 0)]\nexcept ArithmeticError: r = [n for i in (1, 0)]\nreturn r",
    "for e in v[:99]:\n if e % 3 > 1: n += 2\nreturn n",
    "for i in range(99):\n if n & 1: n = (n >> 1) ^ 99\n else: n >>= 1\n n += i\nreturn n",
    "for i in range(99):\n if not i % 7 and i: n = n << 9\n else: n = i - 1 | n\nreturn n",
    "for i in range(99):\n if i % 2: n = n - i\n else: n = n >> 200 - 3 * i\nreturn n",
    "k = xp.uint8(n)\nfor i in range(300):\n if i < 200: k = k ^ i\n else: k += 9\nreturn k",
    "k = xp.int8(n)\nfor i in range(99):\n if i & 4: n = k + i\n else: n = i & 5\nreturn n",
    "for i in range(9):\n if i > 2: n = n + m\n m = i if i < 6 else 0.5\nreturn n",
    "return [q for i in range(1) for j in 'ab' for q in [i] for i in range(999) if repr(i)][-1]",
    "import math as m; return m.floor(v[1]), m.pi * v",
]


@pytest.mark.usefixtures("thresholds")
@pytest.mark.parametrize("body", BODIES)
def test_a_corner_behaves_as_in_plain_python(body, xp):
    text = "def f(x, v, n):\n " + body.replace("\n", "\n ")
    for rows, columns in ((3, 4), (30, 700)):
        x, v = np.arange(rows * columns * 1.0).reshape(rows, columns), np.arange(columns * 1.0)
        jitted = compare(define(text, xp=xp)["f"], x, v, 3, xp=xp)
        assert (jitted.cache_size() == 0) == ("resize" in body and sys.version_info >= (3, 14))


def test_a_warning_from_folding_a_constant_is_not_repeated():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        function = define("def f(x):\n return x + (~True if x.size == 0 else 1)")["f"]
    assert compare(function, np.ones(3)).cache_size() == 1
