"""The page of a folder: how many of its files have each state, and which files those are."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, filterfalse, islice

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.sessions import FileMap, FolderTotals
from grepglass.search.words import counted
from grepglass.tui.drawing import MUTED, justify, plain
from grepglass.tui.marks import Mark
from grepglass.tui.panes.sessions.charts import meter
from grepglass.tui.panes.sessions.moment import mark_of_seen
from grepglass.tui.panes.sessions.outline import OutlineLine, fixed
from grepglass.tui.panes.sessions.pages.files import lines_shown, path_title
from grepglass.tui.panes.sessions.pages.page import Page, Place
from grepglass.tui.panes.sessions.paths import drawn_path

_MOST_FILES = 100
_ORDER = {mark: rank for rank, mark in enumerate(Mark)}


def marks_in(totals: FolderTotals) -> dict[Mark, int]:
    """Count a folder's files by their marks, leaving out the marks that none has."""
    counts = {mark_of_seen(seen): count for seen, count in totals.by_state.items()}
    counts[Mark.HIDDEN] = totals.hidden
    return {mark: counts[mark] for mark in Mark if counts.get(mark)}


def folder_pages(
    files: FileMap,
    title: str,
    folder: str,
    without: Sequence[str],
    before: int | None,
    width: int,
    cancel: CancelToken,
) -> Iterator[Page]:
    """The entries in `without` are left out."""
    at_call = files.at(before, cancel)
    totals = at_call.totals_of(folder, without)
    note = [
        _meter_line(mark, count, totals.files, width) for mark, count in marks_in(totals).items()
    ]
    left_out = {path for entry in without for path in files.files_in(entry)}
    touched = filterfalse(left_out.__contains__, files.touched_in(folder))
    others = islice(filterfalse(left_out.__contains__, files.files_in(folder)), _MOST_FILES)
    marks = {
        path: mark for path in chain(touched, others) for mark in marks_in(at_call.totals_of(path))
    }
    shown = {p: lines_shown(files.file(p, before).states) for p in marks if marks[p].was_seen}
    listed = sorted(marks, key=lambda p: (_ORDER[marks[p]], -shown.get(p, 0)))[:_MOST_FILES]
    lines = []
    for path in listed:
        cancel.check()
        mark = marks[path]
        if mark is Mark.NEVER:  # The totals do not read a file that the log never names.
            mark = mark_of_seen(files.file(path, before).states.state.seen)
        draw = partial(_file_line, path.removeprefix(folder), mark, shown.get(path))
        lines.append(OutlineLine(draw, Place(path, None, before)))
    if more := totals.files - len(listed):
        lines.append(fixed(plain(f"   and {counted(more, 'more file')}", MUTED)))
    state = counted(totals.files, "file")
    yield Page(path_title(title, width - len(state)), state, lines, note)


def _meter_line(mark: Mark, count: int, total: int, width: int) -> OutlineLine:
    # Some output may quote a file without naming it, and only reading the file would tell.
    label = "no sign of being seen" if mark is Mark.NEVER else mark.words
    words = " " + mark.drawn + plain(f" {label:<21}") + plain(f"{count:>7,} ", "bold")
    return fixed(words + meter(count / total, max(4, width - len(words) - 1), mark.style))


def _file_line(path: str, mark: Mark, shown: int | None, width: int) -> Content:
    right = plain(f" saw {counted(shown, 'line')} " if shown else " ", MUTED)
    name = drawn_path(path, width - len(right) - 3, "" if mark.was_seen else MUTED)
    return justify(" " + mark.drawn + " " + name, right, width)
