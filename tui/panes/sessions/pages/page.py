"""A page of the detail box, and the box that shows one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.reactive import Reactive

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.sessions import OpenedCall
from grepglass.tui.drawing import BAD
from grepglass.tui.jobs import Job
from grepglass.tui.panes.sessions.outline import BLANK, OutlineLine, paragraph
from grepglass.tui.widgets.box import Box
from grepglass.tui.widgets.lines import LineView

_NARROWEST = 24
_LOWEST_WITH_A_GAP = 10
_FEWEST_EARLIER = 4


class Place(NamedTuple):
    """A file or one of its lines, as it was just before a call. Enter opens it in the viewer."""

    path: str
    line: int | None = None
    before: int | None = None


@dataclass(frozen=True, slots=True)
class Page:
    title: Content | str
    state: Content | str = ""
    lines: Sequence[OutlineLine] = ()
    """Either none has a key, or the cursor stops on those whose key is a `Place`."""
    note: Sequence[OutlineLine] = ()
    """It stays above the lines while they scroll. In a small box, it scrolls with them."""
    focus: int = 0
    """The index of the line that matters most."""
    footer: Content | str = ""
    opened: OpenedCall | None = None
    """The call's reply with its hidden counts, for the status bar."""
    earlier: Sequence[OutlineLine] = ()
    later: Sequence[OutlineLine] = ()
    """These two fill the rows that a short page leaves, above it and below it."""


MakePages = Callable[[int, CancelToken], Iterator[Page]]
"""Gives a page for a width. It may give the same page again with more in it, such as colours."""


class PageView(LineView):
    # Another page has another length, and that alone need not lay out and repaint the screen.
    virtual_size = Reactive(Size(0, 0))

    def __init__(self) -> None:
        super().__init__()
        self._lines: Sequence[OutlineLine] = ()
        self._pinned = 0

    @property
    def place(self) -> Place | None:
        key = None if self.cursor is None else self._lines[self.cursor].key
        return key if isinstance(key, Place) else None

    def show(self, page: Page, *, keeps_place: bool) -> None:
        height, note, lines = self.size.height, page.note, page.lines
        if note and lines and height > _LOWEST_WITH_A_GAP:
            note = [*note, BLANK]
        focus, self._pinned = len(note) + page.focus, 0
        if (spare := height - len(note) - len(lines)) >= 0:
            later = page.later[:spare]
            spare -= len(later)
            earlier = page.earlier[-spare:] if spare >= _FEWEST_EARLIER else ()
            self._lines, top = [*earlier, *note, *lines, *later], 0
            focus += len(earlier)
        elif lines and len(note) <= height // 2:
            self._lines, self._pinned = [*note, *lines], len(note)
            top = page.focus - (height - len(note)) * 2 // 5
        else:
            self._lines, top = [*lines[: page.focus], *note, *lines[page.focus :]], page.focus
        cursor, self.cursor = self.cursor if keeps_place else None, None
        self.set_length(len(self._lines))
        self.vertical_scrollbar.window_virtual_size = self.length
        if (self.length > height) != self.show_vertical_scrollbar:
            self.refresh(layout=True)
        if any(line.key for line in page.lines):
            self.cursor = self._nearest_selectable(cursor or focus, 1)
        if not keeps_place:
            self.scroll_top_to(top)

    def line(self, index: int, width: int) -> Content:
        return self._lines[index].draw(width)

    def selectable(self, index: int) -> bool:
        return self._lines[index].key is not None

    def index_at(self, y: int) -> int:
        return y if y < self._pinned else super().index_at(y)

    def reveal(self, index: int) -> None:
        super().reveal(index)
        self.scroll_top_to(min(self.scroll_offset.y, index - self._pinned - 1))


class DetailBox(Box):
    """The last page stays until the next is ready, so the box is never empty."""

    @dataclass
    class Shown(Message):
        page: Page

    def __init__(self) -> None:
        self.view = PageView()
        super().__init__(self.view, id="detail")
        self.page = Page("")
        self._make: MakePages | None = None
        self._subject = self._shown_subject = object()
        self._making, self._width = Job(self), 0

    def show(self, make: MakePages, subject: object, delay: float = 0) -> None:
        """A page on the same `subject` as the last keeps the reader's place."""
        self._make, self._subject = make, subject
        self._make_page(delay)

    def on_resize(self) -> None:
        """Only a new width needs a new page.

        A reply's warning makes the status bar taller, so remaking it for a height would never end.
        """
        if self.size.width == self._width:
            self.call_after_refresh(lambda: self.view.show(self.page, keeps_place=False))
            return
        self._width, self._shown_subject = self.size.width, object()
        self.call_after_refresh(self._make_page)

    def on_unmount(self) -> None:
        self._making.cancel()

    def _make_page(self, delay: float = 0) -> None:
        if self._make and (width := self.view.scrollable_content_region.width):
            work = partial(self._make, max(_NARROWEST, width - 1))
            self._making.stream(work, self._show_page, self._show_error, delay)

    def _show_page(self, page: Page) -> None:
        last = self._shown_subject, self.page.title, self.page.focus
        is_same = (self._subject, page.title, page.focus) == last
        self.view.show(page, keeps_place=is_same)
        self.set_title(page.title, page.state)
        self.set_footer(page.footer)
        if page.opened is not self.page.opened:
            self.post_message(self.Shown(page))
        self.page, self._shown_subject = page, self._subject

    def _show_error(self, error: GrepglassError) -> None:
        lines = list(paragraph(error.message, self.view.size.width - 2, BAD))
        self._show_page(Page("This cannot be shown", lines=lines))
