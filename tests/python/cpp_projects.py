"""Builds and runs CMake projects, as a user would, in folders outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from child import run_python
from pages import CHECKOUT

#: With the tools that pip has put beside the interpreter, whether or not its venv is active.
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def run(*command, cwd=None):
    """What the command prints. It must succeed."""
    process = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | {"PATH": PATH},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert process.returncode == 0, process.stdout[-8000:]
    return process.stdout


@cache
def packaged_engine():
    """The CMake option that finds the engine of the Python package under test."""
    process = run_python("-m", "stridewise", "--cmakedir")
    assert process.returncode == 0, process.stderr
    return f"-Dstridewise_DIR={process.stdout.strip()}"


def copied(folder, *parts):
    """Copies parts of the checkout into `folder`, and returns the first."""
    for part in parts:
        shutil.copytree(CHECKOUT / part, folder / part)
    return folder / parts[0]


def build(source, *options):
    """Configures and builds a project, with no warning, and returns its build folder."""
    folder = source / "build"
    common = "-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "--no-warn-unused-cli"
    run(
        "cmake",
        "-S",
        source,
        "-B",
        folder,
        *common,
        f"-DPython_EXECUTABLE={sys.executable}",
        *options,
    )
    output = run("cmake", "--build", folder)
    assert "warning:" not in output, output
    return folder


def compiler_command(folder, file_name):
    """The words of the command that compiled a file."""
    commands = json.loads((folder / "compile_commands.json").read_text())
    (command,) = (entry for entry in commands if Path(entry["file"]).name == file_name)
    return shlex.split(command["command"])


def flags_beyond_the_standard(folder, file_name):
    """The flags that a file was compiled with, other than paths and the language's version."""
    needed = ("-I", "-isystem", "-std=", "-o", "-c")
    words = compiler_command(folder, file_name)
    return [word for word in words if word.startswith("-") and not word.startswith(needed)]
