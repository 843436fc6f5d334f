import textwrap

import pytest
from child import run_python

PROBE = """
import sys

def note():
    is_stand_in = ".link" in sys._getframe(1).f_code.co_varnames
    with open("runners.txt", "a") as file:
        print("engine" if is_stand_in else "python", file=file)
"""
START = "import sys, numpy as np, probe\nbig = np.arange(2_000_000.0)\n"


class Project:
    """A user's folder. In its files, `probe.note()` records who runs the line that it is on."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "probe.py").write_text(PROBE)

    def write(self, name, text, start=START):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(start + textwrap.dedent(text))

    def run(self, *words, **environment):
        (self.folder / "runners.txt").write_text("")
        process = run_python(*words, **environment)
        process.runners = (self.folder / "runners.txt").read_text().split()
        return process

    def launch(self, *words, **environment):
        return self.run("-m", "stridewise", *words, **environment)

    def compare(self, *words, status=0, runners=("engine",)):
        """Runs a program both ways. They must agree in all but who ran the noted lines."""
        plain, launched = self.run(*words), self.launch(*words)
        assert plain.returncode == status, plain.stderr
        assert launched.stderr == plain.stderr
        assert (launched.stdout, launched.returncode) == (plain.stdout, status)
        assert launched.runners == list(runners)
        return launched

    def compare_script(self, text, **options):
        self.write("script.py", text)
        return self.compare("script.py", **options)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)
