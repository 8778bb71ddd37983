"""Fits one line of a file to the viewer's width, and marks wherever text is left out."""

from textual.content import Content

from grepglass.tui.drawing import MUTED

_CUT_MARK = Content.styled("…", f"bold {MUTED}")
_EXTRA_INDENT = 2


def wrapped(line: Content, width: int, most_rows: int) -> list[Content] | None:
    """Wrap a line at its spaces, under its own indent. Return None if it needs more rows."""
    if line.cell_length <= width:
        return [line]
    if line.cell_length > width * most_rows:
        return None
    indent = min(len(line) - len(line.plain.lstrip()), width // 3)
    first = line[indent:].wrap(width - indent)[0]
    rest = line[indent + len(first) :]
    rest = rest[len(rest) - len(rest.plain.lstrip()) :]
    hanging = min(indent + _EXTRA_INDENT, width // 2)
    rows = [line[: indent + len(first)]]
    if rest:
        rows += [row.pad_left(hanging) for row in rest.wrap(width - hanging)]
    return rows if len(rows) <= most_rows else None


def window(line: Content, start: int, width: int, most_rows: int) -> list[Content]:
    """Show a line from character `start` on, with a mark at each end that is cut."""
    if start and line:
        line = _CUT_MARK + line[start + 1 :]
    rows = line[: width * most_rows + 1].fold(width) or [line]
    if len(rows) > most_rows:
        rows[most_rows - 1 :] = [rows[most_rows - 1].truncate(width - 1, pad=True) + _CUT_MARK]
    return rows
