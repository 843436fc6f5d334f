"""Derives the polynomials and tables of the vector math routines.

Run it from anywhere, with clang-format on the path. It rewrites coefficients.hpp and tables.hpp
in cpp/src/kernels/math, and prints each fit's error in units of 2**-digits.
"""

from __future__ import annotations

import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np

Real = Any  # mpmath has no type annotations.
Curve = Callable[[Real], Real]

FOLDER = Path(__file__).resolve().parents[1] / "cpp/src/kernels/math"
NODE_COUNT = 120
REWEIGHTINGS = 40


@dataclass(frozen=True)
class Format:
    """A floating-point type of C++."""

    name: str
    digits: int
    exponent_bits: int

    def pick(self, for_float: int, for_double: int) -> int:
        """The argument that goes with this type."""
        return for_float if self.name == "float" else for_double

    def round(self, value: Real) -> Real:
        """The nearest number of this type."""
        return round_to_digits(value, self.digits)

    def split(self, value: Real) -> tuple[Real, Real]:
        """Two parts, the first so short that its product with any exponent is exact."""
        grid = mp.mpf(2) ** (self.exponent_bits - self.digits)
        high = mp.nint(value / grid) * grid
        return high, self.round(value - high)

    def literal(self, value: Real) -> str:
        """The shortest C++ spelling."""
        rounded = float(self.round(value))
        return str(np.float32(rounded)) + "F" if self.name == "float" else repr(rounded)

    def braces(self, values: Iterable[Real]) -> str:
        """An initializer list."""
        return "{" + ", ".join(map(self.literal, values)) + "}"

    def member(self, name: str, values: Iterable[Real]) -> str:
        """The declaration of a constant array."""
        return f"static constexpr {self.name} {name}[] = {self.braces(values)};"


FLOAT = Format("float", 24, 8)
DOUBLE = Format("double", 53, 11)


def round_to_digits(value: Real, digits: int) -> Real:
    """The nearest number with so many significant bits."""
    with mp.workprec(digits):
        return +mp.mpf(value)


def pieces(value: Real, widths: Iterable[int]) -> Iterator[Real]:
    """Numbers of the given widths in bits whose sum is nearest to `value`."""
    for width in widths:
        piece = round_to_digits(value, width)
        value -= piece
        yield piece


def minimax(basis: Any, target: Any) -> Any:
    """Lawson's method: least squares, reweighted by the error until that levels out."""
    emphasis = np.ones(len(target))
    for _ in range(REWEIGHTINGS):
        root = np.sqrt(emphasis)
        solution = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        error = np.abs(basis @ solution - target)
        emphasis *= error / (error.max() or 1) + 1e-3
        emphasis /= emphasis.max()
    return solution


def fit(
    form: Format, label: str, curve: Curve, weight: Curve, span: tuple[Real, Real], count: int
) -> list[Real]:
    """Coefficients, lowest first, that minimize the largest weighted error over `span`.

    They are rounded one at a time, so that the later ones make up for the rounding of the earlier.
    Only residuals need many digits: the corrections are solved for in doubles.
    """
    low, high = map(mp.mpf, span)
    angles = (mp.pi * (i + 0.5) / NODE_COUNT for i in range(NODE_COUNT))
    nodes = [(low + high + (high - low) * mp.cos(angle)) / 2 for angle in angles]
    samples = [(x, curve(x), weight(x)) for x in nodes]
    scale = max(abs(low), abs(high))
    basis = np.array([[float(w * (x / scale) ** k) for k in range(count)] for x, _, w in samples])
    terms = [mp.mpf(0)] * count

    def residual() -> Any:
        return np.array([float(w * (y - mp.polyval(terms[::-1], x))) for x, y, w in samples])

    def improve(first: int) -> None:
        for k, step in enumerate(minimax(basis[:, first:], residual()), first):
            terms[k] += mp.mpf(step) / scale**k

    improve(0)
    for k in range(count):
        improve(k)
        terms[k] = form.round(terms[k])
    print(f"{form.name:6} {label:14} {np.abs(residual()).max() * 2.0**form.digits:.4f}")
    return terms


def series(form: Format) -> Iterator[str]:
    """The members of Coefficients<T>. The weights make errors relative to the result."""

    def member(name: str, curve: Curve, weight: Curve, span: Any, counts: tuple[int, int]) -> str:
        return form.member(name, fit(form, name, curve, weight, span, form.pick(*counts)))

    def odd(name: str, f: Curve, end: Real, counts: tuple[int, int]) -> str:
        def ratio(s: Real) -> Real:
            return f(mp.sqrt(s)) / mp.sqrt(s)

        return member(
            name, lambda s: (ratio(s) - 1) / s, lambda s: s / ratio(s), (0, end**2), counts
        )

    # A rounded quotient can leave a remainder a little beyond its half period.
    half_ln2 = mp.ln2 / 2 + 1e-4
    quarter_pi = mp.pi / 4 + (6e-3 if form is FLOAT else 2e-4)
    yield "// exp(r) = 1 + r + r^2 P(r) for |r| <= ln(2) / 2"
    yield member(
        "exp",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: abs(r) / mp.exp(r) * (abs(r) + 0.1),
        (-half_ln2, half_ln2),
        (5, 10),
    )
    yield "// 2^r = 1 + r P(r) for |r| <= 1/2"
    yield member("exp2", lambda r: (2**r - 1) / r, lambda r: abs(r) / 2**r, (-0.5, 0.5), (6, 11))
    yield "// ln(1 + r) = r - r^2 / 2 + r^3 P(r) for the remainders that LogTable leaves"
    yield member(
        "precise_log",
        lambda r: (mp.log1p(r) - r + r**2 / 2) / r**3,
        lambda r: r**2,
        log_span(),
        (4, 10),
    )
    yield "// cos(r) = 1 + r^2 P(r^2) for |r| <= pi / 4"
    yield member(
        "cos",
        lambda s: (mp.cos(mp.sqrt(s)) - 1) / s,
        lambda s: s / mp.cos(mp.sqrt(s)),
        (0, quarter_pi**2),
        (4, 7),
    )
    yield "// f(r) = r + r^3 P(r^2) for |r| <= pi / 4"
    yield odd("sin", mp.sin, quarter_pi, (3, 6))
    yield odd("tan", mp.tan, quarter_pi, (7, 14))
    yield "// f(r) = r + r^3 P(r^2) for |r| <= 1/2"
    yield odd("arcsin", mp.asin, 0.5, (5, 12))
    yield odd("arctan", mp.atan, 0.5, (5, 12))
    yield "// tanh(r) = r + r^3 P(r^2) for |r| <= 5/8"
    yield odd("tanh", mp.tanh, 0.625, (5, 11))
    yield "// m^(-1/3) = P(m) roughly, for 1 <= m <= 2"
    yield member("inverse_cbrt", lambda m: 1 / mp.cbrt(m), mp.cbrt, (1, 2), (5, 5))
    yield "// 2^(-j/3) = P(j) for j = 0, 1, 2"
    step = 1 / mp.cbrt(2) - 1
    yield form.member("inverse_cbrt_of_power", [1, step - step**2 / 2, step**2 / 2])
    yield "// Constants as sums. The leading parts are short, to make their multiples exact."
    yield form.member("ln2", form.split(mp.ln2))
    yield form.member("quarter_pi", pieces(mp.pi / 4, [form.digits - 3, form.digits]))
    yield "// pi / 2 in parts of full width, for fused multiplication"
    yield form.member("half_pi", pieces(mp.pi / 2, [form.digits] * 3))
    if form is DOUBLE:
        yield "// pi / 2 in parts whose multiples by 25-bit integers are exact, except the last"
        head = form.round(mp.pi / 2)
        parts = [*pieces(head, [27, 27]), *pieces(mp.pi / 2 - head, [28, 53])]
        yield form.member("half_pi_unfused", parts)


def log_rows() -> Iterator[tuple[Real, Real, Real]]:
    """The reciprocal, and the least and greatest remainder, of each row of LogTable.

    Row j % 16 serves the mantissas m with round(15 m) = j. A reciprocal with b bits after the
    point makes the remainder m * reciprocal - 1 exact as long as that stays within 2^(1 - b).
    """
    for j in [*range(16, 31), 15]:
        ends = max(1, (j - mp.mpf(0.501)) / 15), min(2, (j + mp.mpf(0.501)) / 15)
        candidates = []
        for bits in (5, 6):
            for numerator in range(2 ** (bits - 1), 2**bits + 1):
                reciprocal = mp.mpf(numerator) / 2**bits
                low, high = (m * reciprocal - 1 for m in ends)
                # The rows on either side of a power of two must add nothing to the remainder.
                allowed = j not in (15, 30) or reciprocal * j == 15
                if allowed and max(-low, high) <= 2.0 ** (1 - bits):
                    candidates.append((max(-low, high), reciprocal, low, high))
        yield min(candidates)[1:]


def log_span() -> tuple[Real, Real]:
    """The range of all remainders."""
    _, lows, highs = zip(*log_rows(), strict=True)
    return min(lows), max(highs)


def log_table(form: Format, base: Real) -> Iterator[str]:
    """The members of LogTable<T, base>."""
    slope = 1 / mp.log(base)
    highs, lows = zip(*(form.split(-mp.log(row[0]) * slope) for row in log_rows()), strict=True)
    terms = fit(
        form,
        f"log base {float(base):.3g}",
        lambda r: slope * (mp.log1p(r) - r) / r**2,
        lambda r: abs(r) / slope,
        log_span(),
        form.pick(4, 9),
    )
    yield "alignas(64) " + form.member("high", highs)
    yield "alignas(64) " + form.member("low", lows)
    yield form.member("of_two", form.split(mp.ln2 * slope))
    yield form.member("slope", pieces(slope, [form.digits] * 2))
    yield form.member("series", terms)


def tanh_piece(start: Real, end: Real) -> list[Real]:
    """The center of an interval, then six coefficients in the distance from it."""
    if start >= 10:
        return [0, 1, 0, 0, 0, 0, 0]
    label = f"tanh to {float(end):.3g}"
    if start == 0:
        terms = fit(FLOAT, label, lambda r: (mp.tanh(r) - r) / r**2, lambda r: r, (0, end), 4)
        return [0, 0, 1, *terms]
    # Moving the center to where tanh is all but a float saves the constant term's rounding error.
    center = FLOAT.round(mp.atanh(FLOAT.round(mp.tanh((start + end) / 2))))
    terms = fit(
        FLOAT,
        label,
        lambda r: mp.tanh(center + r),
        lambda r: 1 / mp.tanh(center + r),
        (start - center, end - center),
        6,
    )
    return [center, *terms]


def tanh_table() -> Iterator[str]:
    """The members of TanhTable."""
    edges = [mp.ldexp(4 + i % 4, i // 4 - 6) for i in range(33)]
    first_row = int(np.float32(edges[0]).view(np.uint32) >> 21) % 32
    rows = [tanh_piece(edges[i] if i else 0, edges[i + 1]) for i in range(32)]
    centers, *terms = zip(*(rows[(i - first_row) % 32] for i in range(32)), strict=True)
    yield "alignas(64) " + FLOAT.member("center", centers)
    lists = ", ".join(map(FLOAT.braces, terms))
    yield f"alignas(64) static constexpr float series[][32] = {{{lists}}};"


def struct(head: str, members: Iterable[str]) -> str:
    """A struct's definition."""
    return "\n".join([head + " {", *members, "};"])


def coefficients() -> Iterator[str]:
    """The declarations of coefficients.hpp."""
    yield "/// Polynomials P, lowest power first.\ntemplate <class T> struct Coefficients;"
    for form in (FLOAT, DOUBLE):
        yield struct(f"template <> struct Coefficients<{form.name}>", series(form))


def tables() -> Iterator[str]:
    """The declarations of tables.hpp."""
    reciprocals = DOUBLE.braces(row[0] for row in log_rows())
    yield (
        "/// Row round(15 m) % 16 is near 1 / m, and so short that m * reciprocal - 1 is exact.\n"
        f"template <class T> alignas(64) inline constexpr T log_reciprocals[16] = {reciprocals};"
    )
    yield "enum class Base : std::uint8_t { e, two, ten };"
    yield (
        "/// In this base, -log(log_reciprocals) = high + low, log(2) = of_two[0] + of_two[1],\n"
        "/// and log(1 + r) = (slope[0] + slope[1]) r + r^2 series(r).\n"
        "template <class T, Base base> struct LogTable;"
    )
    for form in (FLOAT, DOUBLE):
        for name, base in (("e", mp.e), ("two", 2), ("ten", 10)):
            head = f"template <> struct LogTable<{form.name}, Base::{name}>"
            yield struct(head, log_table(form, base))
    yield (
        "/// tanh in 32 pieces, four to a binade up to 16, with the first reaching down to zero.\n"
        "/// Bits 21 to 25 of a float pick its piece, a polynomial in the distance from `center`.\n"
    ) + struct("struct TanhTable", tanh_table())


def write(name: str, declarations: Iterable[str]) -> None:
    """Writes one header."""
    namespace = "stridewise::kernels::STRIDEWISE_TARGET::math"
    parts = [
        "// Written by tools/fit_math_constants.py: change that script, not this file.\n"
        "#pragma once",
        '#include "kernels/vectors/vector.hpp"',
        f"namespace {namespace} {{",
        *declarations,
        f"}}  // namespace {namespace}\n",
    ]
    (FOLDER / name).write_text("\n\n".join(parts))
    subprocess.run(["clang-format", "-i", FOLDER / name], check=True)


if __name__ == "__main__":
    mp.mp.prec = 200
    write("coefficients.hpp", coefficients())
    write("tables.hpp", tables())
