"""A graph's listing as HTML, with operations and types set apart from the rest."""

import re
from html import escape

from .svg import FAINT, INK

_STYLES = {
    "keyword": "color:#7d47b5;font-weight:bold",
    "operation": "color:#1c64b8;font-weight:bold",
    "type": f"color:{FAINT}",
    "value": "color:#b4500f",
}
_TOKENS = re.compile(
    r"(?P<keyword>^graph\b|(?<= )return\b)|(?P<operation>(?<== )\w+(?=\())"
    r"|(?P<type>: .*?(?= = |, %|, \w+: |\):$))|(?P<value>%\d+)|.",
    re.MULTILINE,
)


def _styled(token: re.Match[str]) -> str:
    text = escape(token[0])
    return f'<span style="{_STYLES[token.lastgroup]}">{text}</span>' if token.lastgroup else text


def highlight(listing: str) -> str:
    """On a background of its own, so that it reads in dark themes too."""
    style = (
        f"background:#fff;color:{INK};padding:12px;line-height:1.5;white-space:pre;overflow:auto"
    )
    return f'<pre style="{style}">{_TOKENS.sub(_styled, listing)}</pre>'
