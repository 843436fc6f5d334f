"""Times the plain NumPy programs in scripts/ as whole processes, and prints a table.

Numba gets each function but `main` with `njit` on it and nothing ported, so it runs only some.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

WITH_NUMBA = """
import pathlib, sys, types, numba
scope = {"__name__": "script"}
exec(pathlib.Path(sys.argv[1]).read_text(), scope)
main = scope["main"]
for name, value in list(main.__globals__.items()):
    if isinstance(value, types.FunctionType) and value is not main:
        main.__globals__[name] = numba.njit(value)
    elif isinstance(value, type):
        sys.exit("classes need porting")
main()
"""
RUNNERS = {"python": (), "stridewise": ("-m", "stridewise"), "numba": ("-c", WITH_NUMBA)}


def run(runner, script):
    """The seconds and the numbers printed, or None if it fails."""
    start = time.perf_counter()
    command = [sys.executable, *RUNNERS[runner], script]
    process = subprocess.run(command, capture_output=True, text=True, check=runner != "numba")
    seconds = time.perf_counter() - start
    return None if process.returncode else (seconds, list(map(float, process.stdout.split())))


def best_times(script, rounds):
    times = {}
    for _ in range(rounds):
        results = {runner: result for runner in RUNNERS if (result := run(runner, script))}
        for runner, (seconds, numbers) in results.items():
            np.testing.assert_allclose(numbers, results["python"][1], 1e-6, err_msg=runner)
            times[runner] = min(seconds, times.get(runner, seconds))
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["*"])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    folder = Path(__file__).with_name("scripts")
    print(
        "| Program | Kind of work | `python`, seconds | Stridewise | Numba |\n|---|---|--:|--:|--:|"
    )
    leads = []
    for script in sorted(path for name in options.names for path in folder.glob(f"{name}.py")):
        times = best_times(script, options.rounds)
        plain, kind = times["python"], script.read_text().lstrip('"').partition(":")[0]
        leads.append(plain / times["stridewise"])
        numba = f"{plain / times['numba']:.1f}x" if "numba" in times else "does not run"
        print(
            f"| `{script.stem}` | {kind} | {plain:.1f} | {leads[-1]:.1f}x | {numba} |", flush=True
        )
    print(f"| Geometric mean | | | {statistics.geometric_mean(leads):.1f}x | |")


if __name__ == "__main__":
    main()
