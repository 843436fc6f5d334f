"""`python -m stridewise` starts and ends a program as `python` does."""

import signal
import zipfile

import pytest

SURROUNDINGS = """
    total = (big * 2 + 1).sum()
    probe.note()
    print(total, sys.argv, sys.path[:2], __name__, __file__, __package__, __doc__)
    print(__spec__ and __spec__.name, sorted(globals()), sys.modules["__main__"].total)
"""


def test_a_script_sees_what_python_shows_it(project):
    project.write("tools/script.py", SURROUNDINGS)
    (project.folder / "probe.py").rename(project.folder / "tools/probe.py")
    project.compare("tools/script.py", "--report", "two words", "-m")


@pytest.mark.parametrize("words", [("-m", "app.tool"), ("-mapp.tool",), ("-m", "app")])
def test_a_module_sees_what_python_shows_it(project, words):
    project.write("app/__init__.py", "", start="")
    for name in ("tool", "__main__"):
        project.write(f"app/{name}.py", SURROUNDINGS)
    project.compare(*words, "--check")


def test_a_zip_file_runs(project):
    with zipfile.ZipFile(project.folder / "app.zip", "w") as archive:
        archive.writestr("__main__.py", "import sys; print(sys.argv, sys.path[0], __name__)")
    project.compare("app.zip", "one", runners=())


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("sys.exit(3)", 3),
        ("sys.exit('no luck')", 1),
        ("inner(big)", 1),
        ("raise KeyboardInterrupt", -signal.SIGINT),
    ],
)
def test_the_status_and_the_traceback_are_pythons(project, ending, status):
    script = f"""
        def inner(a):
            b = a * 2
            return b[len(b)]

        def outer(a):
            for turn in range(3):
                a = a / 0
            probe.note()
            {ending}

        outer(big)
    """
    project.compare_script(script, status=status)


@pytest.mark.parametrize("data", [b"x = (", b"print('\xff')", b"import broken"])
def test_a_broken_file_gives_a_syntax_error(project, data):
    project.write("broken.py", "def f(:")
    (project.folder / "script.py").write_bytes(data)
    process = project.launch("script.py")
    assert process.returncode == 1
    assert "SyntaxError" in process.stderr
    assert "launcher" not in process.stderr


@pytest.mark.parametrize(
    ("start", "encoding", "newline"),
    [("", "utf-8-sig", "\r\n"), ("# coding: cp1252\n", "cp1252", "\n"), ("\f\n", "utf-8", "\r")],
)
def test_a_file_runs_however_it_was_saved(project, start, encoding, newline):
    lines = "import numpy as np, probe", "é = np.ones(2_000_000)", "é = é * 2", "probe.note()"
    text = start + "\n".join(lines) + "\nprint(ascii('é'), é.sum())"
    (project.folder / "script.py").write_text(text, encoding, newline=newline)
    project.compare("script.py")


def test_a_missing_file_is_named(project):
    project.compare("nowhere.py", status=2, runners=())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--fast", "script.py"), "unrecognized option --fast"),
        (("--report",), "name a script"),
        (("-m",), "-m needs"),
        (("--package", "numpy", "script.py"), "numpy cannot be accelerated"),
    ],
)
def test_a_bad_command_says_what_is_wrong(project, words, cause):
    process = project.launch(*words)
    assert process.returncode == 2
    assert cause in process.stderr


def test_a_package_that_is_never_imported_is_named(project):
    project.write("script.py", "import probe")
    process = project.launch("--package", "nosuch", "--package", "probe", "script.py")
    assert process.returncode == 0
    assert process.stderr == "stridewise: --package nosuch: no such module was imported\n"


def test_a_program_without_numpy_loads_neither_it_nor_the_engine(project):
    text = "import sys\nprint({'numpy', 'stridewise._engine'} & {*sys.modules})"
    project.write("script.py", text, start="")
    assert project.compare("script.py", runners=()).stdout == "set()\n"
