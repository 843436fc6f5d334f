"""The pages of the manual, and the blocks of code on them."""

import linecache
import re
import textwrap
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"^ *```(?P<language>.*)\n(?P<fenced>(?s:.*?))^ *```$|(?<=\n\n)(?P<indented>(?:    .*\n)+)",
    re.MULTILINE,
)


class Block(NamedTuple):
    language: str  #: Empty for an indented block.
    text: str
    line: int  #: How many lines of the page come before the text.


def blocks_of(page):
    source = page.read_text()
    for match in BLOCK.finditer(source):
        part = "indented" if match["indented"] else "fenced"
        line = source.count("\n", 0, match.start(part))
        yield Block(match["language"] or "", textwrap.dedent(match[part]), line)


def code_of(name, language):
    """The text of each block in a language, on the page docs/`name`."""
    return [each.text for each in blocks_of(CHECKOUT / "docs" / name) if each.language == language]


def run_program(text, name, names):
    """As from a file, so that `trace` and `jit` can read its functions."""
    file = f"<{name} {len(linecache.cache)}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    exec(compile(text, file, "exec"), names)
