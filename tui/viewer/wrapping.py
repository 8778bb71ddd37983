"""Fits one line of a file to the viewer's width, and marks wherever text is left out."""

import re

from rich.cells import chop_cells
from textual.content import Content

from grepglass.tui.drawing import MUTED

_CUT_MARK = Content.styled("…", f"bold {MUTED}")
_EXTRA_INDENT = 2
_BREAKS = tuple(map(re.compile, (r"(?<=\S) ", r"(?<=[,;(\[{=/-])\S|(?<=\w)\.", r"(?<=_)[^_]")))
"""Where a row may end, best first: at a space, at punctuation, or within a name."""


def wrapped(line: Content, width: int, most_rows: int) -> list[Content] | None:
    """Wrap a line under its own indent. Return None if it needs more rows."""
    if line.cell_length > width * most_rows:
        return None
    hanging = min(_indent_of(line) + _EXTRA_INDENT, width // 3)
    rows: list[Content] = []
    while line.cell_length > width and len(rows) < most_rows:
        end = _end_of_row(line, width)
        rows.append(line[:end])
        rest = line[end:]
        if not (line := rest[_indent_of(rest) :]):
            return rows
        line = line.pad_left(hanging)
    return [*rows, line] if len(rows) < most_rows else None


def _indent_of(line: Content) -> int:
    return len(line) - len(line.plain.lstrip(" "))


def _end_of_row(line: Content, width: int) -> int:
    """Choose the best break that leaves at least a third of the row's room filled."""
    most, indent = len(chop_cells(line.plain[:width], width)[0]), _indent_of(line)
    least = indent + (most - indent) // 3 + 1
    for pattern in _BREAKS:
        if ends := [found.start() for found in pattern.finditer(line.plain, least, most + 1)]:
            return ends[-1]
    return most


def window(line: Content, start: int, width: int, most_rows: int) -> list[Content]:
    """Show a line from character `start` on, with a mark at each end that is cut."""
    if start and line:
        line = _CUT_MARK + line[start + 1 :]
    rows = line[: width * most_rows + 1].fold(width) or [line]
    if len(rows) > most_rows:
        rows[most_rows - 1 :] = [rows[most_rows - 1].truncate(width - 1, pad=True) + _CUT_MARK]
    return rows
