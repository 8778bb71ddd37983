"""How a result is drawn on one line."""

import time

from textual.content import Content

from grepglass.search.model import HiddenGroup, Reply, Row
from grepglass.search.words import age_text, size_text
from grepglass.tui.drawing import (
    FAINT,
    FAINT_MATCH,
    HIDDEN,
    MUTED,
    WARN,
    excerpt,
    justify,
    plain,
    rule,
    truncate_left,
    with_marks,
)
from grepglass.tui.location import FileMatch

_CLIPPED = plain(" ! match cut off", WARN)
_INDENT = "    "


def shown_line(row: Row, number_width: int, width: int) -> Content:
    number = plain(f" {row.line:>{max(3, number_width)}}{'-' if row.context else ' '} ", MUTED)
    flag = _CLIPPED if row.clipped else Content()
    room = width - number.cell_length - flag.cell_length
    text = excerpt(row.text, row.spans, room, MUTED if row.context else "")
    return justify(number + text, flag, width)


def file_line(row: Row, width: int, *, hidden: bool = False) -> Content:
    size = "" if row.size is None else size_text(row.size)
    age = "" if row.modified is None else age_text(time.time() - row.modified)
    facts = plain(f" {size:>7} {age:>4} " if size or age else "", MUTED)
    facts += _CLIPPED if row.clipped else ""
    indent = _INDENT if hidden else " "
    folder, slash, name = truncate_left(
        row.path, width - facts.cell_length - len(indent) - 1
    ).rpartition("/")
    if row.folder:
        name += "/"
    path = plain(folder + slash, MUTED) + plain(name, FAINT if hidden else "")
    return justify(indent + path, facts, width)


def file_match_line(match: FileMatch, width: int) -> Content:
    """Draw a file that was found by a fuzzy name, with the rule that hides it from the agent."""
    reason = Content()
    if match.hidden_by:
        reason = plain(f" ○ {match.hidden_by} ", MUTED).stylize(HIDDEN, 1, 2)
        reason = reason.truncate(max(width // 3, width - len(match.path) - 1), ellipsis=True)
    path = truncate_left(match.path, width - reason.cell_length - 1)
    folder, slash, name = path.rpartition("/")
    line = plain(folder + slash, MUTED) + plain(name, FAINT if match.hidden_by else "")
    cut = len(match.path) - len(path)
    spans = [
        (position - cut, position - cut + 1) for position in match.positions if position >= cut
    ]
    return justify(" " + with_marks(line, spans, FAINT_MATCH), reason, width)


def hidden_line(row: Row, width: int, *, names_file: bool = True) -> Content:
    if row.line is None:
        return file_line(row, width, hidden=True)
    location = f"{row.path}:{row.line}" if names_file else f"{row.line:>3}"
    where = plain(f"{_INDENT}{truncate_left(location, max(12, width // 2))}  ", MUTED)
    return where + excerpt(row.text, row.spans, width - where.cell_length, FAINT)


def group_line(group: HiddenGroup, is_open: bool, count_width: int) -> Content:
    count = plain(f"{group.count:>{count_width},}", f"bold {HIDDEN}")
    return Content.assemble(" ▾ " if is_open else " ▸ ", count, "  ", plain(group.label))


def divider(reply: Reply, width: int, *, is_pinned: bool) -> Content:
    if reply.groups:
        label = "the agent sees nothing below"
        return rule(f"↓ more rows; then {label}" if is_pinned else label, width)
    if reply.groups is None:
        return rule("counting…" if reply.counting else "what was hidden is unknown", width, MUTED)
    is_certain = reply.total_is_exact and not reply.skipped
    return rule(
        "nothing is hidden" if is_certain else "nothing is known to be hidden", width, MUTED
    )
