"""`--report`, `--check`, and the same in a notebook."""

import re

import pytest

MIXED = """
    import time
    for turn in range(3):
        total = np.sin(big * turn).sum()
        time.sleep(0.02)  # \x1b[2J
    print("done")
"""


def rows_of(table):
    """The figures of each line, and the note under it."""
    found = re.findall(r"^(.*)script\.py:(\d+) .*(?:\n *\^ (.*))?", table, re.MULTILINE)
    return {int(line): (*figures.split(), note) for figures, line, note in found}


def test_the_report_says_who_ran_each_line_and_why(project):
    project.write("script.py", MIXED)
    process = project.launch("--report", "script.py")
    assert (process.stdout, process.returncode) == ("done\n", 0)
    rows = rows_of(process.stderr)
    assert rows[6][1] in ("engine", "both")
    assert rows[7][1:] == ("Python", "the engine has no sleep")
    assert "\x1b" not in process.stderr


def test_a_failing_program_keeps_its_status_and_gets_its_report(project):
    project.write("script.py", "sys.exit(4)")
    process = project.launch("--report", "--check", "script.py")
    assert process.returncode == 4
    assert process.stderr.count("Stridewise: ") == 2


def test_the_check_doubles_no_effect(project):
    script = """
        rng, log = np.random.default_rng(0), []
        for turn in range(3):
            big[1:] += big[:-1] * rng.integers(3)
            big[[1, 1, 2]] -= 1
            log.append(big[2] / 0 > 1)
        print(big.max(), log, rng.random())
    """
    project.write("script.py", script)
    plain, checked = project.run("script.py"), project.launch("--check", "script.py")
    assert (checked.stdout, checked.returncode) == (plain.stdout, 0)
    assert checked.stderr.startswith(plain.stderr)
    assert checked.stderr.count("RuntimeWarning") == plain.stderr.count("RuntimeWarning") > 0
    assert re.fullmatch(r"[\d.]+x", (row := rows_of(checked.stderr)[6])[0])
    assert row[1:] == ("0", "")


def test_the_check_fails_beyond_rounding(project):
    # NumPy adds down the columns in float32, where it gets stuck at 2**24.
    script = "ones = np.broadcast_to(np.ones(2, 'f4'), (17_000_000, 2))\nprint(ones.sum(0))"
    project.write("script.py", script)
    process = project.launch("--check", "script.py")
    assert process.returncode == 1
    assert "17000000.0 in place of NumPy's 16777216.0" in rows_of(process.stderr)[4][-1]


def test_the_check_passes_what_only_rounding_changes(project):
    script = """
        from concurrent.futures import ThreadPoolExecutor

        def work(t):
            return (np.exp(np.log(t)) == t).any(), np.convolve(t / 7, [1.0, -2, 1], "valid").shape

        with ThreadPoolExecutor(3) as pool, open("log", "w") as sys.stdout:
            print(*pool.map(work, [big[1:300_000] + k for k in range(6)]))
        sign, logarithm = np.linalg.slogdet(np.array([[2.0, 1], [1, 3]]))
    """
    project.write("script.py", script)
    process = project.launch("--check", "script.py")
    assert process.returncode == 0, process.stderr
    assert 7 in rows_of(process.stderr)


NOTEBOOK = """
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output

    shell = InteractiveShell.instance()
    shell.display_formatter.active_types = shell.display_formatter.format_types
    for cell in {!r}:
        with capture_output(stderr=False) as shown:
            outcome = shell.run_cell(cell, store_history=True)
        print("" if outcome.success else "failed", shown.stdout)
        print(*(each.data.get("text/html", each.data) for each in shown.outputs))
"""


def run_cells(project, *cells):
    pytest.importorskip("IPython")
    first = "%load_ext stridewise\nimport time, numpy as np, probe\nbig = np.arange(2e6)"
    project.write("script.py", NOTEBOOK.format((first, *cells)), start="")
    return project.run("script.py", IPYTHONDIR=str(project.folder))


def test_a_notebooks_cells_and_functions_are_sped_up(project):
    define = "def work(a):\n    b = a + 1\n    probe.note()\n    return b"
    loop = "for i in range(3):\n    big = big + i\nelse:\n    probe.note()"
    process = run_cells(project, define, loop, "float(work(big)[0])", "work(big)[len(big)]")
    assert process.runners == ["engine"] * 3, process.stderr
    assert "Out[4]: 4.0" in process.stdout
    assert "IndexError" in process.stdout + process.stderr


def test_a_notebooks_table_shows_source_as_text(project):
    process = run_cells(project, "%%stridewise --report\ntime.sleep(0.05)  # <script>&")
    assert "<table>" in process.stdout, process.stderr
    assert "time.sleep(0.05)  # &lt;script&gt;&amp;" in process.stdout


def test_a_failing_cell_fails_under_the_magic_too(project):
    assert "\nfailed" in run_cells(project, "%%stridewise --check\n1 / 0").stdout
