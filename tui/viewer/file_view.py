"""A file's lines, with a rule wherever one of the agent's pages ends."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from typing import ClassVar

from rich.cells import cell_len
from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.content import Span as StyleSpan
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from grepglass.search.model import Row, Span
from grepglass.search.scope import PagedFile
from grepglass.search.words import printable
from grepglass.tui.drawing import (
    FAINT,
    HIDDEN,
    KEY,
    MUTED,
    TAB_WIDTH,
    plain,
    rule,
    with_marks,
)
from grepglass.tui.jobs import Job
from grepglass.tui.location import FileLocation, LineRange, covers, lines_of
from grepglass.tui.marks import Mark
from grepglass.tui.viewer.blocks import BLOCK_LINES, LINE_BYTES, Block, block_of, load_blocks
from grepglass.tui.viewer.file_search import MatchingLines
from grepglass.tui.viewer.paging import AgentPage, page_holding
from grepglass.tui.viewer.wrapping import window, wrapped
from grepglass.tui.widgets.lines import LineView

_BLOCKS_KEPT = 32
_LINES_KEPT = 512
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
        self.file: PagedFile | None = None
        self.pages: Sequence[AgentPage] = ()
        self._location: FileLocation | None = None
        self._row_matches: dict[int, tuple[str, list[Span]]] = {}
        self._page_ends: list[AgentPage] = []
        self._rule_indexes: list[int] = []
        self._blocks: dict[int, Block] = {}
        self._requested: list[int] = []
        self._loading = Job(self)
        self._room = Size(0, 0)
        """The size left for lines. Asking Textual for it costs more than fitting one."""
        self._anchor: int | None = None
        """The line at which the selection began."""
        self._shift = 0
        """How many characters the user has scrolled to the right."""
        self._search: MatchingLines | None = None
        self._fitted: LRUCache[Hashable, list[Content]] = LRUCache(_LINES_KEPT)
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
    def marks_loaded(self) -> set[Mark]:
        return {mark for block in self._blocks.values() for mark in block.marks}

    def mark_at(self, number: int) -> Mark | None:
        block, offset = self._blocks.get(block_of(number)), (number - 1) % BLOCK_LINES
        return block.marks[offset] if block and offset < len(block.marks) else None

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
            self.file, self._blocks, self._requested = file, {}, []
            self._fitted.clear()
        self._blocks.setdefault(block.number, block)
        self.end_selection()
        self._location, self._row_matches, self._shift = location, _matches_by_line(location.row), 0
        self.update_length()
        self.go_to(location.row.line or 1)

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
        self.wraps, self._shift = wraps, 0
        self.reveal(self.cursor or 0)
        self.refresh()

    def highlight(self, search: MatchingLines | None) -> None:
        """Mark this search's matches in place of the result's own."""
        self._search, self._shift = search, 0
        self._fitted.clear()
        self.refresh()

    def reveal(self, index: int) -> None:
        self._make_end_reachable()
        super().reveal(index)
        if (top := self._top_that_shows(index)) > self.scroll_offset.y:
            self.scroll_top_to(top)

    def index_at(self, y: int) -> int:
        return self._screen_rows[y][0] if y < len(self._screen_rows) else self.length

    @property
    def page_size(self) -> int:
        return max(1, len({index for index, _ in self._screen_rows}) - 1)

    def go_to(self, line: int) -> None:
        index = min(self._index_of(line), self.length - 1)
        self.scroll_top_to(index - self.size.height // 3)
        self.move_to(index)

    def on_resize(self) -> None:
        self._room = self.scrollable_content_region.size
        if self.cursor is None:
            return
        if 0 <= self.cursor - self.scroll_offset.y < self.size.height:
            self.reveal(self.cursor)
        else:
            self.go_to(self.line_number)

    def action_shift(self, columns: int) -> None:
        """Scroll sideways. A line that was moved along to its match can be scrolled back."""
        text, spans = self._text_and_matches(self.line_number)
        leftmost = -self._start_that_shows(text, spans)
        self._shift = max(leftmost, min(self._shift + columns, LINE_BYTES))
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
        style = (
            KEY if self._is_target(number) or covers([self.selection or (0, 0)], number) else MUTED
        )
        label = plain(f"{'↪' if row else number:>{self._number_width}}", style)
        rows = self._rows_of(number)
        return Content.assemble(label, " ", self._gutter_mark(number), " ", *rows[row : row + 1])

    def starts_line(self, y: int) -> bool:
        return self._screen_rows[y][1] == 0

    @property
    def _number_width(self) -> int:
        return max(3, len(str(self.length)))

    @property
    def _text_width(self) -> int:
        # The first column is the cursor's.
        gutter = 1 + self._number_width + _GUTTER_GAP
        return max(_NARROWEST_TEXT, self._room.width - gutter)

    @property
    def _most_rows(self) -> int:
        """How many rows one line may take. A longer line is cut, and scrolls sideways."""
        return max(1, self._room.height * 2 // 3) if self.wraps else 1

    def _height_of(self, index: int) -> int:
        is_one_row = not self.wraps or index in self._rule_indexes
        return 1 if is_one_row else len(self._rows_of(self._line_at(index)))

    def _top_that_shows(self, index: int) -> int:
        """Return the first index from which the whole line at `index` still fits on screen."""
        top, used = index, self._height_of(index)
        while top > 0 and (used := used + self._height_of(top - 1)) <= self._room.height:
            top -= 1
        return top

    def _make_end_reachable(self) -> None:
        self.virtual_size = Size(0, self.scroll_height())

    def scroll_height(self) -> int:
        """Wrapped lines take extra rows, so the view must scroll further to show the last one."""
        last_top = self._top_that_shows(self.length - 1) if self.length and self.size.height else 0
        return last_top + self.size.height if last_top else self.length

    def _is_bright(self, number: int) -> bool:
        if self._location and self._location.seen is not None:
            return covers(self._location.seen, number)
        page = self.page
        return not page or covers(page.shown, number)

    def _gutter_mark(self, number: int) -> Content:
        if mark := self.mark_at(number):
            return mark.drawn
        if self._location and covers(self._location.seen or (), number):
            return Mark.IN_CONTEXT.drawn
        page = self.page
        return plain("!", HIDDEN) if page and number in page.clipped else plain(" ")

    def _rows_of(self, number: int) -> list[Content]:
        """Return a line's text, fitted to the view."""
        width, most_rows, is_bright = self._text_width, self._most_rows, self._is_bright(number)
        # The lines of the selected result are drawn afresh for each result.
        result = self._location.row if self._location and self._is_target(number) else None
        key = (
            number,
            width,
            most_rows,
            is_bright,
            self._shift,
            result and (result.text, result.spans),
        )
        if (rows := self._fitted.get(key)) is None:
            text, spans = self._text_and_matches(number)
            line = with_marks(self._coloured(number, text, is_bright), spans)
            rows = wrapped(line, width, most_rows) if self.wraps else None
            if rows is None:
                start = max(0, self._start_that_shows(text, spans) + self._shift)
                rows = window(line, start, width, most_rows)
            self._fitted[key] = rows
        return rows

    def _start_that_shows(self, text: str, spans: Sequence[Span]) -> int:
        """Return where a cut line must start for its first match to be in view."""
        room = self._text_width * self._most_rows
        if not spans or cell_len(text[: spans[0][1]].expandtabs(TAB_WIDTH)) < room:
            return 0
        return max(0, len(text[: spans[0][0]].expandtabs(TAB_WIDTH)) - room // 3)

    def _is_target(self, number: int) -> bool:
        if not (location := self._location):
            return False
        first, last = location.row.line or 0, location.row.end_line or location.row.line or 0
        return first <= number <= last or number in self._row_matches

    def _stored_line(self, number: int) -> tuple[str, Sequence[StyleSpan]]:
        """Return a line and its syntax colours, as far as they have been loaded."""
        block, offset = self._blocks.get(block_of(number)), (number - 1) % BLOCK_LINES
        if not block or offset >= len(block.lines):
            return "", ()
        return block.lines[offset], block.colours[offset] if block.colours else ()

    def _coloured(self, number: int, text: str, is_bright: bool) -> Content:
        if not is_bright:
            # A line that was pointed at, and that the agent did not see, must still be legible.
            return Content.styled(text, "" if self._is_target(number) else FAINT)
        stored, colours = self._stored_line(number)
        return Content(text, list(colours) if text == stored else [])

    def _text_and_matches(self, number: int) -> tuple[str, list[Span]]:
        text, _ = self._stored_line(number)
        if self._search:
            return text, self._search.spans_in(text)
        # A result's text may be only the part of a long line that holds the match.
        piece, spans = self._row_matches.get(number, ("", []))
        if not piece or piece == text:
            return text, spans
        core = piece.strip("…")
        if (found_at := text.find(core)) >= 0:
            shift = found_at - piece.index(core)
            return text, [(start + shift, stop + shift) for start, stop in spans]
        return (piece, spans) if text.endswith("…") else (text, [])

    def _line_at(self, index: int) -> int:
        return index + 1 - bisect_right(self._rule_indexes, index)

    def _index_of(self, line: int) -> int:
        return line - 1 + sum(page.last < line for page in self._page_ends)

    def _load_visible(self) -> None:
        file, location = self.file, self._location
        if not file or not location:
            return
        first, last = self.lines_in_view
        numbers = range(block_of(first), block_of(last) + 1)
        wanted = [n for n in numbers if n not in self._blocks or self._blocks[n].colours is None]
        if not set(wanted) <= set(self._requested):
            self._requested = wanted
            self._loading.stream(
                lambda cancel: load_blocks(file, location, wanted, cancel), self._store_block
            )

    def _store_block(self, block: Block) -> None:
        if block.colours is None and block.number in self._blocks:
            return
        is_new = self._blocks.pop(block.number, None) is None
        self._blocks[block.number] = block
        if len(self._blocks) > _BLOCKS_KEPT:
            oldest = next(iter(self._blocks))
            del self._blocks[oldest]
            self._requested = [number for number in self._requested if number != oldest]
        self._fitted.clear()
        if is_new and self.wraps:
            # The new lines may wrap, and push the cursor or the file's end off the screen.
            self._make_end_reachable()
            if any(index == self.cursor for index, _ in self._screen_rows):
                self.reveal(self.cursor or 0)
        self.refresh()


def _matches_by_line(row: Row) -> dict[int, tuple[str, list[Span]]]:
    """Split a result's text into its lines, each with the matches in it."""
    if not row.text:
        return {row.line or 0: ("", list(row.spans))}
    return {line.line or 0: (printable(line.text), list(line.spans)) for line in lines_of(row)}


def _page_end(page: AgentPage, width: int) -> Content:
    what = "the agent's page ends" if len(page.shown) == 1 else "the agent's reply is cut"
    wordings = (
        f"{what} here; next {page.next_arguments}",
        f"page ends; next {page.next_arguments}",
    )
    return rule(next((words for words in wordings if len(words) + 4 <= width), wordings[1]), width)
