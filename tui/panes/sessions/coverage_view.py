"""Answers whether the agent ever saw a file, a line or some text, and what came closest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widget import Widget

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Row
from grepglass.search.sessions import Audit, AuditedCall, NearCall, TargetAnswer, remedy_text
from grepglass.search.words import counted
from grepglass.tui.drawing import BAD, GOOD, LINE, MUTED, WARN, justify, plain, truncate_left
from grepglass.tui.jobs import Job
from grepglass.tui.location import FileLocation
from grepglass.tui.panes.pane import FocusViewer, Pane
from grepglass.tui.panes.sessions.call_titles import NUMBER_WIDTH, numbered_title
from grepglass.tui.panes.sessions.controller import AuditController
from grepglass.tui.panes.sessions.logged_text import logged_text, open_call
from grepglass.tui.panes.sessions.outline import (
    BLANK,
    Outline,
    OutlineLine,
    fixed,
    heading,
    paragraph,
)
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.fields import LineInput
from grepglass.tui.widgets.lines import LineView, cursor_bindings

_DEBOUNCE_SECONDS = 0.25
_MOST_LINES = 8
_NO_LABEL, _INDENT = Content(""), Content(" " * (NUMBER_WIDTH + 1))
_QUESTION = plain(" Did the agent ever see…", "bold")
_ANSWER_KEY = 0
"""The key of an answer's first line. The other keys are calls and files."""


class _SeenFile(NamedTuple):
    path: str
    calls: int
    """How many calls showed some of its lines."""


class CoverageView(Widget):
    """Until the field holds a question, it lists the files of which the agent saw lines."""

    BINDINGS: ClassVar[list[BindingType]] = cursor_bindings()

    def __init__(
        self, pane: Pane, controller: AuditController, target: str, call: AuditedCall | None
    ) -> None:
        """The line in `target` is numbered as its file was at `call`."""
        super().__init__()
        self._pane, self._controller = pane, controller
        self.field = LineInput(target, "a path, path:line, or a piece of text such as a name")
        self.outline = Outline(can_focus=False)
        self._first_target, self._first_call = target, call
        self._inquiry: TargetAnswer | None = None
        self._asking, self._locating, self._opening = Job(self), Job(self), Job(self)

    def compose(self) -> ComposeResult:
        yield from (Bar(lambda width: _QUESTION, id="name"), self.field, self.outline)

    def on_mount(self) -> None:
        self._ask()

    def on_unmount(self) -> None:
        for job in (self._asking, self._locating, self._opening):
            job.cancel()

    def take_focus(self) -> None:
        self.field.focus()
        self.field.select_all()

    def action_move_cursor(self, key: str) -> None:
        self.outline.action_move_cursor(key)

    def on_input_changed(self) -> None:
        self._ask(_DEBOUNCE_SECONDS)

    def on_input_submitted(self) -> None:
        key = self.outline.key
        if isinstance(key, AuditedCall) and key.kind:
            open_call(self._opening, self, self._controller, key, self._target_row)
        elif isinstance(key, _SeenFile):
            self.field.text = key.path
            self._ask()
        else:
            self.post_message(FocusViewer())

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        self.on_input_submitted()

    def on_line_view_moved(self, message: LineView.Moved) -> None:
        message.stop()
        key, inquiry = self.outline.key, self._inquiry
        if isinstance(key, _SeenFile):
            self._show_file(Row(key.path), self._last_call, None)
        elif inquiry:
            call = key if isinstance(key, AuditedCall) else next(iter(inquiry.shown_by), None)
            if inquiry.text is None:
                self._show_file(self._target_row, self._numbering_call, call)
            elif call and call in inquiry.shown_by:
                self._show_file(None, call, call)
            else:
                self._show_file(self._target_row, self._last_call, call)

    @property
    def _target_row(self) -> Row | None:
        inquiry = self._inquiry
        return Row(inquiry.path, inquiry.line) if inquiry and inquiry.path else None

    @property
    def _last_call(self) -> AuditedCall | None:
        return next(reversed(self._controller.auditor.audit.calls), None)

    @property
    def _numbering_call(self) -> AuditedCall | None:
        """The call whose files a typed line number counts in. None means today's files."""
        return self._first_call if self.field.text.strip() == self._first_target else None

    @cached_property
    def _seen_files(self) -> list[_SeenFile]:
        return _files_seen_in(self._controller.auditor.audit)

    def _ask(self, delay: float = 0) -> None:
        typed, as_at = self.field.text.strip(), self._numbering_call

        def work(cancel: CancelToken) -> tuple[TargetAnswer | None, list[_SeenFile]]:
            files = [file for file in self._seen_files if typed.casefold() in file.path.casefold()]
            inquiry = (
                self._controller.auditor.audit.target(
                    typed, cancel, as_before=as_at.number if as_at else None
                )
                if typed
                else None
            )
            return inquiry, [file for file in files if file.path != typed]

        self._show_message("Trying the calls that came near it…", MUTED)
        self._asking.run(work, self._show_answer, self._show_error, delay)

    def _show_error(self, error: GrepglassError) -> None:
        self._show_message(error.message, BAD)
        self._pane.show_file(None)

    def _show_message(self, message: str, style: str) -> None:
        self._inquiry = None
        self._locating.cancel()
        self.outline.clear()
        self.outline.show(lambda width: paragraph(_NO_LABEL, message, style, width, _MOST_LINES))

    def _show_answer(self, answer: tuple[TargetAnswer | None, list[_SeenFile]]) -> None:
        self._inquiry, files = answer
        inquiry = self._inquiry
        self.outline.clear()
        closest = inquiry.closest[0].call if inquiry and inquiry.closest else None
        self.outline.show(partial(_answer_lines, inquiry, files), closest)

    def _show_file(
        self, row: Row | None, as_at: AuditedCall | None, fallback: AuditedCall | None
    ) -> None:
        """Show a file as it was at a call. If that cannot be done, show a call's logged reply."""

        def show(location: FileLocation | None) -> None:
            if location or not fallback:
                self._pane.show_location(location)
            else:
                self._pane.show_text(logged_text(fallback))

        if row:
            self._locating.run(partial(self._controller.locate, row, as_at), show)
        else:
            self._locating.cancel()
            show(None)


def near_call_lines(near: NearCall, key: object, width: int) -> Iterator[OutlineLine]:
    """Draw a call that came close to a line, with the reason why it missed."""
    explanation = near.explanation
    yield OutlineLine(partial(numbered_title, near.call), key)
    label = _INDENT + plain(f"{explanation.cause}: " if explanation.cause else "", f"bold {LINE}")
    yield from paragraph(label, explanation.sentence, "", width, _MOST_LINES)
    if remedy := remedy_text(explanation.remedy, near.call):
        yield from paragraph(_INDENT + plain("remedy: ", MUTED), remedy, GOOD, width, _MOST_LINES)
    if not near.is_replayed:
        yield from paragraph(_INDENT, "This is from the log alone.", WARN, width, 1)


def _files_seen_in(audit: Audit) -> list[_SeenFile]:
    calls = Counter(
        path
        for call in audit.searches_and_reads
        for path in {row.path for row in call.rows or () if row.line}
    )
    return [_SeenFile(path, calls[path]) for path in sorted(calls)]


def _answer_lines(
    inquiry: TargetAnswer | None, files: Sequence[_SeenFile], width: int
) -> Iterator[OutlineLine]:
    if inquiry:
        yield from _inquiry_lines(inquiry, width)
    if files or not inquiry:
        amount = counted(len(files), "file")
        yield from (BLANK, heading(f"it saw lines of {amount}{' so named' if inquiry else ''}"))
        yield from (OutlineLine(partial(_file_line, file), file) for file in files)


def _file_line(file: _SeenFile, width: int) -> Content:
    count = plain(f"  {counted(file.calls, 'call')}", MUTED)
    path = truncate_left(file.path, width - count.cell_length - 1)
    return justify(plain(f" {path}"), count, width)


def _inquiry_lines(inquiry: TargetAnswer, width: int) -> Iterator[OutlineLine]:
    answer = plain("✓ SEEN", f"bold {GOOD}")
    if not inquiry.seen:
        answer = plain("? NOT KNOWN" if inquiry.unknown else "✗ NEVER SEEN", f"bold {LINE}")
    yield from (BLANK, fixed(answer, _ANSWER_KEY))
    yield from paragraph(_NO_LABEL, inquiry.sentence, "", width, _MOST_LINES)
    if inquiry.closest:
        yield from (BLANK, heading("the calls that came closest"))
        for near in inquiry.closest:
            yield from near_call_lines(near, near.call, width)
    elif not inquiry.seen and inquiry.path:
        yield fixed(plain("No search or read came near it.", MUTED))
    closest = {near.call for near in inquiry.closest}
    for title, calls in (("shown by", inquiry.shown_by), ("perhaps shown by", inquiry.unknown)):
        if others := [call for call in calls if call not in closest]:
            yield from (BLANK, heading(title))
            yield from (OutlineLine(partial(numbered_title, call), call) for call in others)
