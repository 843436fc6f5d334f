"""Compares `jit` with plain Python on seeded random programs.

    python tests/python/jit/random_programs.py 0 100000

runs a range of seeds, and prints each program that fails, shrunk. After a crash, `--isolate` finds
and shrinks the program that caused it. With `--doors`, the launcher takes the place of `jit`.
"""

import argparse
import ast
import contextlib
import functools
import itertools
import linecache
import math
import os
import random
import signal
import sys
import warnings
from typing import NamedTuple
from unittest import mock

import numpy as np
from jitted import compiled, difference, observe, taking_everything
from random_statements import write_program
from shrinking import shrink

import stridewise as sw
from stridewise._jit.launcher import doors, importing, opening

POOL_SIZE = 4099


class Mode(NamedTuple):
    arrays: str  #: The library of the inputs.
    functions: str  #: The library that the program calls `np`.
    takes_everything: bool
    warnings: str
    float_errors: str
    calls: int
    #: With doors in place of `jit`: how many are passed before each one that opens.
    doors_passed: int | None = None


def mode_of(seed, has_doors=False):
    pick = random.Random(f"mode {seed}").choice
    libraries = pick([("np", "np")] * 13 + [("sw", "sw")] * 6 + [("sw", "np")])
    errors = pick(
        [("always", "warn")] * 5 + [("error", "warn"), ("always", "raise"), ("always", "ignore")]
    )
    mode = Mode(*libraries, pick([False, True]), *errors, calls=pick([1] * 7 + [2]))
    return mode._replace(doors_passed=pick(range(6))) if has_doors else mode


@functools.cache
def _pool(dtype, flavor):
    rng, dtype = np.random.default_rng(0), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(POOL_SIZE) < 0.5
    if dtype.kind == "c":
        parts = _pool(np.finfo(dtype).dtype.name, flavor)
        return np.stack([parts, parts[::-1]], axis=1).view(dtype)[:, 0]
    if dtype.kind == "f":
        info = np.finfo(dtype)
        plain = rng.normal(0, 3, POOL_SIZE)
        limits = [
            0.0,
            -0.0,
            np.inf,
            -np.inf,
            np.nan,
            info.max,
            info.min,
            info.tiny,
            info.smallest_subnormal,
        ]
    else:
        info = np.iinfo(dtype)
        plain = rng.integers(1, 40, POOL_SIZE) * rng.choice(
            [1, 1, -1 if info.min else 1], POOL_SIZE
        )
        limits = [0, 1, info.max, info.max - 1, info.max // 2 + 1, info.min, info.min + 1]
    if flavor == "whole":
        return rng.integers(0 if dtype.kind == "u" else -3, 4, POOL_SIZE).astype(dtype)
    values = plain.astype(dtype)
    if flavor == "wild":
        places = rng.random(POOL_SIZE) < 0.3
        values[places] = rng.choice(np.array(limits, dtype), places.sum())
    return values


def data(xp, shape, dtype, flavor, layout, start):
    """An input. A `flavor` is "plain", "whole" for small whole numbers, or "wild" for limits."""
    values = _pool(dtype, flavor).take(np.arange(start, start + math.prod(shape)), mode="wrap")
    values = values.reshape(shape)
    if layout == "broadcast":
        return xp.broadcast_to(xp.array(values[:1]), shape)
    if layout == "unaligned":
        return xp.asarray(np.ndarray(shape, dtype, bytearray(b"\0" + values.tobytes()), 1))
    if layout == "stepped":
        return xp.array(values.repeat(2, -1))[..., ::2]
    if layout == "inner":
        return xp.array(np.concatenate([values, values], -1))[..., : shape[-1]]
    array = xp.array(values, order="F" if layout == "F" else "C")
    array.flags.writeable = layout != "readonly"
    return array[::-1] if layout == "reversed" else array


def _run(code, inputs, mode, wrap):
    """The facts of each call in a fresh world, and the function that was called."""
    libraries = {"np": np, "sw": sw}
    xp = libraries[mode.functions]
    scope = {"__name__": "program", "np": xp, "math": math, "suppress": contextlib.suppress}
    scope |= {"log": [], "rough": [], "table": {}, "Box": type("Box", (), {})}
    exec(code, scope)
    box = scope["box"] = scope["Box"]()
    given = {"np": xp, "math": math, "box": box}
    given["data"] = functools.partial(data, libraries[mode.arrays])
    exec(inputs, given)
    shared = [name for name in given if name[0] == "G"]
    scope |= {name: given[name] for name in shared}
    main = scope["main"]
    arguments = [given[name] for name in main.__code__.co_varnames[: main.__code__.co_argcount]]
    function = wrap(main)

    def state():
        return {"box": vars(box), **{name: scope[name] for name in ("log", "table", *shared)}}

    # Whether an elementary function underflows is among its last bits.
    under = (
        "ignore" if mode.float_errors != "raise" or "rough" in main.__code__.co_names else "raise"
    )
    with xp.errstate(all=mode.float_errors, under=under), taking_everything(mode.takes_everything):
        options = {"rough": scope["rough"], "action": mode.warnings}
        return [observe(function, arguments, state, **options) for _ in range(mode.calls)], function


def _run_with_doors(code, source, inputs, mode):
    """The machine takes over in the middle of calls, and of loops."""
    turns = itertools.cycle(range(mode.doors_passed + 1))

    class LateDoor(opening.OpeningDoor):
        def __getattribute__(self, name):
            is_refused = name == "decide" and next(turns) < mode.doors_passed
            return (lambda *_: False) if is_refused else super().__getattribute__(name)

    with (
        mock.patch.object(doors.Settings, "opens_every_door", True),
        mock.patch.object(importing, "OpeningDoor", LateDoor),
    ):
        return _run(importing.add_doors(code, source, ast.parse(source)), inputs, mode, _same)[0]


def _same(function):
    return function


def _assignments(program):
    return "".join(f"{name} = {text}\n" for name, text in program.inputs.items())


def fault_of(program, mode):
    """How `jit` differs from plain Python, or None."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        code, inputs = compiled(program.source), compile(_assignments(program), "inputs", "exec")
    try:
        wanted, _ = _run(code, inputs, mode, _same)
        if mode.doors_passed is not None:
            got = _run_with_doors(code, program.source, inputs, mode)
        else:
            got, jitted = _run(code, inputs, mode, sw.jit)
            if not jitted.cache_size():
                return "the function was not translated"
    finally:
        del linecache.cache[code.co_filename]
    return next(filter(None, map(difference, got, wanted)), None)


def describe(seed, program, fault):
    return f"# seed {seed}: {mode_of(seed)}\n{_assignments(program)}{program.source}# {fault}\n"


def _isolated_fault_of(program, mode):
    """The same from a child process, whose death is a fault too."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(10)
            os.write(writer, (fault_of(program, mode) or "").encode())
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        fault = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return f"the process ended with status {status}" if status else fault or None


class _TooSlow(BaseException):
    """Shrinking has made a program run for too long."""


def _give_up(*_):
    raise _TooSlow


def _topic(fault):
    return fault and fault.partition("\n")[0].rpartition(": ")[2]


def _shrunk(program, mode, fault, find):
    def fails(smaller):
        signal.setitimer(signal.ITIMER_VIRTUAL, 1, 0.1)
        try:
            return _topic(find(smaller, mode)) == _topic(fault)
        except (Exception, _TooSlow):
            return False
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    signal.signal(signal.SIGVTALRM, _give_up)
    return shrink(program, fails)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("end", type=int, nargs="?", help="the seed after the last")
    parser.add_argument("--most", type=int, default=10, help="stop after so many failures")
    parser.add_argument("--whole", action="store_true", help="do not shrink")
    parser.add_argument("--isolate", action="store_true", help="run each program in a child")
    parser.add_argument("--doors", action="store_true", help="test the launcher, not jit")
    options = parser.parse_args()
    find = _isolated_fault_of if options.isolate else fault_of
    count = failures = 0
    for seed in range(options.first, options.end or options.first + 1):
        program, mode = write_program(seed), mode_of(seed, options.doors)
        count += 1
        if fault := find(program, mode):
            program = program if options.whole else _shrunk(program, mode, fault, find)
            print(describe(seed, program, find(program, mode) or fault), flush=True)
            failures += 1
            if failures == options.most:
                break
        if count % 1000 == 0:
            print(f"done up to seed {seed}", file=sys.stderr)
    print(f"{failures} of {count} programs failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
