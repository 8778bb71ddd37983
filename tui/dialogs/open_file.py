"""Opens any file by a few letters of its name."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Row
from grepglass.search.words import counted
from grepglass.tui.dialogs.dialog import Dialog
from grepglass.tui.drawing import BAD, HIDDEN, MUTED, plain
from grepglass.tui.file_names import FileNames
from grepglass.tui.jobs import Job
from grepglass.tui.location import FileLocation, FileMatch
from grepglass.tui.marks import MarkOf
from grepglass.tui.results.rows import file_match_line
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.fields import LineInput
from grepglass.tui.widgets.lines import ChoiceList

_MOST_MATCHES = 200


class OpenFileDialog(Dialog[FileLocation]):
    """Closes with the chosen file. A query that ends in `:120` also names a line."""

    DEFAULT_CSS = "OpenFileDialog #dialog ChoiceList { max-height: 55vh; }"

    def __init__(
        self, open_engine: Callable[[CancelToken], Engine], mark_of: MarkOf | None
    ) -> None:
        super().__init__("Open a file", "Enter open · Esc cancel")
        self._open_engine, self._mark_of = open_engine, mark_of
        self._engine: Engine | None = None
        self._input = LineInput(placeholder="a few letters of its path, and :LINE if you like")
        self._list = ChoiceList(file_match_line, classes="-active")
        self._list.can_focus = False
        self._summary = Bar(lambda width: self._summary_text)
        self._summary_text = plain("Listing the files…", MUTED)
        self._names: FileNames | None = None
        self._listing = Job(self)
        self._is_current = self._opens_when_current = False

    def contents(self) -> ComposeResult:
        yield from (self._input, self._list, self._summary)

    def on_mount(self) -> None:
        def list_files(cancel: CancelToken) -> FileNames:
            self._engine = self._open_engine(cancel)
            return FileNames(self._engine, cancel)

        self._listing.run(list_files, self._keep_names, self._show_error)

    def on_unmount(self) -> None:
        self._listing.cancel()

    def on_input_changed(self) -> None:
        self._is_current = False
        if (names := self._names) is not None:
            text, _ = self._name_and_line
            self.job.run(lambda cancel: names.search(text, _MOST_MATCHES, cancel), self._show)

    def on_input_submitted(self) -> None:
        """Enter may come before the matches of the last letter, and then it waits for them."""
        self._opens_when_current = not self._is_current
        if self._is_current and self._engine and (match := self._list.selected):
            row = Row(match.path, self._name_and_line[1])
            self.close(FileLocation(self._engine, row, mark_of=self._mark_of))

    def on_line_view_chosen(self) -> None:
        self.on_input_submitted()

    def action_move_cursor(self, key: str) -> None:
        self._list.action_move_cursor(key)

    @property
    def _name_and_line(self) -> tuple[str, int | None]:
        name, colon, line = self._input.text.rpartition(":")
        if colon and (line.isdecimal() or not line) and len(line) < 19:
            return name, int(line) if line else None
        return self._input.text, None

    def _keep_names(self, names: FileNames) -> None:
        self._names = names
        self.on_input_changed()

    def _show(self, matches: list[FileMatch]) -> None:
        self._list.show(matches)
        self._is_current = True
        total = counted(len(self._names or ()), "file")
        summary = plain(f" {total}" if matches else f" None of {total} matches", MUTED)
        if any(match.hidden_by for match in matches):
            legend = " the agent's search skips it"
            summary += plain(" · ", MUTED) + plain("○", HIDDEN) + plain(legend, MUTED)
        self._show_summary(summary)
        if self._opens_when_current:
            self.on_input_submitted()

    def _show_error(self, error: GrepglassError) -> None:
        self._show_summary(plain(error.message, BAD))

    def _show_summary(self, text: Content) -> None:
        self._summary_text = text
        self._summary.refresh()
