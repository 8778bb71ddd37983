"""The viewer, which opens a file and finds the agent's pages around the cursor."""

from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Row
from grepglass.search.scope import PagedFile
from grepglass.search.settings import save_setting
from grepglass.search.words import size_text
from grepglass.themes import stylesheet
from grepglass.tui.commands import IN_THE_VIEWER, bindings
from grepglass.tui.drawing import (
    MUTED,
    PATH,
    WARN,
    button,
    justify,
    multiline,
    notify,
    plain,
    truncate_left,
)
from grepglass.tui.jobs import Job
from grepglass.tui.location import FileLocation, TextPreview
from grepglass.tui.viewer.blocks import Block, block_of, read_block
from grepglass.tui.viewer.file_view import FileView
from grepglass.tui.viewer.paging import AgentPage, AgentPager, page_holding
from grepglass.tui.viewer.search_bar import FileSearchBar
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.text_view import TextView

_PAUSE_BEFORE_PAGING = 0.08


class _OpenFile(NamedTuple):
    location: FileLocation
    file: PagedFile
    block: Block


class Viewer(Widget):
    DEFAULT_CSS = stylesheet("viewer")
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(*IN_THE_VIEWER),
        Binding("escape", "close_search", show=False),
    ]

    def __init__(self, *, wraps: bool) -> None:
        super().__init__()
        self.location: FileLocation | None = None
        self.title = Bar(self._draw_title, id="title")
        self.view, self.text_view = FileView(wraps=wraps), TextView()
        self.search_bar = FileSearchBar(self.view)
        self._message, self._warning = Static(id="message"), Static(id="warning")
        self._show_only(self._message)
        self._preview: TextPreview | None = None
        self._pager: AgentPager | None = None
        self._opened: _OpenFile | None = None
        self._takes_focus = False
        self._opening, self._indexing, self._paging, self._seeking = (Job(self) for _ in range(4))

    def compose(self) -> ComposeResult:
        yield from (
            self.title,
            self._warning,
            self._message,
            self.text_view,
            self.view,
            self.search_bar,
        )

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

    def show(self, location: FileLocation | None, preview: TextPreview | None = None) -> None:
        """Show a file, or with no file, a piece of text."""
        if location is not self.location or preview != self._preview:
            self.location, self._preview = location, preview
            self._takes_focus = False
            self.reload()

    def take_focus(self) -> None:
        """Focus what is shown, or a file that is on its way as soon as it is open."""
        for view in (self.view, self.text_view):
            if view.display:
                self.screen.set_focus(view)
        self._takes_focus = self._opening.running

    def reload(self) -> None:
        """Open the file again. If nothing has changed, this only looks at the file's date."""
        self._opening.cancel()
        if (location := self.location) is None:
            self._close_file()
            preview = self._preview or TextPreview("", "")
            self.text_view.show(preview.text, is_prose=preview.is_prose)
            self._show_only(self.text_view)
        elif location.row.folder:
            self._show_message("This is a folder.")
        else:
            self._opening.run(partial(_open, location), self._show_file, self._show_error)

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
        return self.search_bar.display if action == "close_search" else self.view.display

    def action_search_file(self) -> None:
        self.search_bar.open()

    def action_close_search(self) -> None:
        self.search_bar.close()

    def action_next_match(self) -> None:
        if self.search_bar.display:
            self.search_bar.action_step(1)
        else:
            self.action_turn_page(1)

    def action_previous_match(self) -> None:
        self.search_bar.action_step(-1)

    def action_toggle_wrap(self) -> None:
        wraps = not self.view.wraps
        self.view.set_wrapping(wraps)
        Job(self).run(lambda _: save_setting("wrap", wraps))

    def action_turn_page(self, step: int) -> None:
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
        self.title.refresh()
        self.search_bar.refresh_count()
        self._find_pages_in_view()

    def _show_file(self, opened: _OpenFile) -> None:
        before, self._opened = self._opened, opened
        location, file, block = opened
        if before and before.file is file and before.location == location:
            return
        self._seeking.cancel()
        if not before or before.file is not file or before.location.engine is not location.engine:
            self._paging.cancel()
            self.search_bar.close()
            self._pager = AgentPager(location.engine, file)
            self.view.set_pages(())
            self._indexing.run(file.index, lambda _: self._show_pages(None), self._show_error)
        self._show_only(self.view)
        if location.warning:
            self._warning.update(plain(f"! {location.warning}", WARN))
            self._warning.display = True
        self.view.show(file, location, block)
        if self._takes_focus:
            self._takes_focus = False
            self.screen.set_focus(self.view)

    def _show_error(self, error: GrepglassError) -> None:
        self._show_message(error.message)

    def _show_message(self, message: str) -> None:
        self._close_file()
        self._message.update(multiline(message))
        self._show_only(self._message)

    def _close_file(self) -> None:
        for job in (self._indexing, self._paging, self._seeking):
            job.cancel()
        self._opened = self._pager = None
        self.search_bar.close()
        self.title.refresh()

    def _show_only(self, shown: Widget) -> None:
        for widget in (self._warning, self._message, self.text_view, self.view):
            widget.display = widget is shown

    def _jump_to(self, line: int) -> None:
        self._show_pages(None)
        self.view.go_to(line)
        self.view.focus()

    def _find_pages_in_view(self) -> None:
        view, pager = self.view, self._pager
        # Beside a logged call, the gutter shows the reads that were made, not those that might be.
        if not pager or not view.length or (self.location and self.location.note):
            return
        first, last = view.lines_in_view
        wanted = [view.line_number, last]
        if pager.has_page_numbers:
            wanted.append(first)
        if lines := [line for line in wanted if not page_holding(view.pages, line)]:
            work = partial(pager.read_pages_for, lines)
            self._paging.stream(
                work, self._show_pages, self._show_paging_error, _PAUSE_BEFORE_PAGING
            )

    def _show_pages(self, pages: list[AgentPage] | None) -> None:
        self.view.set_pages(self.view.pages if pages is None else pages)
        self.title.refresh()

    def _show_paging_error(self, error: GrepglassError) -> None:
        self._show_pages([AgentPage(None, 1, self.view.length, failure=error.message)])

    def _draw_title(self, width: int) -> Content:
        if not self.location and self._preview:
            return plain(f" {self._preview.title}", "bold $secondary")
        if not (opened := self._opened):
            return plain(
                f" {truncate_left(self.location.row.path, width - 1)}" if self.location else "",
                PATH,
            )
        document, note = opened.file.document, opened.location.note
        pdf_page = document and document.page_of(self.view.line_number)
        facts = Content.assemble(
            f"  PDF page {pdf_page} · " if pdf_page else "  ",
            plain(note, "$secondary") if note else self._page_words(width // 2),
            plain(f"  {size_text(opened.file.size)} ", MUTED),
        )
        path = truncate_left(opened.location.row.path, width - facts.cell_length - 1)
        return justify(plain(f" {path}", PATH), button(facts, "app.go_to"), width)

    def _page_words(self, width: int) -> Content:
        if not (page := self.view.page) or not self._pager:
            return Content()
        if page.failure:
            return plain(f"! not read: {page.failure}", WARN).truncate(width, ellipsis=True)
        if page.number is None:
            return plain(f"a read from line {page.first:,}")
        count = self._pager.count
        return plain(f"page {page.number:,}" + (f" of {count:,}" if count else ""))


def _open(location: FileLocation, cancel: CancelToken) -> _OpenFile:
    file = location.engine.open(location.row.path)
    line = _nearest_line(file, location.row.line or 1, cancel)
    if not file.lines_known:
        raise GrepglassError(ErrorKind.MISSING, f"{file.shown} is empty.")
    if line != (location.row.line or 1):
        location = replace(location, row=Row(location.row.path, line))
    return _OpenFile(location, file, read_block(file, block_of(line), cancel))


def _nearest_line(file: PagedFile, line: int, cancel: CancelToken) -> int:
    """Index the file as far as `line`, and return the nearest line that exists."""
    file.page_of(max(1, line), cancel)
    return max(1, min(line, file.lines_known))
