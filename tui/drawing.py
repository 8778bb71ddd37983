"""Styled text that every pane draws with. Users' text must go through `plain` or `multiline`."""

import os
import re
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
FAINT = "dim $foreground"
"""The text of a line that the agent did not get."""
BRAND = "$primary"
PATH = KEY = f"bold {BRAND}"
AGENT = "$secondary"
HIDDEN = "$hidden"
MISLED = "$misled"
MATCH = "bold reverse" if os.environ.get("NO_COLOR") else "bold $match on $match-background"
FAINT_MATCH = "bold $match"
GOOD = "$success"
WARN = "$warning"
BAD = "bold $error"
DIVIDER = Content.styled(" │ ", "$border-blurred")

TAB_WIDTH = 4
_MOST_MARKS = 200
_WORD_START = re.compile(r"\b\w")


def plain(text: str, style: str = "") -> Content:
    """Return one line of untrusted text, with no markup and no control characters."""
    return Content.styled(one_line(text), style) if style else Content(one_line(text))


def multiline(text: str, style: str = "") -> Content:
    """Return untrusted text as `plain` does, but keep its line breaks."""
    shown = printable(text).expandtabs(TAB_WIDTH)
    return Content.styled(shown, style) if style else Content(shown)


def with_marks(line: Content, spans: Iterable[Span], style: str = MATCH) -> Content:
    """Highlight the matches in a line of a file."""
    for start, stop in islice(spans, _MOST_MARKS):
        if start < stop:
            line = line.stylize(style, start, stop)
    if "\t" not in line.plain:
        return line
    # Textual's result keeps the width that it had before its tabs were expanded.
    expanded = line.expand_tabs(TAB_WIDTH)
    return Content(expanded.plain, list(expanded.spans))


def excerpt(
    text: str, spans: Sequence[Span], width: int, style: str = "", mark: str = MATCH
) -> Content:
    """Return a matching line without its indent, cut at the front if the match is far along."""
    first, end = spans[0] if spans else (len(text), 0)
    start = min(len(text) - len(text.lstrip()), first)
    ellipsis_mark = ""

    def fits(start: int, stop: int) -> bool:
        return cell_len(text[start:stop].expandtabs(TAB_WIDTH)) < width

    if not fits(start, end) and first - start > width // 4:
        # As few words as possible are cut, leaving room for the match and a little after it.
        stop = min(end + width // 4, first + width * 3 // 4)
        words = _WORD_START.finditer(text, max(start + 1, first - width), first + 1)
        starts = (word.start() for word in words if fits(word.start() - 1, stop))
        start, ellipsis_mark = next(starts, first - width // 4), "…"
    moved = [(a - start + len(ellipsis_mark), b - start + len(ellipsis_mark)) for a, b in spans]
    shown = printable(ellipsis_mark + text[start : start + width + 1]).replace("\n", "␊")
    return with_marks(Content.styled(shown, style), moved, mark)


def rule(label: str, width: int, style: str = HIDDEN) -> Content:
    """Draw a horizontal rule with a label in its middle."""
    words = plain(f" {label} " if label else "").truncate(max(1, width - 2), ellipsis=True)
    left = (width - words.cell_length) // 2
    return Content.assemble("─" * left, words, "─" * (width - words.cell_length - left)).stylize(
        style
    )


def justify(left: Content, right: Content, width: int) -> Content:
    """Put one text at each end of the width. If they do not fit, the left one is cut."""
    room = max(0, width - right.cell_length)
    return left.truncate(room, ellipsis=True, pad=True) + right


def truncate_left(text: str, width: int) -> str:
    """Cut a path at its start, since its end says more. Whole folders go, if that is enough."""
    if cell_len(text) <= width:
        return text
    text = text[-max(1, width - 1) :]
    while cell_len(text) >= width and len(text) > 1:
        text = text[1:]
    return "…" + text[max(0, text.find("/", 0, -1)) :]


def short_call(call: Call, root: str) -> str:
    """Write a call on one line, with `…` in place of the root in its paths."""
    args = {
        name: "…" + value[len(root) :]
        if isinstance(value, str) and value.startswith(root + "/")
        else value
        for name, value in call.args.items()
    }
    return str(Call(call.tool, args))


def button(label: Content, action: str) -> Content:
    """Make a label run an action when it is clicked. Its widget must have `auto_links` off."""
    return label.stylize(Style.from_meta({"@click": action}))


def key_hint(key: str, words: str) -> Content:
    return Content.assemble((key, KEY), " ", plain(words, MUTED))


def notify(node: DOMNode, message: str, *, bad: bool = False) -> None:
    """Show a notification whose text is never read as markup."""
    severity: SeverityLevel = "error" if bad else "information"
    node.app.notify(printable(message), severity=severity, timeout=10 if bad else 4, markup=False)
