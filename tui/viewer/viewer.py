"""The viewer, which opens a file and finds the agent's pages around the cursor."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Row
from grepglass.search.scope import PagedFile, line_text
from grepglass.search.settings import save_setting
from grepglass.search.words import counted, size_text
from grepglass.themes import stylesheet
from grepglass.tui import commands
from grepglass.tui.commands import KeyHint
from grepglass.tui.drawing import (
    MUTED,
    PATH,
    WARN,
    multiline,
    notify,
    plain,
    truncate_left,
)
from grepglass.tui.jobs import Job
from grepglass.tui.location import FileLocation, LineRange, target_of
from grepglass.tui.marks import legend
from grepglass.tui.viewer.blocks import BLOCK_LINES, Block, block_of, read_block
from grepglass.tui.viewer.file_view import FileView
from grepglass.tui.viewer.paging import AgentPage, AgentPager, page_holding
from grepglass.tui.viewer.search_bar import FileSearchBar
from grepglass.tui.widgets.box import Box

_PAUSE_BEFORE_PAGING = 0.08
_KEY_REPEAT_SECONDS = 0.07
_PAUSE_BETWEEN_FILES = 0.25
"""While an arrow key is held, the viewer follows only this often."""
_PAUSE_WHILE_PASSING = 0.3
"""A file's colours and pages then wait this long, so that a file which is passed gets neither."""
_BACK: KeyHint = ("escape", "back")
_READING_HINTS: Sequence[KeyHint] = (
    _BACK,
    (commands.SEARCH, "search"),
    (commands.ZOOM, "full screen"),
    ("v", "select"),
    (commands.GO_TO_LINE, "go to"),
    (commands.WHY, "why"),
    ("n", "next page"),
)
_TYPING_HINTS: Sequence[KeyHint] = (("escape", "end search"), ("enter", "done"), ("down", "next"))
_SEARCH_HINTS: Sequence[KeyHint] = (("escape", "end search"), ("n", "next"), ("N", "previous"))
_SELECTION_HINTS: Sequence[KeyHint] = (("y", "copy the lines"), ("escape", "end selection"))


class _OpenFile(NamedTuple):
    location: FileLocation
    file: PagedFile
    block: Block


class Viewer(Box):
    DEFAULT_CSS = stylesheet("viewer")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "end_mode", show=False),
        Binding("y", "copy", show=False),
    ]

    def __init__(self, *, wraps: bool) -> None:
        super().__init__()
        self.location: FileLocation | None = None
        self.view = FileView(wraps=wraps)
        self.search_bar = FileSearchBar(self.view)
        self._message, self._warning = Static(id="message"), Static(id="warning")
        self._message.can_focus = True
        self._show_only(self._message)
        self._pager: AgentPager | None = None
        self._opened: _OpenFile | None = None
        self._last_shown = self._last_asked = 0.0
        self._is_key_held = False
        self.awaits_focus = False
        """Whether a file that is being opened will take the focus."""
        self._opening, self._indexing, self._paging, self._seeking = (Job(self) for _ in range(4))

    def compose(self) -> ComposeResult:
        yield from (self._warning, self._message, self.view, self.search_bar)

    def on_mount(self) -> None:
        self.watch(self.view, "scroll_y", self._find_pages_in_view, init=False)

    @property
    def row(self) -> Row | None:
        """The path and line under the cursor."""
        if not self.location:
            return None
        return (
            Row(self.location.row.path, self.view.line_number)
            if self._opened
            else self.location.row
        )

    @property
    def hints(self) -> Sequence[KeyHint]:
        if self.search_bar.field.has_focus:
            return _TYPING_HINTS
        if not self.view.display:
            return (_BACK, (commands.ZOOM, "full screen"))
        if self.view.selection:
            return _SELECTION_HINTS
        return _SEARCH_HINTS if self.search_bar.display else _READING_HINTS

    def show(self, location: FileLocation | None) -> None:
        if location is not self.location:
            self.location, self.awaits_focus = location, False
            self.reload()

    def take_focus(self) -> None:
        """Focus what is shown, or a file that is on its way as soon as it is open."""
        self.screen.set_focus(self.view if self.view.display else self._message)
        self.awaits_focus = self._opening.running

    def reload(self) -> None:
        """Open the file again. If nothing has changed, this only looks at the file's date."""
        self._opening.cancel()
        if (location := self.location) is None:
            self._show_message("")
        elif location.row.folder:
            self._show_message("This is a folder.")
        else:
            now, asked_before = time.monotonic(), self._last_asked
            self._last_asked, self._is_key_held = now, now - asked_before < _KEY_REPEAT_SECONDS
            wait = min(_KEY_REPEAT_SECONDS, self._last_shown + _PAUSE_BETWEEN_FILES - now)
            pause = max(0, wait) if self._is_key_held else 0
            self._opening.run(partial(_open, location), self._show_file, self._show_error, pause)

    def go_to(self, where: str) -> None:
        """Go to a line such as `120`, or to one of the agent's pages such as `p3`."""
        words = where.strip().lower().replace(",", "")
        digits = words.removeprefix("page").removeprefix("p").strip()
        if not (opened := self._opened) or not (pager := self._pager):
            notify(self, "No file is open.")
        elif not digits.isdecimal() or len(digits) > 18:
            notify(self, f"{where!r} is not a line such as 120, or a page such as p3.", bad=True)
        elif digits != words:
            self._seeking.run(
                lambda cancel: pager.first_line_of(int(digits), cancel), self._jump_to
            )
        else:
            self._seeking.run(
                lambda cancel: _nearest_line(opened.file, int(digits), cancel), self._jump_to
            )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "end_mode":
            return self.search_bar.display or self.view.selection is not None
        return self.view.display

    def on_resize(self) -> None:
        self._show_titles()

    def action_search(self) -> None:
        self.search_bar.open()

    def action_end_mode(self) -> None:
        if self.view.selection:
            self.view.end_selection()
        else:
            self.search_bar.close()

    def action_next(self) -> None:
        (self.search_bar.action_step if self.search_bar.display else self._turn_page)(1)

    def action_previous(self) -> None:
        (self.search_bar.action_step if self.search_bar.display else self._turn_page)(-1)

    def action_go_to_line(self) -> None:
        from grepglass.tui.dialogs.dialog import Prompt

        prompt = Prompt("Go to", "A line such as 120, or one of the agent's pages such as p3.")
        self.app.push_screen(prompt, lambda where: self.go_to(where) if where else None)

    def action_copy(self) -> None:
        """Copy the selected lines as the file has them, or with none selected, the place."""
        from grepglass.tui.export_actions import copy

        if self._opened and (selection := self.view.selection):
            work = partial(_text_of, self._opened.file, selection)
            what = counted(selection[1] - selection[0] + 1, "line")
            Job(self).run(work, lambda text: copy(self, text, what))
            self.view.end_selection()
        elif row := self.row:
            copy(self, target_of(row), target_of(row))

    def action_toggle_wrap(self) -> None:
        wraps = not self.view.wraps
        self.view.set_wrapping(wraps)
        Job(self).run(lambda _: save_setting("wrap", wraps))

    def _turn_page(self, step: int) -> None:
        if not (page := self.view.page):
            return
        if step > 0:
            self.view.go_to(page.last + 1)
        elif self.view.line_number > page.first:
            self.view.go_to(page.first)
        elif page.number and page.number > 1:
            self.go_to(f"p{page.number - 1}")
        else:
            self.view.go_to(max(1, 2 * page.first - page.last - 1))

    def on_line_view_moved(self, event: FileView.Moved) -> None:
        event.stop()
        self._show_titles()
        self.search_bar.refresh_count()
        self._find_pages_in_view()

    def _show_file(self, opened: _OpenFile) -> None:
        before, self._opened = self._opened, opened
        location, file, block = opened
        self._last_shown = time.monotonic()
        is_passing = self._is_key_held and self._last_shown - self._last_asked < _KEY_REPEAT_SECONDS
        self.view.pause = _PAUSE_WHILE_PASSING if is_passing else 0
        had_focus, self.awaits_focus = self.awaits_focus or self._message.has_focus, False
        if before and before.file is file and before.location == location:
            return
        self._seeking.cancel()
        if (
            not before
            or before.file is not file
            or before.location.engine is not location.engine
            or location.mark_of
        ):
            self._paging.cancel()
            self.search_bar.close()
            self._pager = AgentPager(location.engine, file)
            self.view.set_pages(())
            if not file.complete:
                self._indexing.run(file.index, lambda _: self._show_pages(None), self._show_error)
        self._show_only(self.view)
        if location.warning:
            self._warning.update(plain(f"! {location.warning}", WARN))
            self._warning.display = True
        reading = self.view.line_number if self.view.has_focus else None
        self.view.show(file, location, block)
        if reading and before and target_of(before.location.row) == target_of(location.row):
            self.view.go_to(reading)  # Only the file's version has changed, so keep the place.
        if had_focus:
            self.screen.set_focus(self.view)

    def _show_error(self, error: GrepglassError) -> None:
        self._show_message(error.message)

    def _show_message(self, message: str) -> None:
        had_focus, self.awaits_focus = self.has_focus_within and bool(self.location), False
        self._close_file()
        self._message.update(multiline(message))
        self._show_only(self._message)
        if had_focus:
            self.screen.set_focus(self._message)

    def _close_file(self) -> None:
        for job in (self._indexing, self._paging, self._seeking):
            job.cancel()
        self._opened = self._pager = None
        self.search_bar.close()
        self._show_titles()

    def _show_only(self, shown: Widget) -> None:
        for widget in (self._warning, self._message, self.view):
            widget.display = widget is shown

    def _jump_to(self, line: int) -> None:
        self._show_pages(None)
        self.view.go_to(line)
        self.view.focus()

    def _find_pages_in_view(self) -> None:
        view, pager = self.view, self._pager
        # Beside a logged call, the gutter shows the reads that were made, not those that might be.
        if (
            not pager
            or not view.length
            or (self.location and (self.location.note or self.location.mark_of))
        ):
            return
        first, last = view.lines_in_view
        wanted = [view.line_number, last]
        if pager.has_page_numbers:
            wanted.append(first)
        if lines := [line for line in wanted if not page_holding(view.pages, line)]:
            work = partial(pager.read_pages_for, lines)
            pause = max(view.pause, _PAUSE_BEFORE_PAGING)
            self._paging.stream(work, self._show_pages, self._show_paging_error, pause)

    def _show_pages(self, pages: list[AgentPage] | None) -> None:
        self.view.set_pages(self.view.pages if pages is None else pages)
        self._show_titles()

    def _show_paging_error(self, error: GrepglassError) -> None:
        self._show_pages([AgentPage(None, 1, self.view.length, failure=error.message)])

    def _show_titles(self) -> None:
        location, opened = self.location, self._opened
        if not location:
            self.set_title("")
            self.set_footer("")
            return
        facts = self._facts(opened) if opened else Content()
        room = max(self.label_width // 2, self.label_width - facts.cell_length - len(" ─ "))
        self.set_title(plain(truncate_left(location.row.path, room), PATH), facts)
        if opened and location.mark_of:
            self.set_footer(legend(self.view.blocks.marks, self.label_width))
        else:
            self.set_footer("", size_text(opened.file.size) if opened else "")

    def _facts(self, opened: _OpenFile) -> Content:
        """Say what the agent had of the cursor's line, or which of its pages would hold it."""
        document, line = opened.file.document, self.view.line_number
        pdf_page, mark = document and document.page_of(line), self.view.blocks.mark_at(line)
        facts = (
            plain(f"PDF page {pdf_page}" if pdf_page else "", MUTED),
            plain(opened.location.note, MUTED),
            plain(mark.words, mark.style) if mark else self._page_words(self.label_width // 2),
        )
        return plain(" · ", MUTED).join(filter(None, facts))

    def _page_words(self, width: int) -> Content:
        if not (page := self.view.page) or not self._pager:
            return Content()
        if page.failure:
            return plain(f"! not read: {page.failure}", WARN).truncate(width, ellipsis=True)
        if page.number is None:
            return plain(f"a read from line {page.first:,}", MUTED)
        count = self._pager.count
        return plain(f"page {page.number:,}" + (f" of {count:,}" if count else ""), MUTED)


def _open(location: FileLocation, cancel: CancelToken) -> _OpenFile:
    file = location.engine.open(location.row.path)
    line = _nearest_line(file, location.line, cancel)
    if not file.lines_known:
        raise GrepglassError(ErrorKind.MISSING, f"{file.shown} is empty.")
    if line != location.line:
        location = replace(location, row=Row(location.row.path, line), cursor=None)
    return _OpenFile(location, file, read_block(file, location, block_of(line), cancel))


def _text_of(file: PagedFile, lines: LineRange, cancel: CancelToken) -> str:
    first, last = lines
    return "".join(
        f"{line_text(raw)}\n" for raw in islice(file.lines(first, cancel), last - first + 1)
    )


def _nearest_line(file: PagedFile, line: int, cancel: CancelToken) -> int:
    """Return the nearest line that exists. The file is indexed past it, so the view can scroll."""
    file.page_of(max(1, line) + BLOCK_LINES, cancel)
    return max(1, min(line, file.lines_known))
