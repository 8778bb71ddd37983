"""How a result is drawn on one line."""

import time
from collections.abc import Iterable

from textual.content import Content

from grepglass.search.model import HiddenGroup, Reply, Row, Span
from grepglass.search.words import age_text, size_text
from grepglass.tui.drawing import (
    FAINT,
    FAINT_MATCH,
    HIDDEN,
    MUTED,
    PATH,
    WARN,
    excerpt,
    justify,
    plain,
    rule,
    truncate_left,
    with_marks,
)
from grepglass.tui.location import FileMatch
from grepglass.tui.results.globs import literal_spans

_CLIPPED = plain(" ! match cut off", WARN)
_INDENT = "    "


def shown_line(row: Row, number_width: int, width: int) -> Content:
    number = plain(f" {row.line:>{max(3, number_width)}}{'-' if row.context else ' '} ", MUTED)
    flag = _CLIPPED if row.clipped else Content()
    room = width - number.cell_length - flag.cell_length
    text = excerpt(row.text, row.spans, room, MUTED if row.context else "")
    return justify(number + text, flag, width)


def heading_line(path: str, shown: int, hidden: int, width: int) -> Content:
    count = plain(f" {shown:,} ", MUTED) + plain(f"+{hidden:,} hidden " if hidden else "", HIDDEN)
    return justify(plain(truncate_left(path, width - count.cell_length), PATH), count, width)


def file_line(row: Row, glob: str, width: int, *, has_age: bool, hidden: bool = False) -> Content:
    facts = plain("" if row.size is None else f" {size_text(row.size):>7} ", MUTED)
    if has_age and row.modified is not None:
        facts += plain(f"{age_text(time.time() - row.modified):>4} ", MUTED)
    facts += _CLIPPED if row.clipped else ""
    indent = _INDENT if hidden else " "
    room = width - facts.cell_length - len(indent) - 1
    path = _marked_path(row.path, literal_spans(glob, row.path), room, is_hidden=hidden)
    return justify(indent + path + ("/" if row.folder else ""), facts, width)


def _marked_path(path: str, spans: Iterable[Span], width: int, *, is_hidden: bool) -> Content:
    shown = truncate_left(path, width)
    folder, slash, name = shown.rpartition("/")
    line = plain(folder + slash, MUTED) + plain(name, FAINT if is_hidden else "")
    cut = len(path) - len(shown)
    return with_marks(line, ((max(0, a - cut), b - cut) for a, b in spans), FAINT_MATCH)


def file_match_line(match: FileMatch, width: int) -> Content:
    """Draw a file that was found by a fuzzy name, with the rule that hides it from the agent."""
    reason = Content()
    if match.hidden_by:
        reason = plain(f" ○ {match.hidden_by} ", MUTED).stylize(HIDDEN, 1, 2)
        reason = reason.truncate(max(width // 3, width - len(match.path) - 1), ellipsis=True)
    spans = ((position, position + 1) for position in match.positions)
    room = width - reason.cell_length - 1
    path = _marked_path(match.path, spans, room, is_hidden=bool(match.hidden_by))
    return justify(" " + path, reason, width)


def hidden_line(row: Row, width: int, *, names_file: bool = True) -> Content:
    location = f"{row.path}:{row.line}" if names_file else f"{row.line:>3}"
    where = plain(f"{_INDENT}{truncate_left(location, max(12, width // 2))}  ", MUTED)
    return where + excerpt(row.text, row.spans, width - where.cell_length, FAINT, FAINT_MATCH)


def group_line(group: HiddenGroup, is_open: bool, count_width: int) -> Content:
    count = plain(f"{group.count:>{count_width},}", f"bold {HIDDEN}")
    return Content.assemble(" ▾ " if is_open else " ▸ ", count, "  ", plain(group.label))


def divider(reply: Reply, width: int, *, is_pinned: bool, is_filtered: bool) -> Content:
    if reply.groups:
        return rule("↓ more, then " * is_pinned + "the agent sees nothing below", width)
    if reply.groups is None:
        return rule("counting…" if reply.counting else "what was hidden is unknown", width, MUTED)
    if is_filtered:
        return rule("only what it never saw", width, MUTED)
    is_certain = reply.total_is_exact and not reply.skipped
    return rule(
        "nothing is hidden" if is_certain else "nothing is known to be hidden", width, MUTED
    )
