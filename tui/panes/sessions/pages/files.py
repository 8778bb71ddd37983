"""The page of a file: its lines as they were at one call, each with what the agent had of it."""

from collections.abc import Iterator, Sequence
from functools import partial

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.model import cause_label
from grepglass.search.sessions import Audit, FileStates
from grepglass.search.words import counted
from grepglass.tui.drawing import FAINT, HIDDEN, MUTED, PATH, WARN, plain
from grepglass.tui.marks import Mark, legend
from grepglass.tui.panes.sessions.moment import mark_in
from grepglass.tui.panes.sessions.outline import OutlineLine, paragraph
from grepglass.tui.panes.sessions.pages.code import CodeText, code_of, code_rows, then_coloured
from grepglass.tui.panes.sessions.pages.page import Page, Place
from grepglass.tui.panes.sessions.paths import short_path

_LINES_AROUND = 400
"""The page holds this much of a long file. Enter opens all of it in the viewer."""
_FROM_THE_LOG = "These are the lines that its searches and reads showed."


def file_pages(
    audit: Audit, place: Place, note: Sequence[OutlineLine], width: int, cancel: CancelToken
) -> Iterator[Page]:
    """With no line given, the page opens on a hidden match, or on what was shown last."""
    path, line, before = place
    states = audit.seen.of(path, before)
    text = audit.tree.text_of(path, before) if audit.tree else None
    mark = mark_in(states, line)
    state = plain(mark.words if line else _share_seen(states), mark.style)
    title = path_title(path, width - state.cell_length)
    is_from_the_log = text is None
    if text is None and not (text := _as_logged(states)):
        yield Page(title, state, [*note, *paragraph(_why_no_text(audit), width, MUTED)])
        return
    code, focus = code_of(path, text), line or _telling_line(states)
    if not note and (match := states.hidden.get(focus)):
        cause = cause_label(match.hidden.cause, match.hidden.rule)
        words = f"Call {match.call} matched line {focus:,}, and its reply left it out: {cause}."
        note = list(paragraph(words, width, HIDDEN))
    numbers = range(max(1, focus - _LINES_AROUND), min(len(code.lines), focus + _LINES_AROUND) + 1)
    marks = {number: mark_in(states, number) for number in numbers}
    if is_from_the_log:
        note = [*note, *paragraph(f"{_why_no_text(audit)} {_FROM_THE_LOG}", width, MUTED)]
        marks = {n: mark for n, mark in marks.items() if mark.was_seen or code.lines[n - 1]}
    lines: list[OutlineLine] = []
    focus_index = 0
    for number in marks:
        if number == focus:
            focus_index = len(lines)
        gutter = f"{number:>{len(str(numbers[-1])) + 1}}", "bold" if number == line else MUTED
        content = partial(_line_content, code, number - 1, marks[number], number == line)
        own = Place(path, number, before)
        lines += code_rows(gutter, marks[number].drawn, code.lines[number - 1], content, width, own)
    footer = legend(marks.values(), width - 3)
    if audit.tree and (doubt := audit.tree.doubt_about(path, before)):
        # Where the reason does not fit, the viewer gives it.
        warning = f"! It may have differed: {doubt}"
        footer = plain(warning if len(warning) < width - 2 else "! It may have differed", WARN)
    page = Page(title, state, lines, note, focus_index, footer)
    yield from then_coloured(page, [(code, focus - 1)], cancel)


def path_title(path: str, room: int) -> Content:
    """Leave space for the border's corners, and for a stretch of it."""
    return plain(short_path(path, max(12, room - 6)), PATH)


def lines_shown(states: FileStates) -> int:
    return sum(count for seen, count in states.counts.items() if seen.was_shown)


def _as_logged(states: FileStates) -> str:
    """Piece a file together from the rows of the replies that showed it. Later ones win."""
    calls = (showing.stay.entry.call for showing in states.showings)
    rows = (row for call in calls if call and call.kind for row in call.shown.rows_in(states.path))
    texts = {row.line: row.text for row in rows if row.line and "\n" not in row.text}
    return "\n".join(texts.get(n, "") for n in range(1, len(states.lines) + 1)) if texts else ""


def _line_content(code: CodeText, index: int, mark: Mark, is_pointed_at: bool) -> Content:
    if mark.was_seen or is_pointed_at:
        return code.content(index)
    return Content.styled(code.lines[index], HIDDEN if mark is Mark.HIDDEN else FAINT)


def _telling_line(states: FileStates) -> int:
    if states.hidden:
        return min(states.hidden)
    return states.showings[-1].spans[0].first if states.showings else 1


def _share_seen(states: FileStates) -> str:
    if not (shown := lines_shown(states)):
        return mark_in(states, None).words
    if not states.is_whole:
        return f"saw {counted(shown, 'line')}"
    return f"saw {shown:,} of {counted(len(states.lines), 'line')}"


def _why_no_text(audit: Audit) -> str:
    if audit.tree:
        return "The file was not there at this call, or it is not text."
    if audit.has_tree:
        return "The session's files are being worked out…"
    return f"The session's files are not here: {audit.tree_description}."
