"""Did the agent ever see `path:line`? If not, which calls came closest, and why did they miss?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widget import Widget

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Row
from grepglass.search.pipeline import path_key
from grepglass.search.sessions import Audit, AuditedCall, Inquiry, NearCall
from grepglass.search.words import counted
from grepglass.tui.drawing import BAD, GOOD, LINE, MUTED, WARN, justify, plain, rule, truncate_left
from grepglass.tui.jobs import Job
from grepglass.tui.panes.pane import FocusViewer, Pane
from grepglass.tui.panes.sessions.controller import AuditController
from grepglass.tui.panes.sessions.opening import open_call
from grepglass.tui.panes.sessions.outline import GAP, Line, Outline, paragraph
from grepglass.tui.panes.sessions.timeline import call_title
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.fields import LineInput
from grepglass.tui.widgets.lines import LineView, cursor_bindings

_DEBOUNCE_SECONDS = 0.25
_MOST_LINES = 8
_EDGE, _INDENT = Content(""), Content(" " * 7)
_QUESTION = plain(" Did the agent ever see…", "bold")
_VERDICT = 0
"""The key of an answer's first line. Other keys are calls, and paths."""


class CoverageView(Widget):
    """Until the field names a file, it lists those whose lines the agent saw."""

    BINDINGS: ClassVar[list[BindingType]] = cursor_bindings()

    def __init__(self, pane: Pane, case: AuditController, target: str) -> None:
        super().__init__()
        self._pane, self._case = pane, case
        self.field = LineInput(target, "path, or path:line")
        self.answer = Outline(classes="-active")
        self.answer.can_focus = False
        self._inquiry: Inquiry | None = None
        self._asking, self._marking, self._opening = Job(self), Job(self), Job(self)

    def compose(self) -> ComposeResult:
        yield from (Bar(lambda width: _QUESTION, id="name"), self.field, self.answer)

    def on_mount(self) -> None:
        self._ask()

    def on_unmount(self) -> None:
        for job in (self._asking, self._marking, self._opening):
            job.cancel()

    def take_focus(self) -> None:
        self.field.focus()
        self.field.select_all()

    def action_move_cursor(self, key: str) -> None:
        self.answer.action_move_cursor(key)

    def on_input_changed(self) -> None:
        self._ask(_DEBOUNCE_SECONDS)

    def on_input_submitted(self) -> None:
        key, inquiry = self.answer.key, self._inquiry
        if isinstance(key, AuditedCall) and inquiry:
            open_call(self._opening, self, self._case, key, Row(inquiry.path, inquiry.line))
        elif isinstance(key, str):
            self.field.text = key
            self._ask()
        else:
            self.post_message(FocusViewer())

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        self.on_input_submitted()

    def on_line_view_moved(self, message: LineView.Moved) -> None:
        message.stop()
        if isinstance(path := self.answer.key, str):
            coverage = self._case.auditor.audit.coverage
            self._marking.run(lambda _: coverage.ranges(path), partial(self._show_file, path, None))

    @cached_property
    def _files(self) -> list[tuple[str, int]]:
        return _files_seen(self._case.auditor.audit)

    def _ask(self, delay: float = 0) -> None:
        typed = self.field.text.strip()

        def work(cancel: CancelToken) -> Inquiry | list[tuple[str, int]]:
            files = [file for file in self._files if typed.casefold() in file[0].casefold()]
            if not typed or (files and typed not in dict(files) and not self._is_a_file(typed)):
                return files
            return self._case.auditor.inquire(typed, cancel)

        self._show_words("Trying the calls that came near it…", MUTED)
        self._asking.run(work, self._show, self._show_error, delay)

    def _is_a_file(self, path: str) -> bool:
        try:
            return bool(self._case.engine and self._case.engine.open(path))
        except GrepglassError:
            return False

    def _show_error(self, error: GrepglassError) -> None:
        self._show_words(error.message, BAD)
        self._pane.show_file(None)

    def _show_words(self, words: str, style: str) -> None:
        self._inquiry = None
        self._marking.cancel()
        self.answer.clear()
        self.answer.show(lambda width: paragraph(_EDGE, words, style, width, _MOST_LINES))

    def _show(self, found: Inquiry | list[tuple[str, int]]) -> None:
        self.answer.clear()
        if isinstance(found, Inquiry):
            self._inquiry = found
            first = found.closest[0].call if found.closest else _VERDICT
            self.answer.show(partial(_answer_lines, found), first)
            self._show_file(found.path, found.line, found.ranges)
        else:
            self.answer.show(lambda width: _file_lines(found))

    def _show_file(self, path: str, line: int | None, seen: Sequence[tuple[int, int]]) -> None:
        if engine := self._case.engine:
            row = Row(path, line or (seen[0][0] if seen else None))
            self._pane.show_file(row, engine.using(self._case.auditor.audit.variant.profile), seen)


def _files_seen(audit: Audit) -> list[tuple[str, int]]:
    """Each file that had a line shown, with the number of calls that showed one."""
    calls = Counter(
        path
        for call in audit.searches_and_reads
        for path in {row.path for row in call.rows or () if row.line}
    )
    return sorted(calls.items(), key=lambda file: path_key(file[0]))


def _file_lines(files: Sequence[tuple[str, int]]) -> Iterator[Line]:
    yield _heading(f"it saw lines of {counted(len(files), 'file')}")
    yield from (Line(partial(_file_line, *file), file[0]) for file in files)


def _file_line(path: str, calls: int, width: int) -> Content:
    count = plain(f"  {counted(calls, 'call')}", MUTED)
    return justify(plain(" " + truncate_left(path, width - count.cell_length - 1)), count, width)


def _answer_lines(inquiry: Inquiry, width: int) -> Iterator[Line]:
    verdict = plain("✓ SEEN", f"bold {GOOD}")
    if not inquiry.seen:
        verdict = plain("? NOT KNOWN" if inquiry.unknown else "✗ NEVER SEEN", f"bold {LINE}")
    yield Line(lambda width: verdict, _VERDICT)
    yield from paragraph(_EDGE, inquiry.sentence, "", width, _MOST_LINES)
    if inquiry.closest:
        yield from (GAP, _heading("the calls that came closest"))
        for near in inquiry.closest:
            yield from _near_lines(near, width)
    elif not inquiry.seen:
        yield from paragraph(_EDGE, "No search or read came near it.", MUTED, width, _MOST_LINES)
    listed = {near.call for near in inquiry.closest}
    for title, calls in (("shown by", inquiry.shown_by), ("perhaps shown by", inquiry.unknown)):
        if own := [call for call in calls if call not in listed]:
            yield from (GAP, _heading(title), *map(_call_line, own))


def _near_lines(near: NearCall, width: int) -> Iterator[Line]:
    found = near.explanation
    yield _call_line(near.call)
    lead = _INDENT + plain(f"{found.cause}: " if found.cause else "", f"bold {LINE}")
    yield from paragraph(lead, found.sentence, "", width, _MOST_LINES)
    if found.remedy:
        lead = _INDENT + plain("remedy: ", MUTED)
        yield from paragraph(lead, str(found.remedy), GOOD, width, _MOST_LINES)
    if not near.is_replayed:
        yield from paragraph(_INDENT, "Going by the log alone.", WARN, width, 1)


def _call_line(call: AuditedCall) -> Line:
    return Line(lambda width: call_title(call), call)


def _heading(words: str) -> Line:
    return Line(lambda width: rule(words, width, MUTED))
