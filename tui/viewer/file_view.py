"""A file's lines, with a rule wherever one of the agent's pages ends."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from grepglass.search.cancel import CancelToken
from grepglass.search.scope import PagedFile
from grepglass.tui.drawing import (
    HIDDEN,
    KEY,
    MUTED,
    plain,
    rule,
)
from grepglass.tui.jobs import Job
from grepglass.tui.location import FileLocation, LineRange, covers
from grepglass.tui.marks import Mark
from grepglass.tui.viewer.blocks import Block, LoadedBlocks, read_block, with_colours
from grepglass.tui.viewer.file_search import MatchingLines
from grepglass.tui.viewer.line_text import LineRoom, LineText
from grepglass.tui.viewer.paging import AgentPage, page_holding
from grepglass.tui.widgets.lines import LineView

_SIDE_STEP = 16
_NARROWEST_TEXT = 4
_GUTTER_GAP = 3


class FileView(LineView):
    """Dims what the agent does not get: lines off the cursor's page, or lines that it never saw.

    An index counts the file's lines and the rules between pages. The view scrolls by index, and a
    wrapped line takes several rows of the screen.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", f"shift(-{_SIDE_STEP})", show=False),
        Binding("right,l", f"shift({_SIDE_STEP})", show=False),
        Binding("space", "move_cursor('pagedown')", show=False),
        Binding("b", "move_cursor('pageup')", show=False),
        Binding("v", "select", show=False),
        Binding("shift+up", "extend('up')", show=False),
        Binding("shift+down", "extend('down')", show=False),
    ]

    class ModeChanged(Message):
        """A selection or a search has begun or ended."""

    def __init__(self, *, wraps: bool) -> None:
        super().__init__()
        self.wraps = wraps
        self.pause = 0.0
        """How many seconds the colours wait, in case the user is only passing through the file."""
        self.file: PagedFile | None = None
        self.pages: Sequence[AgentPage] = ()
        self._location: FileLocation | None = None
        self._page_ends: list[AgentPage] = []
        self._rule_indexes: list[int] = []
        self.blocks = LoadedBlocks()
        self._text = LineText(self.blocks)
        self._loading = Job(self)
        self._room = Size(0, 0)
        """The size left for lines. Asking Textual for it costs more than fitting one."""
        self._was_placed = False
        """Whether the view was on screen when it last went to a line."""
        self._anchor: int | None = None
        """The line at which the selection began."""
        self._screen_rows: list[tuple[int, int]] = []
        """For each row on screen, the index of its line and its number within that line."""

    @property
    def line_number(self) -> int:
        return self._line_at(self.cursor or 0)

    @property
    def page(self) -> AgentPage | None:
        return page_holding(self.pages, self.line_number)

    @property
    def selection(self) -> LineRange | None:
        if self._anchor is None:
            return None
        return min(self._anchor, self.line_number), max(self._anchor, self.line_number)

    @property
    def lines_in_view(self) -> tuple[int, int]:
        top = min(self.scroll_offset.y, max(0, self.length - 1))
        bottom = max(top, min(self.length, top + self.size.height) - 1)
        return self._line_at(top), self._line_at(bottom)

    def show(self, file: PagedFile, location: FileLocation, block: Block) -> None:
        if (
            file is not self.file
            or not self._location
            or location.mark_of != self._location.mark_of
        ):
            self._loading.cancel()
            self.file = file
            self.blocks.clear()
            self._text.forget_rows()
        if block.number not in self.blocks:
            self.blocks.store(block)
        self.end_selection()
        self._location = location
        self._text.point_at(location.row)
        self.update_length()
        self.go_to(location.line)

    def set_pages(self, pages: Sequence[AgentPage]) -> None:
        """Draw the ends of these pages, without moving what is in view."""
        line, top = self.line_number, self._line_at(self.scroll_offset.y)
        self.pages = pages
        ends = {page.last: page for page in pages if page.next_call}
        self._page_ends = [ends[last] for last in sorted(ends)]
        self._rule_indexes = [page.last + before for before, page in enumerate(self._page_ends)]
        self.cursor = self._index_of(line)
        self.set_length((self.file.lines_known if self.file else 0) + len(self._page_ends))
        self.scroll_top_to(self._index_of(top))

    def update_length(self) -> None:
        """Take in the lines that have been indexed since the file was shown."""
        self.set_pages(self.pages)

    def set_wrapping(self, wraps: bool) -> None:
        self.wraps, self._text.shift = wraps, 0
        self.reveal(self.cursor or 0)
        self.refresh()

    def highlight(self, search: MatchingLines | None) -> None:
        """Mark this search's matches in place of the result's own."""
        self._text.highlight(search)
        self.refresh()

    def reveal(self, index: int) -> None:
        self.update_scroll_height()
        super().reveal(index)
        if (top := self._top_that_shows(index, self._room.height)) > self.scroll_offset.y:
            self.scroll_top_to(top)

    def index_at(self, y: int) -> int:
        return self._screen_rows[y][0] if y < len(self._screen_rows) else self.length

    @property
    def page_size(self) -> int:
        return max(1, len({index for index, _ in self._screen_rows}) - 1)

    def go_to(self, line: int) -> None:
        index = min(self._index_of(line), self.length - 1)
        self.update_scroll_height()
        self._was_placed = self.size.height > 0
        rows = self._room.height // 3 + self._height_of(index)
        self.scroll_top_to(self._top_that_shows(index, rows))
        self.move_to(index)

    def on_resize(self) -> None:
        self._room = self.scrollable_content_region.size
        if self.cursor is None:
            return
        if self._was_placed and 0 <= self.cursor - self.scroll_offset.y < self.size.height:
            self.reveal(self.cursor)
        else:
            self.go_to(self.line_number)

    def action_shift(self, columns: int) -> None:
        self._text.scroll_sideways(columns, self.line_number, self._line_room)
        self.refresh()

    def action_select(self) -> None:
        self._set_anchor(self.line_number if self._anchor is None else None)

    def action_extend(self, key: str) -> None:
        self._set_anchor(self._anchor or self.line_number)
        self.action_move_cursor(key)

    def end_selection(self) -> None:
        self._set_anchor(None)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.end_selection()
        self._point_at(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            start = self._anchor or self.line_number
            self._point_at(event)
            self._set_anchor(start if start != self.line_number else None)

    def is_highlighted(self, index: int) -> bool:
        selection = self.selection
        return covers([selection], self._line_at(index)) if selection else index == self.cursor

    def _point_at(self, event: events.MouseEvent) -> None:
        if (index := self.index_at(max(0, event.y))) < self.length:
            self.clicked(index, 1)

    def _set_anchor(self, line: int | None) -> None:
        if line != self._anchor:
            self._anchor = line
            self.refresh()
            self.post_message(self.ModeChanged())

    def selectable(self, index: int) -> bool:
        return index not in self._rule_indexes

    def render_lines(self, crop: Region) -> list[Strip]:
        self._load_visible()
        top, height = self.scroll_offset.y, self.size.height
        self._screen_rows = []
        for index in range(top, self.length):
            if len(self._screen_rows) >= height:
                break
            self._screen_rows += [(index, row) for row in range(self._height_of(index))]
        del self._screen_rows[height:]
        return super().render_lines(crop)

    def row_at(self, y: int, width: int) -> Content:
        index, row = self._screen_rows[y]
        if index in self._rule_indexes:
            return _page_end(self._page_ends[self._rule_indexes.index(index)], width)
        number = self._line_at(index)
        is_selected = covers([self.selection or (0, 0)], number)
        style = KEY if is_selected or self._text.is_in_result(number) else MUTED
        label = plain(f"{'↪' if row else number:>{self._number_width}}", style)
        rows = self._rows_of(number)
        return Content.assemble(label, " ", self._gutter_mark(number), " ", *rows[row : row + 1])

    def starts_line(self, y: int) -> bool:
        return self._screen_rows[y][1] == 0

    @property
    def _number_width(self) -> int:
        return max(3, len(str(self.length)))

    @property
    def _line_room(self) -> LineRoom:
        # The first column is the cursor's.
        gutter = 1 + self._number_width + _GUTTER_GAP
        most_rows = max(1, self._room.height * 2 // 3) if self.wraps else 1
        return LineRoom(max(_NARROWEST_TEXT, self._room.width - gutter), most_rows, self.wraps)

    def _height_of(self, index: int) -> int:
        is_one_row = not self.wraps or index in self._rule_indexes
        return 1 if is_one_row else len(self._rows_of(self._line_at(index)))

    def _top_that_shows(self, index: int, rows: int) -> int:
        """Return the first index from which the whole line at `index` still fits in these rows."""
        top, used = index, self._height_of(index)
        while top > 0 and (used := used + self._height_of(top - 1)) <= rows:
            top -= 1
        return top

    def scroll_height(self) -> int:
        """Wrapped lines take extra rows, so the view must scroll further to show the last one."""
        height = self.size.height
        last_top = self._top_that_shows(self.length - 1, height) if self.length and height else 0
        return last_top + height if last_top else self.length

    def _is_bright(self, number: int) -> bool:
        if self._location and self._location.seen is not None:
            return covers(self._location.seen, number)
        page = self.page
        return not page or covers(page.shown, number)

    def _gutter_mark(self, number: int) -> Content:
        if mark := self.blocks.mark_at(number):
            return mark.drawn
        if self._location and covers(self._location.seen or (), number):
            return Mark.IN_CONTEXT.drawn
        page = self.page
        return plain("!", HIDDEN) if page and number in page.clipped else plain(" ")

    def _rows_of(self, number: int) -> list[Content]:
        return self._text.rows_of(number, self._line_room, is_bright=self._is_bright(number))

    def _line_at(self, index: int) -> int:
        return index + 1 - bisect_right(self._rule_indexes, index)

    def _index_of(self, line: int) -> int:
        return line - 1 + sum(page.last < line for page in self._page_ends)

    def _load_visible(self) -> None:
        file, location = self.file, self._location
        if not file or not location:
            return

        def load(cancel: CancelToken) -> Iterator[Block]:
            """Yield each block as plain text, and then each again with its colours."""
            blocks = [read_block(file, location, number, cancel) for number in wanted]
            yield from blocks
            self._loading.wait_until_drawn(cancel)
            cancel.sleep(self.pause)
            yield from (with_colours(file, block, cancel) for block in blocks)

        if wanted := self.blocks.request(*self.lines_in_view):
            self._loading.stream(load, self._store_block)

    def _store_block(self, block: Block) -> None:
        is_new = block.number not in self.blocks
        if block.colours is None and not is_new:
            return
        self.blocks.store(block)
        self._text.forget_rows()
        if is_new and self.wraps:
            # The new lines may wrap, and push the cursor or the file's end off the screen.
            self.update_scroll_height()
            if any(index == self.cursor for index, _ in self._screen_rows):
                self.reveal(self.cursor or 0)
        self.refresh()


def _page_end(page: AgentPage, width: int) -> Content:
    what = "the agent's page ends" if len(page.shown) == 1 else "the agent's reply is cut"
    wordings = (
        f"{what} here; next {page.next_arguments}",
        f"page ends; next {page.next_arguments}",
    )
    return rule(next((words for words in wordings if len(words) + 4 <= width), wordings[1]), width)
