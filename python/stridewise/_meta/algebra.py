"""Simplifies lengths and proves inequalities between them, with SymPy. It is imported on demand.

SymPy's own `Min`, `Max` and `floor` are slow to build and cannot show that `n//2 + (n + 1)//2` is
`n`. So these are functions of ours, split into cases until only polynomials are left for SymPy.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any, TypeAlias

import sympy
from sympy.printing.precedence import PRECEDENCE

from .dim import Dim, Length, postorder, symbol

Expression: TypeAlias = Any

#: Each level can double the cases. What needs more is left undecided.
_MAX_SPLITS = 8
#: Up to this many small sizes are tried one by one.
_MAX_SMALL_SIZES = 8


class _Function(sympy.Function):  # type: ignore[misc]
    is_integer = True

    def _sympystr(self, printer: Any) -> str:
        return f"{type(self).__name__.lower()}({', '.join(map(printer._print, self.args))})"


class Max(_Function):
    def _eval_is_nonnegative(self) -> bool | None:
        return any(each.is_nonnegative for each in self.args) or None


class Min(_Function):
    def _eval_is_nonnegative(self) -> bool | None:
        return all(each.is_nonnegative for each in self.args) or None


class Broadcast(_Function):
    is_nonnegative = True


class Select(_Function):
    @classmethod
    def eval(cls, test: Expression, if_negative: Expression, otherwise: Expression) -> Expression:
        return if_negative if test.is_negative else otherwise if test.is_nonnegative else None

    def _sympystr(self, printer: Any) -> str:
        return "({1} if {0} < 0 else {2})".format(*map(printer._print, self.args))


class Quotient(_Function):
    precedence = PRECEDENCE["Mul"] - 1

    @classmethod
    def eval(cls, dividend: Expression, divisor: Expression) -> Expression:
        return (
            dividend // divisor if dividend.is_Integer and divisor.is_Integer and divisor else None
        )

    def _eval_is_nonnegative(self) -> bool | None:
        return all(each.is_nonnegative for each in self.args) or None

    def _sympystr(self, printer: Any) -> str:
        return "//".join(printer.parenthesize(each, PRECEDENCE["Mul"]) for each in self.args)


def _linear_parts(expression: Expression) -> Iterable[tuple[Expression, Expression, Expression]]:
    """Each way to write it as `rest + weight * function`, where the weight's sign is known."""
    for term in sympy.Add.make_args(expression):
        for factor in sympy.Mul.make_args(term):
            if isinstance(factor, _Function):
                weight = term / factor
                if weight.is_nonnegative or weight.is_nonpositive:
                    yield expression - term, weight, factor


def _holds_for_all_sizes(expression: Expression, select: Select, splits: int) -> bool:
    """A position such as `n - 2` is negative only for a few small sizes."""
    constant, name = select.args[0].as_coeff_Add()
    if name.is_Symbol and name.is_nonnegative and -_MAX_SMALL_SIZES <= constant < 0:
        cases = [{name: size} for size in (name - constant, *map(sympy.Integer, range(-constant)))]
    else:
        cases = [{select: branch} for branch in select.args[1:]]
    return all(is_nonnegative(expression.xreplace(case), splits) for case in cases)


@functools.lru_cache(maxsize=4096)
def is_nonnegative(expression: Expression, splits: int = _MAX_SPLITS) -> bool:
    """Whether it can be shown for all sizes."""
    expression = sympy.expand(expression)
    if expression.is_nonnegative or expression.is_negative or splits == 0:
        return bool(expression.is_nonnegative)
    splits -= 1
    if selects := expression.atoms(Select):
        return _holds_for_all_sizes(expression, min(selects, key=sympy.default_sort_key), splits)
    parts = list(_linear_parts(expression))
    for rest, weight, function in parts:
        if isinstance(function, Broadcast | (Min if weight.is_nonnegative else Max)):
            return all(is_nonnegative(rest + weight * each, splits) for each in function.args)
    for rest, weight, function in parts:
        if isinstance(function, Quotient) and function.args[1].is_Integer and function.args[1] > 0:
            # An integer is not negative if its product with the divisor is above -divisor.
            dividend, divisor = function.args
            scaled = dividend - (divisor - 1) if weight.is_nonnegative else dividend
            return is_nonnegative(divisor * rest + weight * scaled + divisor - 1, splits)
    for rest, weight, function in parts:
        if isinstance(function, Max | Min):
            return any(is_nonnegative(rest + weight * each, splits) for each in function.args)
    return False


def _shortest(*forms: Expression) -> Expression:
    return min(forms, key=lambda form: sum(1 for _ in sympy.preorder_traversal(form)))


def _distributed(expression: Expression) -> tuple[Any, list[Expression]]:
    """`n - min(n, 1)` as `Max, [0, n - 1]`, or else None and the expression."""
    for rest, weight, function in _linear_parts(expression):
        if isinstance(function, Max | Min) and weight.is_Integer:
            is_max = isinstance(function, Max) == bool(weight > 0)
            return Max if is_max else Min, [rest + weight * each for each in function.args]
    return None, [expression]


def _extreme(kind: Any, given: Iterable[Expression]) -> Expression:
    sign = 1 if kind is Max else -1
    kept: list[Expression] = []
    for whole in given:
        inner_kind, inner = _distributed(whole)
        for each in inner if inner_kind is kind else [whole]:
            if not any(is_nonnegative(sign * (other - each)) for other in kept):
                kept = [*(old for old in kept if not is_nonnegative(sign * (each - old))), each]
    kept.sort(key=lambda each: (each.is_Integer, sympy.default_sort_key(each)))
    return kind(*kept) if len(kept) > 1 else kept[0]


def _sum(*terms: Expression) -> Expression:
    total = sympy.Add(*terms)
    kind, inner = _distributed(total)
    forms = [total, sympy.expand(total)]
    return _shortest(*([_extreme(kind, inner)] if kind else []), *forms)


def _quotient(dividend: Expression, divisor: Expression) -> Expression:
    if divisor == 0:
        return Quotient(dividend, divisor)
    exact, denominator = sympy.cancel(dividend / divisor).as_numer_denom()
    if denominator == 1:
        return _shortest(sympy.factor(exact), exact)
    forms = [Quotient(dividend, divisor)]
    if divisor.is_Integer and divisor > 0:
        kind, inner = _distributed(dividend)
        if kind:
            forms.append(_extreme(kind, [_quotient(each, divisor) for each in inner]))
        for rest, weight, function in _linear_parts(dividend):
            if isinstance(function, Quotient) and weight == 1 and function.args[1].is_positive:
                first, by = function.args
                forms.append(_quotient(first + rest * by, by * divisor))
    return _shortest(*forms)


_BUILDERS: dict[str, Any] = {
    "add": _sum,
    "mul": sympy.Mul,
    "floordiv": _quotient,
    "min": lambda *args: _extreme(Min, args),
    "max": lambda *args: _extreme(Max, args),
    "select": Select,
    "broadcast": lambda *args: Broadcast(*sorted(args, key=sympy.default_sort_key)),
}


def _symbol(tree: Dim) -> Expression:
    return sympy.Symbol(tree.name, integer=True, nonnegative=tree.low >= 0 or None)


def _guesses(tree: Dim) -> Iterable[Expression]:
    """Simple expressions that agree with `tree` at the sample sizes."""
    if len(set(tree.samples)) == 1:
        yield sympy.Integer(tree.samples[0])
    for name in map(symbol, sorted(tree.symbols)):
        shift = tree.samples[1] - name.samples[1]
        if tree.samples == tuple(size + shift for size in name.samples):
            yield _symbol(name) + shift
        elif tree.samples == tuple(max(size + shift, 0) for size in name.samples):
            yield Max(_symbol(name) + shift, 0)


def _form_of(tree: Dim) -> Expression:
    if tree.op == "symbol":
        return _symbol(tree)
    form = _BUILDERS[tree.op](*map(simplified, tree.args))
    for guess in _guesses(tree):
        if is_nonnegative(form - guess) and is_nonnegative(guess - form):
            return guess
    return form


def simplified(length: Length) -> Expression:
    if not isinstance(length, Dim):
        return sympy.Integer(length)
    if length.form is None:
        for tree in postorder(length, lambda tree: tree.form is not None):
            tree.form = _form_of(tree)
    return length.form
