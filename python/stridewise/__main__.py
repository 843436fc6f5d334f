"""`python -m stridewise`: tells a build system where the C++ engine is."""

import argparse
from pathlib import Path

from . import __version__, show_config


def _main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m stridewise", description="With no option, prints the configuration."
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument(
        "--cmakedir", action="store_true", help="print the folder to give CMake as stridewise_DIR"
    )
    if not parser.parse_args().cmakedir:
        show_config()
        return
    folder = Path(__file__).resolve().parent / "engine" / "cmake"
    if not (folder / "stridewise-config.cmake").is_file():
        parser.exit(1, f"{folder} has no CMake package: install or build Stridewise again\n")
    print(folder)


if __name__ == "__main__":
    _main()
