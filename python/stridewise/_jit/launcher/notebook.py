"""`%load_ext stridewise`: gives doors to a notebook's cells."""

from __future__ import annotations

import ast
import linecache
from types import CodeType
from typing import Any

from . import importing

__all__ = ["load_ipython_extension"]


class _Compiler:
    """Stands for IPython's compiler, which is given a cell's statements one by one."""

    def __init__(self, own: Any) -> None:
        vars(self)["own"] = own

    def __getattr__(self, name: str) -> Any:
        return getattr(self.own, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.own, name, value)

    def __call__(self, tree: Any, filename: str, mode: str, **options: Any) -> CodeType:
        code: CodeType = self.own(tree, filename, mode, **options)
        text = "".join(linecache.getlines(filename))
        if mode == "exec" and isinstance(tree, ast.Module) and text:
            return importing.add_doors(code, text, tree)
        return code


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this for `%load_ext stridewise`, which speeds up the cells that follow.

    It also adds the cell magic `%%stridewise`, which takes `--report` and `--check`.

    >>> sw.load_ipython_extension.__name__  # The name by which IPython finds it.
    'load_ipython_extension'
    """

    def stridewise(line: str, cell: str) -> None:
        """%%stridewise --report, or --check: runs the cell, and shows a table of its lines."""
        from IPython.core.error import UsageError
        from IPython.display import display

        from .watching import CheckFailedError, watched

        flags = set(line.split())
        if not flags or flags - {"--report", "--check"}:
            raise UsageError("%%stridewise takes --report, --check or both")
        try:
            with watched("--report" in flags, "--check" in flags, display):
                outcome = shell.run_cell(cell)
        except CheckFailedError as error:
            raise UsageError(*error.args) from None
        if not outcome.success:
            raise UsageError("the cell has failed, with the error above")

    if not isinstance(shell.compile, _Compiler):
        shell.compile = _Compiler(shell.compile)
    shell.register_magic_function(stridewise, "cell")
    importing.install(takes_own_modules=True)
