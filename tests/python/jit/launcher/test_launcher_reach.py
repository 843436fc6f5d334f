"""Which code the launcher speeds up, and that nothing else notices."""

from pathlib import Path

import pytest
from child import run_python

WORK = """
    def work(a):
        b = a * 2 + 1
        probe.note()
        return b.sum()
"""
#: Its compiled code is kept only if Python keeps its own.
CACHING = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": ""}


def test_functions_methods_closures_and_loops_move_to_the_engine(project):
    script = """
        class Base:
            def scale(self):
                return 3

        class Model(Base):
            def step(self, a, *, shift=1):
                self.state = a * super().scale() + shift
                probe.note()
                return lambda: a[-1]

        def count(a):
            total = 0
            for i in range(1_500_000):
                total += a[i % 9] > 5
            probe.note()
            return total

        print(Model().step(big)(), count(np.arange(9)))
    """
    project.compare_script(script, runners=["engine"] * 2)


def test_small_work_stays_with_python(project):
    project.write("script.py", WORK + "\n    print(work(np.ones(5)))", "import numpy as np, probe")
    project.compare("script.py", runners=["python"])


def test_own_modules_are_covered_also_from_the_cache(project):
    project.write("own.py", WORK)
    project.write("script.py", "import own\nprint(own.work(big))")
    for _ in range(2):
        process = project.launch("script.py", **CACHING)
        assert (process.stdout, process.runners) == ("4000000000000.0\n", ["engine"])
    assert {path.suffix for path in project.folder.glob("__pycache__/own*")} == {".stridewise"}
    project.write("own.py", WORK.replace("+ 1", "+ 2"))
    assert project.launch("script.py", **CACHING).stdout == "4000002000000.0\n"
    next(project.folder.glob("__pycache__/own*")).write_bytes(b"torn")
    assert project.launch("script.py", **CACHING).stdout == "4000002000000.0\n"


@pytest.mark.parametrize(
    ("words", "first", "runner"),
    [
        (("-m", "stridewise"), "", "python"),
        (("-m", "stridewise", "--package", "theirs"), "", "engine"),
        ((), "import stridewise as sw; sw.accelerate('theirs')", "engine"),
        ((), "import stridewise as sw; sw.accelerate('the')", "python"),
        ((), "import stridewise as sw; sw.accelerate()", "python"),
    ],
)
def test_an_installed_package_is_covered_only_if_named(project, words, first, runner):
    project.write("site-packages/theirs/part.py", WORK)
    last = "from theirs.part import work; work(big)"
    project.write("script.py", f"{first}\nsys.path.append('site-packages')\n{last}")
    process = project.run(*words, "script.py")
    assert (process.stderr, process.runners) == ("", [runner])


def test_accelerate_names_what_it_cannot_do(project):
    script = """
        import stridewise as sw, warnings
        warnings.simplefilter("error")
        for name in (probe, "a b", "json", "probe"):
            try:
                sw.accelerate(name)
            except Exception as error:
                print(type(error).__name__)
    """
    project.write("script.py", script)
    kinds = project.run("script.py").stdout.split()
    assert kinds == ["TypeError", "ValueError", "ValueError", "RuntimeWarning"]


def test_numpy_and_its_results_are_as_ever(project):
    script = """
        import pickle
        before = dict(vars(np)), dict(vars(np.ndarray))
        np.random.seed(1)
        a = np.sort(np.random.random(len(big)) * big)
        probe.note()
        print(type(a), a.flags, a.base, type(a[5]), type(a.max()), a[5], len(pickle.dumps(a)))
        a.resize(3, refcheck=False)
        print(a, all(vars(np)[name] is value for name, value in before[0].items()))
        print(before[1] == dict(vars(np.ndarray)))
    """
    project.compare_script(script)


@pytest.mark.parametrize(("method", "runner"), [("fork", "engine"), ("spawn", "python")])
def test_workers_get_the_programs_functions(project, method, runner):
    script = f"""
    import multiprocessing, pickle
    if __name__ == "__main__":
        print(work(big), pickle.loads(pickle.dumps(work)) is work)
        with multiprocessing.get_context({method!r}).Pool(1) as pool:
            print(pool.map(work, [big]))
    """
    project.write("script.py", WORK + script)
    process = project.launch("script.py", PYTHONWARNINGS="ignore")
    assert process.stdout == "4000000000000.0 True\n[np.float64(4000000000000.0)]\n", process.stderr
    assert process.runners == ["engine", runner]


def test_threads_share_a_function(project):
    script = """
    from concurrent.futures import ThreadPoolExecutor
    print(list(ThreadPoolExecutor(3).map(work, [big, big + 1, big + 2])))
    """
    project.compare_script(WORK + script, runners=["engine"] * 3)


def test_a_debugger_steps_through_the_programs_own_lines(project):
    script = """
        import io, pdb

        def inner(a):
            b = a * 2
            for i in range(2):
                b += i
            return b

        inner(big)
        probe.note()
        commands = "step\\n" * 7 + "p b[3], i\\ncontinue\\n"
        pdb.Pdb(stdin=io.StringIO(commands), stdout=sys.stdout, readrc=False).runcall(inner, big)
    """
    assert "(np.float64(7.0), 1)" in project.compare_script(script).stdout


@pytest.mark.parametrize(
    ("library", "copy"),
    [("cloudpickle", "cloudpickle.loads(cloudpickle.dumps(work))"), ("numba", "numba.njit(work)")],
)
def test_readers_of_bytecode_get_the_plain_code(project, library, copy):
    pytest.importorskip(library)
    script = f"""
        import {library}

        def work(a):
            return a[3] * 2

        print(work(big), {copy}(big))
    """
    project.compare_script(script, runners=())


def test_random_programs_equal_plain_python():
    generator = Path(__file__).parents[1] / "random_programs.py"
    process = run_python(generator, 0, 600, "--doors", "--whole")
    assert process.stdout == "0 of 600 programs failed\n", process.stderr


def test_files_left_open_are_flushed_at_the_end(project):
    project.write(
        "script.py", WORK + "\n    out = open('out.txt', 'w'); print(work(big), file=out)"
    )
    assert project.launch("script.py").runners == ["engine"]
    assert (project.folder / "out.txt").read_text() == "4000000000000.0\n"


def test_an_interrupt_on_the_way_to_the_engine_leaves_no_trace(project):
    script = """
        def interrupt(frame, event, function):
            if event == "c_call" and function.__name__ == "was_left":
                raise KeyboardInterrupt

        def work(a, log):
            log.append((a * 2).max())

        def trials(log):
            for _ in range(20):
                try:
                    sys.setprofile(interrupt)
                    work(big, [])
                except KeyboardInterrupt:
                    work(big, log)
                    yield len(log)

        print(*trials([]))
    """
    project.write("script.py", script)
    assert project.launch("script.py").stdout.split() == [str(n) for n in range(1, 21)]


def test_files_named_like_standard_modules_do_not_run(project):
    for name in ("copy", "dataclasses", "html", "string", "zlib"):
        project.write(f"app/{name}.py", "print('ran')", start="")
    project.write("app/script.py", "print(len(np.unique(big * 2)))\nprobe.note()")
    (project.folder / "probe.py").rename(project.folder / "app/probe.py")
    project.compare("app/script.py")
    assert project.launch("--report", "app/script.py").stdout == "2000000\n"


def test_words_that_only_look_like_frame_functions_keep_nothing_in_python(project):
    script = """
        class Model:
            def eval(self, a):
                return a * 2

        def run(a, model):
            b = model.eval(a) + 1
            probe.note()

        for dir in range(2):  # Then call locals() or eval().
            run(big, Model())
            print("eval loss", (big * dir).max())
            probe.note()
    """
    project.compare_script(script, runners=["engine"] * 4)
