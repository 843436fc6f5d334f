"""Functions of a vector, written in plain Python and NumPy, that must trace as they are."""

import collections
import functools
import math

import numpy as np
from numpy import zeros

SAMPLES = [[], [3.0], [-2.0, 1.0], [1.0, -4.0, 2.0, 2.0, 0.5, 7.0], [-1.0, -1.0, -3.0, 0.0]]
TABLE = np.arange(10.0) ** 2
PROGRAMS = []
Pair = collections.namedtuple("Pair", "low high")


def program(function):
    PROGRAMS.append(function)
    return function


@program
def branches(x):
    if x.sum() > 5:
        y, k = x[1:], 1
    elif len(x) == 2 or (x < 0).all():
        y, k = -x, 2.5
    else:
        y = x * 2
        k = len(x)
    return y, k


@program
def early_returns(x):
    if x.shape[0] == 0:
        return zeros(2), -1
    if x[0] > 0:
        if x[-1] > 5:
            return x[:1], 0
        x = x + 1
    return x * 2, x.argmax()


@program
def short_circuits(x):
    first = x[0] if len(x) and not x[0] > 2 else 9.0
    return first, len(x) or 7, 0 < len(x) <= 2, len(x) > 1 and x[1] > 0, len(x) in (1, 4)


@program
def compares_shapes(x):
    if x.shape != (2,):
        return x[::2]
    return -x


@program
def counts_in_while(x):
    i = total = 0
    while i < len(x):
        i += 1
        if x[i - 1] < 0:
            continue
        if x[i - 1] > 5:
            break
        total += x[i - 1]
    else:
        total -= 100
    return i, total


@program
def endless_loop(x):
    n = len(x) + 20
    while True:
        n //= 2
        if n < 11:
            return n


@program
def returns_from_nested_loops(x):
    for i in range(len(x)):
        for j in range(i + 1, len(x)):
            if x[i] == x[j]:
                return Pair(i, j)
    return Pair(-1, -1)


@program
def breaks_from_plain_loops(x):
    total = x.sum()
    for weight in 1, 2, 3:
        if total > 4:
            break
        total = total + weight
    for i in range(1000):
        if total + i > 30:
            break
    return total, i


@program
def adapters(x):
    total = 0.0
    for i, (a, b) in enumerate(zip(x, reversed(x[1:]), strict=False), 1):
        total += i * a - b
    for i in range(len(x) - 1, -1, -2):
        total *= x[i]
    return total


@program
def suppression(x):
    order, keep = x.argsort(kind="stable")[::-1], []
    while order.size > 0:
        keep.append(order[0])
        order = order[1:][abs(x[order[1:]] - x[order[0]]) > 1]
    return x[keep], len(keep), keep


@program
def collapses_repeats(x):
    tokens, last = [], None
    for token in x.astype(int).tolist():
        if token != last and token != 0:
            tokens.append(token)
        last = token
    return np.array(tokens, np.int64), last is None


@program
def may_be_none_throughout(x):
    best = None
    for value in x:
        if value < 0:
            if len(x) > 2:
                best = None
        elif best is None or value > best:
            best = value
    return best is not None, best or -1.0


@program
def stack_of_minima(x):
    stack = []
    for value in x:
        while stack and stack[-1] > value:
            stack.pop()
        if value not in stack:
            stack += [value]
    return np.array([9.0, *stack]), stack[1:], stack == []


@program
def list_under_two_names(x):
    def note(items, value):
        if value > 0:
            items.append(value)

    found = [-1.0]
    other = found
    for value in x:
        note(found, value)
    other[0] = 5.0
    return other, sum(other), max(found), any(each > 6 for each in found)


@program
def lists_of_arrays(x):
    parts, rows = [x[:1]], []
    for i in range(len(x)):
        parts.append(x[:i])
        rows.append([i, x[i]])
    return np.concatenate(parts), np.hstack(parts), np.array(rows).reshape(-1, 2)


@program
def stacks(x):
    rows = [value * TABLE[:3] for value in x]
    return np.stack(rows, axis=1), np.vstack(rows)


@program
def comprehensions(x):
    some = [2 * v for v in x if v > 0 if v != 2]
    plain = [k for k in (1, 2, 3) if k < len(x)]
    return np.array(some), np.array(plain, int), [x.sum() + k for k in range(2)]


@program
def writes_to_new_arrays(x):
    out, seen = np.zeros(len(x)), np.zeros(3, int)
    for i, value in enumerate(x):
        out[i] = out[i - 1] + value
        if value < 0:
            seen[0] += 1
        else:
            seen[2] = 1
    return out, seen


@program
def writes_to_its_argument(x):
    for row in x[:, None]:
        if row[0] < 0:
            row *= -2
    return x.sum()


@program
def writes_after_rebinding(x):
    total = np.zeros(2)
    for value in x:
        total = total + value
    total /= 2
    return total


@program
def rebinds_through_nonlocal(x):
    trips = 0

    def count():
        nonlocal trips
        trips += 1

    for value in x:
        if value > 0:
            count()
    return x * trips


class Base:
    def scaled(self, value, by=2):
        return value * by if value > 0 else value


class Meter(Base):
    def __init__(self):
        self.__total, self.counts = 0.0, {"low": 0, "high": 0}

    def __call__(self, value):
        self.__total += super().scaled(value, by=3)
        if value > 1:
            self.counts["high"] += 1
        return self.__total


@program
def objects_with_state(x):
    meter = Meter()
    for value in x:
        meter(value)
    return meter(1.0), meter.counts


@program
def numbers(x):
    n = len(x)
    scale = min(5 / (n + 1), 2.0)
    rounded = round(n * scale), round(n / 2), int(-n / 4), math.ceil(n / 4), math.floor(-n / 4)
    roots = math.sqrt(n), math.log(n + 1, 2), float(x.sum()), x.sum().item(), math.isnan(x.sum())
    return rounded, roots, max(n, 2, n - 1), min([x.sum(), 1]), x[: round(n * 0.5)], bool(n)


@program
def bools_count_as_ints(x):
    count = 0
    for i in range(len(x)):
        count += (i > 0) + (i != 1) - (not i)
    return count, (len(x) > 0) + (len(x) > 1), -(len(x) > 1), 2 ** -len(x)


@program
def extends_by_arrays(x):
    items = [0.5]
    for i in range(0, len(x), 3):
        items.extend(x[i : i + 2])
    return np.r_[items, x, 1], np.c_[x, x]


@program
def numpy_on_lengths(x):
    n = x.shape[-1]
    made = np.zeros(len(x)), np.full((n, 2), 7), np.eye(n), np.linspace(0, 1, n), np.ones(n, bool)
    return made, x / np.sqrt(n), TABLE[range(n)], TABLE[:n], TABLE[:2].dot(np.float64([n, 1]))


@program
def plain_tables(x):
    steps = [1, 10, 100]
    steps[len(x) % 3] = 5
    return steps[len(x) % 2], steps, (x + 1, x * 2)[int(x.sum() > 0)]


@program
def checks_types(x):
    if not isinstance(x, np.ndarray) or not isinstance(len(x), int):
        raise TypeError("not an array")
    return x + 1


@program
def checks_values(x):
    assert len(x) != 2, "two are too few"
    if len(x) > 0:
        if x[0] == 3:
            raise KeyError
    else:
        raise ValueError("nothing")
    return x[0]


@program
def temporaries_change_their_type(x):
    t: int = 0
    for value in x:
        t = x[:2]
        x = x + t.sum() * value
    return x


@program
def statements_around(x):
    with np.errstate(all="ignore"):
        try:
            if (n := len(x)) > 2:
                return x[:n] / 2
        except KeyError:
            return x
        else:
            x = x + 1
        finally:
            n = None
    return x


def _clipped(x, low, high):
    return x.clip(low, high) if len(x) > 2 else x


@program
def partial_and_map(x):
    return list(map(functools.partial(_clipped, low=0, high=1), (x, -x)))


@program
def frames(x):
    wide = np.pad(x, (0, 4))
    shape, step = ((len(wide) - 3) // 2 + 1, 3), wide.strides[0]
    return np.lib.stride_tricks.as_strided(wide, shape, (2 * step, step)) * 1


@program
def statistics_of_a_selection(x):
    some = x[x > 1]
    return np.histogram(some, 2), np.median(some), np.isin(x, x[:1]), np.isin(x, x[:3])


def flat(result):
    """The arrays of a result. A list of numbers counts as one, whether it is traced or not."""
    if isinstance(result, dict):
        result = tuple(result.values())
    if isinstance(result, tuple):
        return [leaf for each in result for leaf in flat(each)]
    return [np.asarray(result)]
