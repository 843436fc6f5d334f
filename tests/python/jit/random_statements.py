"""Writes a random program: a function, the functions that it calls, and their inputs."""

import random
from typing import NamedTuple

from random_expressions import Counter, Expressions, Variable, most

SMALL = [(3, 4), (4, 4), (5, 3), (2, 7), (6, 6), (4, 9), (2, 2), (1, 5), (3, 1)]
LARGE = [(23, 29), (3, 700), (600, 3), (40, 40), (5, 2100), (70, 131)]
#: Enough for threads, and for NumPy to reuse its temporaries.
HUGE = [(260, 270), (2, 40000)]
UPDATES = {
    "b": ["&=", "|=", "^="],
    "i": ["+=", "+=", "-=", "^=", "//=", "%=", "|="],
    "f": ["+=", "+=", "-=", "*=", "/="],
    "c": ["+=", "-="],
}
# These may differ in their last bits, so nothing is computed from them.
ROUGH = [
    *("np.exp({F})", "np.log({F})", "np.sin({F})", "np.tanh({F}) * 2 + 1", "np.log1p(abs({F}))"),
    *("np.arctan2({F}, {f})", "np.cos({I})", "1 / (1 + np.exp(-{W}))", "np.power(abs({W}), 1.5)"),
    *("({W} + 0.1j) * (0.3 - 1j)", "abs({W} + 0.7j)", "({W} + 1j) / (2 - 1j)", "np.exp({W} * 1j)"),
]
ROUGH_OF_ARRAYS = [
    *(
        "np.var({W})",
        "{W}.std(axis=-1, keepdims=True)",
        "np.linalg.norm({W})",
        "{W}.var(0, ddof=1)",
    ),
    *("(abs({W}) * 0.1)[..., :100].sum(-1)", "np.mean(abs({W}) / 3)"),
    "(lambda e: e / e.sum(axis=-1, keepdims=True))(np.exp({W}))",
    "(lambda x: (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1))({W})",
]
LINKS = [
    *("({x} {sign} {y})", "({x} * 0.5 {sign} {y})", "-{x}", "{x}", "{x}[::-1]", "{x}.copy()"),
    *("np.roll({x}, 1, {axis})", "np.where({x} > {y}, {x}, 0.5)", "({x} {sign} {y}[0])"),
    *(
        "({x} {sign} {y}[:, :1])",
        "({x} {sign} {y}[-1, 0])",
        "({x} / {y})",
        "{x}[j[:, 0] % len({x})]",
    ),
    *("abs({x}).max({axis}, keepdims=True)", "({x} > {y}).sum({axis}, keepdims=True)"),
    *("{W}.mean({axis}, keepdims=True)", "({x} {sign} abs({y}).min())", "{x}.astype(np.float32)"),
    *("({x} {sign} abs({y}).max(1)[:, None])", "({x} {sign} {W}.sum(0))", "np.zeros_like({x})"),
]
SHIFTS = [("1:", ":-1"), (":-1", "1:"), (":, 1:", ":, :-1"), ("1:-1, :-2", "2:, 2:"), ("0", "-1")]
CAUGHT = ["Exception", "Exception", "(ArithmeticError, RuntimeWarning)", "(IndexError, ValueError)"]


class Program(NamedTuple):
    #: It defines the function `main`.
    source: str
    #: The text that makes each of its arguments, global variables and attributes of `box`.
    inputs: dict


def indented(lines):
    return ["    " + line for line in lines]


class Statements(Expressions):
    def __init__(self, rng, lengths, wildness):
        super().__init__(rng, lengths, wildness)
        self.serial = self.loops = 0
        #: The statement that leaves the function being written.
        self.leave = None
        #: Programs of numbers stress the loops, and runs of whole arrays stress fusion.
        self.style = self.pick(["numbers", "mixed", "chains"])

    def new_name(self, letter):
        self.serial += 1
        return f"{letter}{self.serial}"

    def kind(self):
        return self.pick("ffffffiiiibbc" if self.chance(0.5) else "ffi")

    def depth(self):
        return self.pick([1, 1, 1, 2, 2, 3])

    def shape(self):
        n, m = self.lengths
        if self.style == "chains" and self.chance(0.8):
            return n, m
        if self.chance(0.8 if self.style == "numbers" else 0.2):
            return ()
        if self.counters and self.chance(0.3):
            return (self.pick(self.counters),)
        return self.pick(
            [(n, m), (n, m), (n, m), (m,), (m,), (n,), (n, m - 1), (n - 1, m - 1), (m - 1,), (n, 1)]
        )

    def block(self, count, level, *variables):
        """What a block binds is unknown after it."""
        outer = self.variables
        self.variables = [*outer, *variables]
        lines = [line for _ in range(count) for line in self.statement(level)]
        self.variables = self.variables if self.is_wild(0.1) and not variables else outer
        return indented(lines)

    def body(self, level, *variables):
        return self.block(self.pick([1, 1, 2, 3]), level + 1, *variables)

    def statement(self, level):
        if self.style == "chains" and self.chance(0.45):
            return self.link()
        if self.chance((0.3, 0.25, 0.15, 0)[level]):
            kinds = (
                self.counted,
                self.counted,
                self.iterated,
                self.repeated,
                self.branched,
                self.guarded,
            )
            return self.pick(kinds)(level)
        if level and self.chance(0.12):
            jump = (
                self.pick(["break", "continue"])
                if self.loops and self.chance(0.8)
                else self.leave()
            )
            return [f"if {self.value('b', (), 1)}:", f"    {jump}"]
        kinds = [self.bind] * 4 + [self.rebind] * 3 + [self.write] * 4
        return self.pick(
            [*kinds, self.select, self.select, self.unpack, self.effect, self.rough, self.listed]
        )()

    def declare(self, kind, shape):
        name = self.new_name("v")
        if all(isinstance(length, int) for length in shape):
            self.variables.append(Variable(name, kind, shape))
        return name

    def link(self):
        """A step among a few whole arrays, which soon depend on each other in every way."""
        names = [v.name for v in self.variables if v[1:] == ("f", self.lengths, False)]
        if not names:
            return self.bind()
        x, y, z = names[-1], self.pick(names), self.pick(names)
        x, y = (x, y) if self.chance(0.6) else (y, x)
        axis, sign = self.pick([0, 1, -1]), self.pick("+-*")
        value = self.pick(LINKS).format(
            x=x, y=y, axis=axis, sign=sign, W=self.whole(self.lengths, 0)
        )
        if self.chance(0.55):
            value = f"{z} {sign} {value}" if "keepdims" in value or self.chance(0.5) else value
            return [f"{self.declare('f', self.lengths)} = {value}"]
        if self.chance(0.25):
            a, b = self.pick(SHIFTS)
            return [f"{z}[{a}] {self.pick(['=', '+='])} {x}[{b}] {sign} {y}[{self.pick([a, b])}]"]
        return [
            self.pick(
                ["{}[...] = {}", "{}[:] = {}", "{} += {}", "{} *= {}", "{}[::-1] = {}"]
            ).format(z, value)
        ]

    def bind(self):
        kind, shape = self.kind(), self.shape()
        value = self.value(kind, shape, self.pick([0, 1, 2, 2, 3]))
        name = self.declare(kind, shape)
        if shape and kind != "b" and self.chance(0.08):
            blank = self.pick(
                [f"np.empty({shape}, np.{self.dtype(kind)})", f"np.empty_like({value})"]
            )
            # No name is bound to it until it is filled.
            return [f"{name} = np.positive({value}, out={blank})"]
        return [f"{name} = {value}"]

    def rebind(self):
        free = [v for v in self.variables if not v.is_fixed]
        numbers = [v for v in free if not v.shape]
        name, kind, shape, _ = self.pick(numbers if numbers and self.style == "numbers" else free)
        if self.chance(0.5):
            return [f"{name} = {self.value(kind, shape, self.depth())}"]
        value = self.value(kind, self.narrowed(shape), self.depth())
        return [f"{name} {self.pick(UPDATES[kind])} {value}"]

    def store(self, target, kind, shape):
        sign = self.pick(UPDATES[kind]) if self.chance(0.5) else "="
        given = self.pick("fib") if self.is_wild(0.5) else kind
        return f"{target} {sign} {self.value(given, self.narrowed(shape), self.depth())}"

    def write(self):
        kind, shape = self.kind(), self.shape()
        target = self.view(kind, shape)
        if target is None:
            return self.bind()
        if shape and self.chance(0.15):
            forms = ["np.add({X}, {x}, out=%s)", "np.maximum({X}, {x}, %s)", "np.copyto(%s, {x})"]
            forms.append("np.divide({X}, {x}, out=%s, where={X} != 0)")
            fill = f"{target}.fill({self.value(kind, (), 1)})"
            return [self.pick([fill, self.fill(self.pick(forms) % target, kind, shape, 1)])]
        return [
            self.store(
                target if target[-1] == "]" else target + self.pick(["[:]", "[...]"]), kind, shape
            )
        ]

    def select(self):
        arrays = [v for v in self.variables if v.shape and v.kind in "fi"]
        if not arrays:
            return self.bind()
        name, kind, shape, _ = self.pick(arrays)
        if self.chance(0.35):
            count = self.pick([2, shape[0]])
            return [
                self.store(f"{name}[{self.indices((count,), shape[0])}]", kind, (count, *shape[1:]))
            ]
        mask, value = self.new_name("m"), self.value("b", shape, self.depth())
        other, number = self.value(kind, shape, 0), self.value(kind, (), 0)
        forms = [
            f"{name}[{mask}] = {number}",
            f"{name}[{mask}] {self.pick(UPDATES[kind])} {number}",
            f"{name}[{mask}] = {name}[{mask}] * 2 + {other}[{mask}]",
            f"{name}[{mask}] = {number} / {other}[{mask}]",
            f"{name}[~{mask}] -= {other}[~{mask}]",
            f"log.append({name}[{mask}] + 1)",
            f"log.append(({self.whole(shape, 0)}[{mask}].sum(), np.nonzero({mask})))",
            f"{name}[np.where({mask})] = {number}",
        ]
        return [f"{mask} = {value}", self.pick(forms)]

    def unpack(self):
        kind, shape = self.kind(), self.shape()
        a, b = self.view(kind, shape), self.view(kind, shape)
        if a and b and a[-1] == b[-1] == "]" and self.chance(0.4):
            return [f"{a}, {b} = {b}, {a}"]
        alike = [v.name for v in self.variables if v[1:] == (kind, shape, False)]
        if len(alike) > 1 and self.chance(0.5):
            a, b = self.rng.sample(alike, 2)
            return [f"{a}, {b} = {b}, {self.value(kind, shape, 1)}"]
        if self.chance(0.2):
            value = self.value(kind, (2 + self.is_wild(0.3), *shape), 1)
            return [f"{self.declare(kind, shape)}, {self.declare(kind, shape)} = {value}"]
        values = self.value(kind, shape, 1), self.value(kind, shape, 1)
        forms = [
            *("{0}, {1} = {2}, {3}", "({0}, _), {1} = ({2}, 0), {3}", "{0}, *_, {1} = {2}, 1, {3}"),
            *(
                "t = {2}, {3}; {0} = t[0]; {1} = t[-1]",
                "{0} = {1} = {2}",
                "[{0}, {1}] = [{2}, {3}]",
            ),
            "{1} = ({0} := {2})",
        ]
        return [
            self.pick(forms).format(self.declare(kind, shape), self.declare(kind, shape), *values)
        ]

    def effect(self):
        kind, shape = self.kind(), self.shape()
        forms = ["log.append({X})", "log.append({X})", "box.kept = {X}", "table['kept'] = {X}"]
        if shape:
            forms += [
                "log.append({X}.tolist()[:2])",
                "log.append((len({X}), {X}.shape, {X}.dtype, {X}.size))",
            ]
        else:
            forms += ["print({X})", "print(repr({X}), len(log))", "log.append([{X} for _ in 'ab'])"]
        if self.is_wild(0.5):
            forms = ["assert {B}, 'refuted'", "if {B}: raise KeyError({I})"]
            shape = ()
        return [self.fill(self.pick(forms), kind, shape, 1)]

    def listed(self):
        kind, rest = self.kind(), self.pick([(), (), self.lengths[1:]])
        name, count = self.new_name("i"), self.trips()
        outer, self.variables = self.variables, [*self.variables, Variable(name, "i", (), True)]
        self.counters.append(Counter(name, count - 1))
        item, test = self.value(kind, rest, self.depth()), self.value("b", (), 1)
        self.counters.pop()
        self.variables = outer
        clause = f"for {name} in range({count})"
        if self.chance(0.5):
            return [f"{self.declare(kind, (count, *rest))} = np.array([{item} {clause}])"]
        forms = [f"{clause} if {test}", f"{clause} for _ in 'ab'", f"for _ in (1, 2) {clause}"]
        return [f"log.append([{item} {self.pick(forms)}])"]

    def rough(self):
        shape = self.shape()
        form = self.pick(ROUGH + ROUGH_OF_ARRAYS * 2 if shape else ROUGH)
        return [f"rough.append({self.fill(form, 'f', shape, 1)})"]

    def loop(self, head, level, counter, *variables, first=()):
        self.loops += 1
        self.counters.append(counter)
        lines = [
            head,
            *indented(first),
            *self.body(level, Variable(counter.name, "i", (), True), *variables),
        ]
        self.counters.pop()
        self.loops -= 1
        return lines + (["else:", *self.block(1, level + 1)] if self.chance(0.15) else [])

    def trips(self):
        return min(self.pick(self.lengths), 3 if self.is_large or self.loops > 1 else 6)

    def counted(self, level):
        name, count = self.new_name("i"), self.trips()
        if self.counters and self.chance(0.4):
            count = self.pick(self.counters)
        elif not self.loops and not self.is_large and self.chance(0.06):
            # Long enough for the machine to judge whether the loop is worth keeping.
            return self.loop(f"for {name} in range(150):", 2, Counter(name, 149))
        forms = ["range({})"] * 4 + ["range(1, {})", "range({} - 1, -1, -1)", "range(0, {}, 2)"]
        source = self.pick([*forms, "reversed(range({}))", "np.arange({})", "list(range({}))"])
        return self.loop(
            f"for {name} in {source.format(count)}:", level, Counter(name, max(most(count) - 1, 0))
        )

    def iterated(self, level):
        count, kind, rest = self.trips(), self.kind(), self.pick([(), (), self.lengths[1:]])
        i, x, y = self.new_name("i"), self.new_name("x"), self.new_name("y")
        a, b = (self.value(kind, (count, *rest), 1) for _ in range(2))
        head, names = self.pick(
            [
                (f"for {i}, {x} in enumerate({a}):", [x]),
                (f"for {i}, {x} in zip(range({count}), reversed({a})):", [x]),
                (f"for {i}, ({x}, {y}) in enumerate(zip({a}, {b})):", [x, y]),
                (f"for {x} in {a}:", [x]),
                (f"for {x} in ({self.leaf(kind, rest)}, {self.leaf(kind, rest)}):", [x]),
            ]
        )
        first = [] if head.startswith(f"for {i}") else [f"{i} = 0"]
        variables = [Variable(name, kind, rest) for name in names]
        return self.loop(head, level, Counter(i, count - 1), *variables, first=first)

    def repeated(self, level):
        name, count = self.new_name("w"), self.trips()
        test, first = f"{name} < {count - 1}", [f"{name} += 1"]
        if self.chance(0.3):
            test, first = "True", [*first, f"if {name} >= {count}: break"]
        elif self.chance(0.5):
            test += f" and {self.value('b', (), 1)}"
        return [
            f"{name} = -1",
            *self.loop(f"while {test}:", level, Counter(name, count - 1), first=first),
        ]

    def branched(self, level):
        lines = [f"if {self.value(self.pick('bbbbif'), (), self.depth())}:", *self.body(level)]
        if self.chance(0.2):
            lines += [f"elif {self.value('b', (), 1)}:", *self.body(level)]
        return lines + (["else:", *self.body(level)] if self.chance(0.5) else [])

    def guarded(self, level):
        if self.chance(0.35):
            managers = [
                "np.errstate(all='ignore')",
                "np.errstate(divide='raise', invalid='raise')",
                "suppress(Exception)",
            ]
            return [f"with {self.pick(managers)}:", *self.body(level)]
        wildness, self.wildness = self.wildness, 0.3
        lines = ["try:", *self.body(level)]
        self.wildness = wildness
        if self.chance(0.85):
            lines += [f"except {self.pick(CAUGHT)} as error:", "    log.append(repr(error))"]
            lines += self.block(self.chance(0.3), level + 1)
            if self.chance(0.8):
                return lines + (["else:", *self.block(1, level + 1)] if self.chance(0.2) else [])
        return [*lines, "finally:", *self.block(1, level + 1)]

    def helper(self, is_method=False, is_inner=False):
        """A function of two numbers or arrays. Only an inner one sees the variables of `main`."""
        kind, name = self.pick("ffi"), self.new_name("helper")
        outer, calls = self.variables, self.calls
        seen = [v for v in outer if not v.shape and (is_inner or v.name.startswith(("G", "box.")))]
        p, q = self.new_name("p"), self.new_name("q")
        self.variables = [v._replace(is_fixed=True) if v.name.isidentifier() else v for v in seen]
        self.variables += [Variable(q, kind)] * 2
        self.calls = {each: [] for each in calls}
        parameters = (
            f"{'self, ' * is_method}{p}, {self.pick(['', '', '*, '])}{q}={self.constant(kind)}"
        )

        def result():
            sign = self.pick("+-*/" if kind == "f" else "+-^")
            return f"({p} {sign} {self.value(kind, (), 1)})"

        if self.chance(0.3):
            lines = [f"{name} = lambda {parameters}: {result()}"]
        else:
            self.leave = lambda: f"return {self.pick([p, result(), result()])}"
            first = [[], [], [f"{p} += {q}"], [f"{p} = {result()}"], [f"self.F -= {q}"] * is_method]
            lines = [f"def {name}({parameters}):", *indented(self.pick(first))]
            lines += [*self.block(self.pick([0, 0, 1, 2]), 2), f"    {self.leave()}"]
        self.variables, self.calls = outer, calls
        name = "box." * is_method + name
        calls[kind] += [
            f"{name}({{X}})",
            f"{name}({{X}}, {q}={{k}})",
            f"{name}({q}={{k}}, {p}={{X}})",
        ]
        calls[kind] += [] if "*" in parameters.partition("=")[0] else [f"{name}({{X}}, {{k}})"]
        return lines

    def input(self, kind, shape):
        if not shape:
            if self.chance(0.5):
                return self.constant(kind)
            return f"data{(1,), self.dtype(kind), self.flavor(), 'C', self.rng.randrange(999)}[0]"
        layouts = ["C"] * 8 + ["F", "F", "stepped", "reversed", "inner"]
        layout = self.pick(["readonly", "unaligned", "broadcast"] if self.is_wild(0.3) else layouts)
        dtype, flavor = (
            (self.dtype("f"), "whole") if kind == "w" else (self.dtype(kind), self.flavor())
        )
        return f"data({shape}, '{dtype}', {flavor!r}, {layout!r}, {self.rng.randrange(999)})"

    def flavor(self):
        return "wild" if self.is_wild(2) else self.pick(["plain", "plain", "whole"])

    def program(self):
        n, m = self.lengths
        wanted = [("a", "f", (n, m)), ("b", "f", self.pick([(n, m), (m,)])), ("j", "i", (n, m))]
        wanted += [("whole", "w", (n, m)), ("s", "f", ()), ("k", "i", ()), ("box.F", "f", ())]
        optional = [
            ("mask", "b", (n, m)),
            ("z", "c", (n, m)),
            ("cube", "f", (2, n, m)),
            ("u", "i", ()),
        ]
        optional += [("box.A", "f", (n, m)), ("GA", "i", (m,)), ("GF", "f", ()), ("GI", "i", ())]
        wanted += [each for each in optional if self.chance(0.3)]
        inputs = {name: self.input(kind, shape) for name, kind, shape in wanted}
        self.variables = [Variable(*each, is_fixed=each[1] == "w") for each in wanted]
        if self.chance(0.3):
            text, shape = self.pick(
                [("a", (n, m)), ("a[::-1]", (n, m)), ("a.T", (m, n)), ("a[0]", (m,))]
            )
            inputs["alias"] = text
            self.variables.append(Variable("alias", "f", shape))

        lines = self.helper() if self.chance(0.3) else []
        if self.chance(0.2):
            lines += ["class Box:", *indented(self.helper(is_method=True))]
        parameters = [name for name in inputs if name.isidentifier() and name[0] != "G"]
        lines.append(f"def main({', '.join(parameters)}):")
        lines += [f"    global {name}" for name in inputs if name[0] == "G"]
        lines += indented(self.helper(is_inner=True)) if self.chance(0.15) else []

        def leave():
            names = [v.name for v in self.variables]
            kept = [name for name in names[len(inputs) :] if self.chance(0.6)]
            return (
                f"return {', '.join([*kept, 's', 'k', self.value(self.kind(), self.shape(), 1)])}"
            )

        self.leave = leave
        for _ in range(self.rng.randint(2, 8 if self.style == "chains" else 5)):
            lines += indented(self.statement(0))
        return Program("\n".join([*lines, f"    {leave()}", ""]), inputs)


def write_program(seed):
    rng = random.Random(seed)
    draw = rng.random()
    lengths = rng.choice(SMALL if draw < 0.8 else LARGE if draw < 0.985 else HUGE)
    return Statements(rng, lengths, wildness=rng.choice([0, 0.02, 0.05, 0.1, 0.3])).program()
