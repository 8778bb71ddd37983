"""Pieces of styled text that every pane draws with. Users' text goes through `plain`."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice

from rich.cells import cell_len
from textual.content import Content
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.style import Style

from grepglass.search.model import Call, Span
from grepglass.search.words import one_line, printable

MUTED = "$text-muted"
PATH = "bold $primary"
KEY = "bold $primary"
LINE = "$accent"
MATCH = "bold reverse" if os.environ.get("NO_COLOR") else "bold $accent on $accent-muted"
HIDDEN_MATCH = "bold $accent"
HIDDEN = "dim $foreground"
GOOD = "$success"
WARN = "$warning"
BAD = "bold $error"
DIVIDER = Content.styled(" │ ", "$border-blurred")

_TAB_WIDTH = 4
_MOST_MARKS = 200


def plain(text: str, style: str = "") -> Content:
    """One line of untrusted text: no markup, no control characters."""
    return Content.styled(one_line(text), style) if style else Content(one_line(text))


def prose(text: str, style: str = "") -> Content:
    """As `plain`, but line breaks stay."""
    shown = printable(text).expandtabs(_TAB_WIDTH)
    return Content.styled(shown, style) if style else Content(shown)


def with_marks(line: Content, spans: Iterable[Span], style: str = MATCH) -> Content:
    """A line of a file, with its matches picked out."""
    for start, stop in islice(spans, _MOST_MARKS):
        if start < stop:
            line = line.stylize(style, start, stop)
    return line.expand_tabs(_TAB_WIDTH)


def excerpt(text: str, spans: Sequence[Span], width: int, style: str = "") -> Content:
    """A matching line less its indent, and moved along if the first match would be out of sight."""
    first, end = spans[0] if spans else (len(text), 0)
    start = min(len(text) - len(text.lstrip()), first)
    lead = ""
    if cell_len(text[start:end].expandtabs(_TAB_WIDTH)) >= width and first - start > width // 4:
        start, lead = first - width // 4, "…"
    moved = [(a - start + len(lead), b - start + len(lead)) for a, b in spans]
    shown = printable(lead + text[start : start + width + 1]).replace("\n", "␊")
    return with_marks(
        Content.styled(shown, style), moved, HIDDEN_MATCH if style == HIDDEN else MATCH
    )


def rule(label: str, width: int, style: str = LINE) -> Content:
    """A line across the width, with words in its middle."""
    words = plain(f" {label} " if label else "").truncate(max(1, width - 2), ellipsis=True)
    left = (width - words.cell_length) // 2
    return Content.assemble("─" * left, words, "─" * (width - words.cell_length - left)).stylize(
        style
    )


def spread(left: Content, right: Content, width: int) -> Content:
    """One at each end of the width. The left gives way."""
    room = max(0, width - right.cell_length)
    return left.truncate(room, ellipsis=True, pad=True) + right


def tail(text: str, width: int) -> str:
    """The end of a path, which says more than its start."""
    if cell_len(text) <= width:
        return text
    text = text[-max(1, width - 1) :]
    while cell_len(text) >= width and len(text) > 1:
        text = text[1:]
    return "…" + text


def with_tilde(path: str) -> str:
    home = os.path.expanduser("~").rstrip("/")
    return "~" + path[len(home) :] if home and (path + "/").startswith(home + "/") else path


def brief(call: Call, root: str) -> str:
    """A call in words, with `…` for the root in its paths."""
    args = {
        name: "…" + value[len(root) :]
        if isinstance(value, str) and value.startswith(root + "/")
        else value
        for name, value in call.args.items()
    }
    return str(Call(call.tool, args))


def button(label: Content, action: str) -> Content:
    """Runs the action when clicked, in a widget whose `auto_links` is off."""
    return label.stylize(Style.from_meta({"@click": action}))


def key_hint(key: str, words: str) -> Content:
    return Content.assemble((key, KEY), " ", plain(words, MUTED))


def rounded(count: int) -> str:
    """`840`, `2.1k`, `35k`, `1.2M`."""
    for unit, size in (("M", 1_000_000), ("k", 1000)):
        if count >= size:
            return f"{count / size:.{1 if count < 9.95 * size else 0}f}{unit}"
    return str(count)


def tell(node: DOMNode, message: str, *, bad: bool = False) -> None:
    """A passing notification, whose text is never read as markup."""
    severity: SeverityLevel = "error" if bad else "information"
    node.app.notify(printable(message), severity=severity, timeout=10 if bad else 4, markup=False)
