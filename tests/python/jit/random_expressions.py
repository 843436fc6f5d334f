"""Writes random expressions of a wanted kind and shape, whose bits NumPy defines.

A kind is "b", "i", "f" or "c", and the shape of a number is (). Sums and products are taken only of
small whole numbers, which every order of addition gets right.
"""

import math
from typing import NamedTuple

DTYPES = {
    "b": ["bool"],
    "i": [*["int64"] * 6, "int32", "int32", "int16", "int8", "uint8", "uint16", "uint32", "uint64"],
    "f": [*["float64"] * 5, *["float32"] * 3, "float16"],
    "c": ["complex128", "complex64"],
}
TAME = {
    "b": ["True", "False"],
    "i": ["1", "1", "2", "2", "3", "5", "7"],
    "f": ["0.5", "1.0", "2.0", "(-1.5)", "0.1", "3.25", "(-2.0)", "1e-3"],
    "c": ["1j", "(2 - 1j)", "(0.5 + 0j)"],
}
WILD = {
    "b": TAME["b"],
    "i": [
        *("0", "0", "(-1)", "(-3)", "(-128)", "127", "255", "256", "65535", "(2**31 - 1)", "2**31"),
        *("(2**53 + 1)", "2**62", "(2**63 - 1)", "(-2**63)", "2**63", "(2**64 - 1)", "10**30"),
    ],
    "f": [
        *(
            "0.0",
            "(-0.0)",
            "math.inf",
            "(-np.inf)",
            "np.nan",
            "1e308",
            "(-1e308)",
            "5e-324",
            "3e38",
        ),
        *("1e-40", "65504.0", "2.0**63", "2.0**53", "2.5", "(-0.5)"),
    ],
    "c": ["0j", "complex(-0.0, 1)", "complex(math.inf, 0)", "complex(1, math.nan)"],
}

# In a form, a capital stands for an operand of that kind and of the whole shape, and a small letter
# for one that broadcasts to it. N is a real number of any kind, W holds small whole numbers, {k} is
# an integer that no loop lets grow, and {t} a dtype of the result's kind.
# The sign of a NaN is not defined, so `fmax` removes NaNs before a sign is read.
COMMON = {
    "b": [
        *("({N} < {n})", "({n} >= {N})", "({N} == {n})", "({N} != {n})", "({F} > {f})"),
        *("({I} <= {i})", "({B} & {b})", "({b} | {B})", "({B} ^ {b})", "({C} == {c})"),
        *("np.isnan({F})", "np.isfinite({N})", "np.logical_and({N}, {b})", "np.logical_not({N})"),
        *("np.signbit(np.fmax({F}, -9))", "np.less({N}, {n})"),
    ],
    "i": [
        *(
            "({I} + {i})",
            "({i} + {I})",
            "({I} - {i})",
            "({i} - {I})",
            "({I} * {k})",
            "({I} // {i})",
        ),
        *("({I} % {i})", "({I} // {k})", "({I} % 7)", "({I} & {i})", "({i} | {I})", "({I} ^ {i})"),
        *("({I} >> {k})", "({I} << {k} % 70)", "(-{I})", "(~{I})", "abs({I})", "({B} + {i})"),
        *("np.maximum({I}, {i})", "np.minimum({i}, {I})", "np.sign({I})", "np.add({I}, {i})"),
    ],
    "f": [
        *("({F} + {f})", "({f} - {F})", "({F} * {f})", "({f} * {F})", "({F} - {n})", "({F} / {f})"),
        *("({n} + {F})", "({N} * {f})", "({N} / {n})", "({F} // {f})", "({F} % {n})", "(-{F})"),
        *("(+{F})", "abs({F})", "({F} ** 2)", "np.sqrt(abs({F}))", "np.sqrt({F})", "np.floor({F})"),
        *(
            "np.abs({F})",
            "np.rint({F})",
            "np.square({F})",
            "np.copysign({F}, np.fmax({f}, -9))",
            "{C}.real",
        ),
        *("np.maximum({F}, {n})", "np.minimum({f}, {F})", "np.multiply({F}, {n})", "{C}.imag"),
        *("np.sign({F})", "np.reciprocal({F})", "np.ceil({F})", "np.fmod({F}, {f})"),
    ],
    "c": [
        "({C} + {c})",
        "({n} - {C})",
        "(-{C})",
        "np.conj({C})",
        "({F} + {c})",
        "({W} * (2 - 1j))",
    ],
}
OF_NUMBERS = {
    "b": [
        *("(not {N})", "({B} and {B})", "({B} or {B})", "({N} < {N} <= {N})", "bool({N})"),
        *("math.isnan({F})", "math.isinf({N})", "math.isfinite({F})", "({I} in (1, 2))"),
        *("np.bool_({N})", "({N} is None)"),
    ],
    "i": [
        *("int({N})", "round({F})", "math.floor({F})", "math.ceil({N})", "min({I}, {I})"),
        *("max({I}, {I}, {I})", "np.{t}({I})", "({k} ** 3)", "({I} or {I})", "divmod({I}, {k})[1]"),
        *("({k} * {k})", "math.gcd({I}, 12)"),
    ],
    "f": [
        *("float({N})", "np.{t}({N})", "min({F}, {N})", "max({F}, {F})", "math.sqrt(abs({N}))"),
        *("math.sqrt({F})", "math.exp({F})", "math.log({N})", "math.sin({F})", "math.tanh({N})"),
        *("math.fabs({N})", "math.atan2({F}, {N})", "math.pow({F}, {k})", "round({F}, 1)"),
        *("({F} and {F})", "math.hypot({F}, 1)", "math.erf({F})", "math.acos({F})"),
    ],
    "c": ["complex({F}, {N})", "np.{t}({N})"],
}
OF_ARRAYS = {
    "b": ["(~{B})", "({B} * {b})", "({B} + {b})"],
    "i": [
        "({I} * {i})",
        "({I} ** 2)",
        "np.clip({I}, 1, 5)",
        "({B} * 3)",
        "np.sort({I})",
        "np.argsort({I})",
        "np.cumprod({I}, axis=0)",
    ],
    "f": [
        "({F} ** 0.5)",
        "({F} ** -1)",
        "(np.clip({F}, -1.5, {f}) + 0.0)",
        "{F}.clip(1, 2)",
        "({B} * {f})",
    ],
    "c": ["({W} + 1j * {W})"],
}
# X is of the result's own kind.
OF_ANY_ARRAY = [
    *("np.where({B}, {x}, {x})", "np.where({b}, {X}, {x})", "{X}.copy()", "np.copy({X})"),
    *("{N}.astype(np.{t})", "{X}.astype('{t}')", "np.asarray({X})", "np.array({X})", "{X}[::-1]"),
    *("np.roll({X}, {k} % 5 - 2)", "np.roll({X}, 1, axis=0)", "np.roll({X}, -2, -1)", "{X}[...]"),
    *("np.flip({X})", "np.flip({X}, -1)", "np.zeros_like({X})", "np.ones_like({N}, dtype=np.{t})"),
    *("np.full_like({X}, 3)", "{X}.copy('F')", "np.asarray({N}, dtype='{t}')"),
]
WHOLE = [
    *("({B} * np.{t}(2))", "np.where({B}, 2.0, -1.0)", "{B}.astype(np.{t})", "({I} % 3 * 1.0)"),
    *("np.sign({F})", "np.floor(np.clip({F}, 1, 3))", "({B} - 2.0)"),
]


class Variable(NamedTuple):
    name: str
    kind: str
    shape: tuple = ()
    #: Whether it may be bound anew. No fixed integer is ever large.
    is_fixed: bool = False


class Counter(NamedTuple):
    """A loop's variable, from 0 to `most`. It also serves as a length."""

    name: str
    most: int

    def __repr__(self):
        return self.name


def most(length):
    return length.most if isinstance(length, Counter) else length


class _Operands:
    """Fills the fields of a form."""

    def __init__(self, writer, kind, shape, depth):
        self.writer, self.kind, self.shape, self.depth = writer, kind, shape, depth

    def __getitem__(self, field):
        writer, shape, letter = self.writer, self.shape, field.lower()
        if field == "t":
            return writer.dtype(self.kind)
        if field == "k":
            return writer.small_integer()
        if field == "W":
            return writer.whole(shape, self.depth)
        kind = {"x": self.kind, "n": writer.pick("fffiiib")}.get(letter, letter)
        return writer.value(kind, shape if field.isupper() else writer.narrowed(shape), self.depth)


class Expressions:
    def __init__(self, rng, lengths, wildness):
        self.rng, self.lengths, self.wildness = rng, lengths, wildness
        self.is_large = math.prod(lengths) > 100
        self.variables, self.counters = [], []
        #: The forms of calls, by the kind that they give.
        self.calls = {kind: [] for kind in DTYPES}

    def pick(self, choices):
        return choices[int(self.rng.random() * len(choices))]

    def chance(self, share):
        return self.rng.random() < share

    def is_wild(self, share=1.0):
        return self.rng.random() < self.wildness * share

    def dtype(self, kind):
        # float16 cannot count the elements of a large array.
        dtype = self.pick(DTYPES[kind])
        return "float32" if dtype == "float16" and self.is_large else dtype

    def fill(self, form, kind, shape, depth):
        return form.format_map(_Operands(self, kind, shape, depth))

    def narrowed(self, shape):
        """A shape that broadcasts to this one."""
        draw = self.rng.random()
        if not shape or draw < 0.5:
            return (*shape[:-1], most(shape[-1]) + 1) if shape and self.is_wild(0.03) else shape
        return () if draw < 0.8 else shape[1:] if draw < 0.9 else (*shape[:-1], 1)

    def constant(self, kind):
        return self.pick((WILD if self.is_wild() else TAME)[kind])

    def small_integer(self):
        return (
            self.pick(self.counters).name
            if self.counters and self.chance(0.4)
            else self.constant("i")
        )

    def position(self, length):
        if self.is_wild(0.1):
            return self.pick([str(length), str(-length - 1), "1.0", "2**63", "True"])
        fitting = [counter.name for counter in self.counters if counter.most < length]
        if fitting and self.chance(0.8):
            return self.pick(["{}", "{}", "{}", "{} - 1", "-{}"]).format(self.pick(fitting))
        if self.chance(0.15):
            return f"{self.value('i', (), 0)} % {length}"
        return str(self.rng.randrange(-length, length) if length else 0)

    def cut(self, length, wanted):
        """A slice that takes `wanted` of `length` elements."""
        spare = length - most(wanted)
        if isinstance(wanted, Counter):
            return self.pick([f":{wanted}", f"{spare}:{wanted} + {spare}", f"{length} - {wanted}:"])
        if not spare:
            return self.pick([":", ":", ":", ":", "::-1", "0:", f":{length + 2}"])
        if 0 < wanted * 2 - 1 <= length and self.chance(0.3):
            return f":{wanted * 2 - 1}:2"
        start = self.pick([0, spare, self.rng.randint(0, spare)])
        return f"{start or ''}:{start - spare or ''}"

    def view(self, kind, shape):
        """A part of some variable that has this shape, if one is large enough."""
        arrays = [
            v for v in self.variables if v.kind == kind and len(v.shape) >= max(len(shape), 1)
        ]
        for attempt in range(4 if arrays else 0):
            name, _, lengths, _ = (
                arrays[-1] if not attempt and self.chance(0.4) else self.pick(arrays)
            )
            if lengths == shape and self.chance(0.85):
                return name
            if len(lengths) > 1 and self.chance(0.2):
                name, lengths = f"{name}.T", lengths[::-1]
            kept = dict(
                zip(sorted(self.rng.sample(range(len(lengths)), len(shape))), shape, strict=True)
            )
            if all(most(kept.get(axis, 1)) <= length for axis, length in enumerate(lengths)):
                items = [
                    self.cut(n, kept[i]) if i in kept else self.position(n)
                    for i, n in enumerate(lengths)
                ]
                if len(items) > 1 and items[-1] == ":" and self.chance(0.6):
                    items.pop()
                return f"{name}[{(', ' if shape or self.chance(0.8) else '][').join(items)}]"
        return None

    def created(self, kind, shape):
        dtype, size = f"np.{self.dtype(kind)}", " * ".join(map(str, shape))
        forms = [
            f"np.ones({shape}, {dtype})",
            f"np.zeros({shape}, dtype={dtype}, order='F')",
            f"np.full({shape}, {self.constant(kind)})",
            f"np.full({shape}, {self.constant(kind)}, {dtype})",
        ]
        if kind == "i":
            forms += [
                f"np.arange({size}).reshape{shape}",
                f"np.arange(2, {size} + 2).reshape({shape})",
            ]
        if kind == "f":
            forms += [
                f"np.linspace(-1, {self.constant('f')}, {size}).reshape{shape}",
                f"np.arange(0.5, {size}).reshape{shape}",
            ]
        if len(shape) == 2:
            forms.append(f"np.eye({shape[0]}, {shape[1]}, k=1, dtype={dtype})")
        return self.pick(forms)

    def leaf(self, kind, shape):
        if shape:
            return (self.chance(0.95) and self.view(kind, shape)) or self.created(kind, shape)
        names = [v.name for v in self.variables if v.kind == kind and not v.shape]
        draw = self.rng.random()
        if names and draw < 0.5:
            return self.pick(names)
        if draw < 0.75 and (element := self.view(kind, ())):
            return element
        return self.small_integer() if kind == "i" else self.constant(kind)

    def whole(self, shape, depth):
        if not shape:
            return self.pick(["2.0", "(-1.0)", "np.float32(3)"])
        return (self.chance(0.5) and self.view("w", shape)) or self.fill(
            self.pick(WHOLE), "f", shape, depth
        )

    def value(self, kind, shape, depth):
        if depth <= 0 or self.chance(0.15):
            return self.leaf(kind, shape)
        draw, depth = self.rng.random(), depth - 1
        if draw < 0.52:
            form = self.pick(COMMON[kind])
        elif draw < 0.6 and self.calls[kind]:
            form = self.pick(self.calls[kind])
        elif draw < 0.62:
            form = f"({{X}} if {self.value('b', (), depth)} else {{X}})"
        elif draw < 0.72:
            return self.reduced(kind, shape, depth)
        elif not shape:
            form = self.pick(OF_NUMBERS[kind])
        elif draw < 0.84:
            return self.rearranged(kind, shape, depth)
        else:
            form = self.pick(OF_ARRAYS[kind] if draw < 0.9 else OF_ANY_ARRAY)
        return self.fill(form, kind, shape, depth)

    def indices(self, shape, length, depth=0):
        reach = max(min(length, 100), 1) + self.is_wild(0.3)
        return f"{self.value('i', shape, depth)} % {reach}{self.pick(['', '', '', ' - 1'])}"

    def extra_length(self, shape):
        """The length of one more axis, with which an array stays of a modest size."""
        fitting = [
            n
            for n in self.lengths
            if n * math.prod(map(most, shape)) <= 2 * math.prod(self.lengths)
        ]
        return self.pick([*fitting * 2, *self.counters] or [2])

    def summand(self, kind, shape, depth):
        if kind == "c":
            return f"({self.whole(shape, depth)} * (1 + 2j))"
        return self.whole(shape, depth) if kind == "f" else self.value(kind, shape, depth)

    def reduced(self, kind, shape, depth):
        extra = self.extra_length(shape)
        if len(shape) <= 2 and self.chance(0.3):
            a = self.summand(kind, (*shape[:1], extra), depth)
            b = self.summand(kind, (extra, *shape[1:]), depth)
            return self.pick(
                ["({} @ {})", "({} @ {})", "np.dot({}, {})", "{}.dot({})", "np.matmul({}, {})"]
            ).format(a, b)
        if shape and shape[-1] == 1:
            source, options = (*shape[:-1], extra), "axis=-1, keepdims=True"
        elif not shape:
            source, options = self.pick([(extra,), self.lengths]), ""
        else:
            axis = self.pick([0, len(shape)])
            source, options = (*shape[:axis], extra, *shape[axis:]), f"axis={axis}"
        names = {
            "b": "any all max",
            "i": "sum sum prod min max argmax argmin",
            "f": "sum sum mean min max",
            "c": "sum",
        }
        name = self.pick(names[kind].split())
        if name in ("sum", "mean"):
            operand = self.summand("b" if kind == "i" and self.chance(0.3) else kind, source, depth)
        else:
            is_free = name in ("any", "all", "argmax", "argmin") and "keep" not in options
            operand = self.value(self.pick("fib") if is_free else kind, source, depth)
        call = (
            f"{operand}.{name}({options})"
            if self.chance(0.6)
            else f"np.{name}({operand}, {options})"
        )
        # Which of two zeros an extreme is depends on the processor, in NumPy too.
        return f"({call} + 0.0)" if kind == "f" and name in ("min", "max") else call

    def rearranged(self, kind, shape, depth):
        def of(*lengths):
            return self.value(kind, lengths, depth)

        first, *rest = shape
        extra = most(self.extra_length(shape[1:]))
        forms = [
            lambda: f"{of(*shape[::-1])}.T",
            lambda: f"np.transpose({of(*shape[::-1])})",
            lambda: f"{of(extra, *rest)}[{self.indices((first,), extra, depth)}]",
            lambda: f"{of(self.lengths[1])}[{self.indices(shape, self.lengths[1], depth)}]",
            lambda: (
                f"{of(*self.lengths)}[{', '.join(self.indices(shape, n) for n in self.lengths)}]"
            ),
            lambda: f"{of(*shape[::-1])}.reshape{shape}",
            lambda: f"{of(*shape)}.{self.pick(['ravel', 'flatten'])}().reshape({shape})",
            lambda: f"np.cumsum({self.summand(kind, shape, depth)}, axis={self.pick([0, -1])})",
            lambda: f"np.expand_dims({of(*shape)}, 0)[0]",
            lambda: f"np.broadcast_to({of(*shape[1:])}, {shape})",
        ]
        if isinstance(first, int) and first > 1:
            forms.append(lambda: f"np.concatenate(({of(1, *rest)}, {of(first - 1, *rest)}))")
            forms.append(lambda: f"np.repeat({of(1, *rest)}, {first}, axis=0)")
            forms.append(
                lambda: f"np.{'v' if rest else 'h'}stack([{of(first - 1, *rest)}, {of(1, *rest)}])"
            )
        if first == 2:
            forms.append(lambda: f"np.stack([{of(*rest)}, {of(*rest)}])")
            forms.append(lambda: f"np.array([{of(*rest)}, {of(*rest)}])")
        if len(shape) == 2:
            forms += [
                lambda: f"np.{self.pick(['triu', 'tril'])}({of(*shape)}, {self.pick([0, 1, -1])})",
                lambda: f"{of(first, extra)}[:, {self.indices((rest[0],), extra)}]",
                lambda: f"{of(*shape[::-1])}.swapaxes(0, 1)",
                lambda: f"({of(first)}[:, None] + {of(*rest)})",
                lambda: f"np.add.outer({of(first)}, {of(*rest)})",
            ]
        if len(shape) == 2 and kind != "c":
            forms.append(lambda: f"np.outer({of(first)}, {of(*rest)})")
        return self.pick(forms)()
