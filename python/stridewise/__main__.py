"""`python -m stridewise`: runs a program faster, or tells a build system where the engine is."""

import os
import sys

from ._version import __version__

_USAGE = """\
usage: python -m stridewise [--report] [--check] [--package NAME] script.py [argument ...]
       python -m stridewise [--report] [--check] [--package NAME] -m module [argument ...]
       python -m stridewise [--version | --cmakedir]"""
_HELP = """
Runs a NumPy program as `python` does, with its loops and array operations in the engine.
With no argument, prints the configuration.

options:
  --report        end with a table of the lines that took the time, and where they ran
  --check         also compute each sped-up statement with NumPy, and compare
  --package NAME  also speed up this installed package; may be given several times
  --cmakedir      print the folder to give CMake as stridewise_DIR
  --version       print the version
  -h, --help      print this help"""
_OPTIONS = ("--report", "--check", "--package", "--cmakedir", "--version", "--help")


def _usage_error(message: str) -> SystemExit:
    print(f"{_USAGE}\npython -m stridewise: error: {message}", file=sys.stderr)
    return SystemExit(2)


def _cmake_folder() -> str:
    folder = os.path.join(os.path.dirname(os.path.realpath(__file__)), "engine", "cmake")
    if not os.path.isfile(os.path.join(folder, "stridewise-config.cmake")):
        sys.exit(f"{folder} has no CMake package: install or build Stridewise again")
    return folder


def _take_options(words: list[str]) -> tuple[set[str], list[str]]:
    """The flags and the packages. argparse would take a third of the time allowed for starting."""
    flags, packages = set(), []
    while words and words[0].startswith("-") and not words[0].startswith("-m"):
        word, has_value, value = words.pop(0).partition("=")
        if word == "--":
            break
        matches = ["--help"] if word == "-h" else [o for o in _OPTIONS if o.startswith(word)]
        matches = ["--cmakedir"] if word == "--c" else matches  # As it was in release 0.1.
        if len(matches) != 1 or (has_value and matches != ["--package"]):
            hint = "" if word.startswith("--") else "; Python's own go before -m stridewise"
            raise _usage_error(f"unrecognized option {word}{has_value}{value}{hint}")
        if matches != ["--package"]:
            flags.add(matches[0])
        elif has_value or words:
            packages.append(value if has_value else words.pop(0))
        else:
            raise _usage_error("--package needs the name of a package")
    return flags, packages


def _note_unused(packages: list[str]) -> None:
    """Only at the end is a wrong name certain, since the program may change its path."""
    for name in packages:
        if name not in sys.modules:
            print(f"stridewise: --package {name}: no such module was imported", file=sys.stderr)


def _launch(words: list[str], flags: set[str], packages: list[str]) -> None:
    from ._jit.launcher import command, importing

    target = words.pop(0)
    if is_module := target.startswith("-m"):
        if target == "-m" and not words:
            raise _usage_error("-m needs the name of a module")
        target = target[2:] or words.pop(0)
    try:
        importing.accelerate(*packages)
    except ValueError as error:
        raise _usage_error(str(error)) from None
    if packages:
        import atexit

        atexit.register(_note_unused, packages)
    if not flags:
        return command.run(target, words, is_module)
    from ._jit.launcher.watching import watched

    with watched(reports="--report" in flags, checks="--check" in flags):
        command.run(target, words, is_module)


def _main(words: list[str]) -> None:
    flags, packages = _take_options(words)
    if "--help" in flags:
        print(f"{_USAGE}\n{_HELP}")
    elif "--version" in flags:
        print(__version__)
    elif "--cmakedir" in flags:
        print(_cmake_folder())
    elif words:
        _launch(words, flags, packages)
    elif flags or packages:
        raise _usage_error("name a script, or a module after -m")
    else:
        from ._loading import find_name

        find_name("show_config")()  # type: ignore[operator]


if __name__ == "__main__":
    _main(sys.argv[1:])
