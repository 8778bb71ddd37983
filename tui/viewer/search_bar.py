"""The line at the bottom of the viewer where the user searches the open file."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from grepglass.search.errors import GrepglassError
from grepglass.search.words import counted
from grepglass.tui.drawing import KEY, MUTED, WARN, plain
from grepglass.tui.jobs import Job
from grepglass.tui.viewer.file_search import MatchingLines, find_lines
from grepglass.tui.viewer.file_view import FileView
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.fields import LineInput


class FileSearchBar(Horizontal):
    """Moves the view's cursor to the first match as the user types."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", show=False),
        Binding("up", "step(-1)", show=False),
    ]

    def __init__(self, view: FileView) -> None:
        super().__init__()
        self.display = False
        self.field = LineInput(placeholder="text or a regex")
        self._view = view
        self._count = Bar(self._draw_count, id="count")
        self._matches: MatchingLines | None = None
        self._start_line, self._problem = 1, ""
        self._searching = Job(self)

    def compose(self) -> ComposeResult:
        yield from (Static(plain(" / ", KEY)), self.field, self._count)

    def open(self) -> None:
        self.display = True
        self._start_line = self._view.line_number
        self.screen.set_focus(self.field)
        self.field.select_all()

    def close(self) -> None:
        if not self.display:
            return
        if self.field.has_focus:
            self.screen.set_focus(self._view)
        self.display = False
        self.field.text = ""
        self._search()
        self.post_message(FileView.ModeChanged())

    def refresh_count(self) -> None:
        self._count.refresh()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._search()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if self.field.text:
            self.screen.set_focus(self._view)
        else:
            self.close()

    def action_step(self, step: int) -> None:
        if (matches := self._matches) and matches.numbers:
            line = self._view.line_number
            self._view.go_to(matches.at_or_after(line + 1) if step > 0 else matches.before(line))

    def _search(self) -> None:
        file, text = self._view.file, self.field.text
        self._searching.cancel()
        self._matches, self._problem = None, ""
        self._view.highlight(None)
        self.refresh_count()
        if file and text:
            self._searching.run(partial(find_lines, file, text), self._show, self._show_error)

    def _show_error(self, error: GrepglassError) -> None:
        self._problem = error.message
        self.refresh_count()

    def _show(self, matches: MatchingLines) -> None:
        self._matches = matches
        self._view.highlight(matches)
        self._view.update_length()
        self.refresh_count()
        start = self._start_line
        self._view.go_to(matches.at_or_after(start) if matches.numbers else start)

    def _draw_count(self, width: int) -> Content:
        matches = self._matches
        if self._problem:
            text = plain(self._problem, WARN)
        elif matches is None:
            text = plain("searching…" if self.field.text else "", MUTED)
        elif not matches.numbers:
            text = plain("no match", WARN)
        else:
            lines = counted(len(matches.numbers), "line")
            how = "as a regex" if matches.is_regex else "as text"
            text = plain(
                f"{matches.count_up_to(self._view.line_number):,} of {lines}, {how}", MUTED
            )
        return text.pad_left(max(0, width - text.cell_length - 1))
