"""Shows which lines of a fix the agent saw, and opens the fix's files with those lines marked."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Row
from grepglass.search.sessions import FileCoverage, PatchCoverage, describe_patch
from grepglass.search.words import counted
from grepglass.tui.drawing import BAD, GOOD, LINE, MUTED, PATH, justify, plain, truncate_left
from grepglass.tui.jobs import Job
from grepglass.tui.location import FileLocation, LineRange, line_ranges
from grepglass.tui.panes.pane import FocusViewer, Pane
from grepglass.tui.panes.sessions.controller import AuditController
from grepglass.tui.panes.sessions.coverage_view import near_call_lines
from grepglass.tui.panes.sessions.outline import BLANK, Outline, OutlineLine, fixed, paragraph
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.lines import LineView

_MARGIN = Content(" ")
_MOST_LINES = 8


class _ChangedLines(NamedTuple):
    path: str
    first: int
    last: int


class PatchView(Widget):
    def __init__(self, pane: Pane, controller: AuditController, patch: str) -> None:
        super().__init__()
        self._pane, self._controller, self._patch = pane, controller, patch
        self.outline = Outline()
        self._files: dict[str, FileCoverage] = {}
        self._measuring, self._locating = Job(self), Job(self)

    def compose(self) -> ComposeResult:
        title = plain(" Did the agent see the fix?  ", "bold") + plain(self._patch, MUTED)
        yield from (Bar(lambda width: title, id="name"), self.outline)

    def on_mount(self) -> None:
        self._show_message("Comparing the patch with what the agent saw…", MUTED)
        work = partial(self._controller.patch_coverage, self._patch)
        self._measuring.run(work, self._show_coverage, self._show_error)

    def on_unmount(self) -> None:
        self._measuring.cancel()
        self._locating.cancel()

    def take_focus(self) -> None:
        self.outline.focus()

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        self.post_message(FocusViewer())

    def on_line_view_moved(self, message: LineView.Moved) -> None:
        message.stop()
        if isinstance(lines := self.outline.key, _ChangedLines):
            self._locating.run(partial(self._locate, lines), self._pane.show_location)
        else:
            self._pane.show_file(None)

    def _locate(self, lines: _ChangedLines, cancel: CancelToken) -> FileLocation | None:
        """The patch's lines are those of the file as the session found it."""
        first_call = next(iter(self._controller.auditor.audit.calls), None)
        row = Row(lines.path, lines.first, end_line=lines.last)
        location = self._controller.locate(row, first_call, cancel)
        return location and replace(location, changed=frozenset(self._files[lines.path].changed))

    def _show_coverage(self, coverage: PatchCoverage) -> None:
        self._files = {file.path: file for file in coverage.files}
        self.outline.show(partial(_coverage_lines, coverage))

    def _show_error(self, error: GrepglassError) -> None:
        self._show_message(error.message, BAD)

    def _show_message(self, message: str, style: str) -> None:
        self.outline.show(lambda width: paragraph(_MARGIN, message, style, width, _MOST_LINES))


def _coverage_lines(coverage: PatchCoverage, width: int) -> Iterator[OutlineLine]:
    yield from paragraph(_MARGIN, describe_patch(coverage), "bold", width, _MOST_LINES)
    for file in coverage.files:
        yield from (BLANK, OutlineLine(partial(_file_heading, file)))
        yield from _file_lines(file, width)


def _file_heading(file: FileCoverage, width: int) -> Content:
    amount = f"{file.seen:,} of {counted(file.lines, 'line')}" if file.lines else "no old lines"
    right = plain(f"  {amount} ", MUTED)
    path = truncate_left(file.path, width - right.cell_length - 1)
    return justify(plain(f" {path}", PATH), right, width)


def _file_lines(file: FileCoverage, width: int) -> Iterator[OutlineLine]:
    for unseen in file.unseen:
        key = _ChangedLines(file.path, unseen.first, unseen.last)
        outcome = "never seen; closest was" if unseen.closest else "never seen; no call came close"
        yield fixed(plain(f" ✗ {_range_text(key[1:])} {outcome}", LINE), key)
        if unseen.closest:
            yield from near_call_lines(unseen.closest, None, width)
    for number, lines_of_call in groupby(sorted(file.first_seen), file.first_seen.get):
        for lines in line_ranges(lines_of_call):
            text = plain(f" ✓ {_range_text(lines)}", GOOD) + f" first seen in call {number}"
            yield fixed(text, _ChangedLines(file.path, *lines))


def _range_text(lines: LineRange) -> str:
    first, last = lines
    return f"line {first:,}" if first == last else f"lines {first:,}-{last:,}"
