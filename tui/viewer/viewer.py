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
from grepglass.search.words import size_text
from grepglass.themes import stylesheet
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
from grepglass.tui.location import FileLocation
from grepglass.tui.viewer.blocks import Block, block_of, read_block
from grepglass.tui.viewer.file_view import FileView
from grepglass.tui.viewer.paging import AgentPage, AgentPager, page_holding
from grepglass.tui.widgets.bar import Bar

_NOTHING = "The file of the selected result opens here,\npaged as the agent would read it."
_PAUSE_BEFORE_PAGING = 0.08


class _OpenFile(NamedTuple):
    location: FileLocation
    file: PagedFile
    block: Block


class Viewer(Widget):
    DEFAULT_CSS = stylesheet("viewer")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n,right_square_bracket", "turn_page(1)", show=False),
        Binding("p,left_square_bracket", "turn_page(-1)", show=False),
        Binding("g,colon", "app.go_to", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.location: FileLocation | None = None
        self.view = FileView()
        self.view.display = False
        self.title = Bar(self._draw_title, id="title")
        self._blank = Static(_NOTHING, id="blank")
        self._pager: AgentPager | None = None
        self._opened: _OpenFile | None = None
        self._opening, self._indexing, self._paging, self._seeking = (Job(self) for _ in range(4))

    def compose(self) -> ComposeResult:
        yield from (self.title, self._blank, self.view)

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

    def show(self, location: FileLocation | None) -> None:
        if location is not self.location:
            self.location = location
            self.reload()

    def reload(self) -> None:
        """Open the file again. If nothing has changed, this only looks at the file's date."""
        location = self.location
        if location is None or location.row.folder:
            self._opening.cancel()
            self._show_message("A folder." if location else _NOTHING)
        else:
            self._opening.run(
                lambda cancel: _open(location, cancel), self._show_file, self._show_error
            )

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
        self._find_pages_in_view()

    def _show_file(self, opened: _OpenFile) -> None:
        before, self._opened = self._opened, opened
        location, file, block = opened
        if before and before.file is file and before.location == location:
            return
        self._seeking.cancel()
        if not before or before.file is not file or before.location.engine is not location.engine:
            self._paging.cancel()
            self._pager = AgentPager(location.engine, file)
            self.view.set_pages(())
            self._indexing.run(file.index, lambda _: self._show_pages(None), self._show_error)
        self._blank.display, self.view.display = False, True
        self.view.show(file, location, block)

    def _show_error(self, error: GrepglassError) -> None:
        self._show_message(error.message)

    def _show_message(self, words: str) -> None:
        for job in (self._indexing, self._paging, self._seeking):
            job.cancel()
        self._opened = self._pager = None
        self._blank.update(multiline(words))
        self._blank.display, self.view.display = True, False
        self.title.refresh()

    def _jump_to(self, line: int) -> None:
        self._show_pages(None)
        self.view.go_to(line)
        self.view.focus()

    def _find_pages_in_view(self) -> None:
        view, pager = self.view, self._pager
        if not pager or not view.length:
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
        if not (opened := self._opened):
            return plain(
                f" {truncate_left(self.location.row.path, width - 1)}" if self.location else "",
                PATH,
            )
        document = opened.file.document
        pdf_page = document and document.page_of(self.view.line_number)
        facts = Content.assemble(
            f"  PDF page {pdf_page} · " if pdf_page else "  ",
            self._page_words(width // 2),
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
