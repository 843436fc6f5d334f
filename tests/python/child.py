"""Runs code in a fresh interpreter, for what is settled at import or could end the process."""

import os
import subprocess
import sys
import textwrap


def run_python(*arguments, **environment):
    """The finished process, with its output as text."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=900
    )


def printed_by(program, **environment):
    """What a program prints. It must end normally."""
    process = run_python("-c", program, **environment)
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


def output_of(code, **environment):
    """The same for indented code, with `sw` imported."""
    return printed_by("import stridewise as sw\n" + textwrap.dedent(code), **environment)
