"""The result list. Hidden rows are searched for a page at a time, as they scroll into view."""

from collections.abc import Hashable, Iterator, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Row
from grepglass.tui.commands import RERUN
from grepglass.tui.drawing import GOOD, MUTED, plain
from grepglass.tui.jobs import Job
from grepglass.tui.keys import key_label
from grepglass.tui.location import FileMatch
from grepglass.tui.results import ranked, rows
from grepglass.tui.results.layout import (
    Divider,
    Entry,
    FileHeading,
    GroupHeading,
    HiddenRow,
    NearMissEntry,
    ResultLayout,
    SimilarFilesHeading,
    SuggestedCall,
)
from grepglass.tui.results.ranked import CodeLine
from grepglass.tui.widgets.lines import LineView

_PAGE_ROWS = 100
_PAGES_KEPT = 64
_LINES_KEPT = 256
_PINNED_GROUPS = 4

PageKey = tuple[int, int]
"""A group, and a page of its rows."""


class ResultList(LineView):
    """A reply's rows. The current heading is pinned to the top, and the divider to the bottom."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "choose", show=False),
        Binding("left", "close_group", show=False),
    ]

    class Resized(Message):
        """The list has another size, as when the fields above it unfold."""

    def __init__(self) -> None:
        super().__init__(classes="-active")
        self.result_layout: ResultLayout | None = None
        self.earlier_mode: str | None = None
        """The ranking mode that ranks are compared with."""
        self.glob = ""
        """The glob whose literal parts are marked in each path."""
        self._pages: dict[PageKey, Sequence[Row]] = {}
        self._drawn: LRUCache[Hashable, Content] = LRUCache(_LINES_KEPT)
        self._pinned: dict[int, int] = {}
        self._requested: list[PageKey] = []
        self._paging = Job(self)

    @property
    def entry(self) -> Entry | None:
        return (
            None
            if self.result_layout is None or self.cursor is None
            else self.result_layout[self.cursor]
        )

    @property
    def row(self) -> Row | None:
        """The row under the cursor. On a group's heading, it is the group's first row."""
        match self.entry:
            case Row() as row:
                return row
            case HiddenRow(group, offset):
                return self._hidden_row(group, offset)
            case GroupHeading(group):
                return self._hidden_row(group, 0)
            case FileMatch(path):
                return Row(path)
            case SuggestedCall(first_result=row):
                return row
        return None

    @property
    def is_fetching_row(self) -> bool:
        return self._cursor_page not in (None, *self._pages)

    def show(self, layout: ResultLayout | None, select: Row | None = None) -> None:
        self._paging.cancel()
        self._pinned = {}
        self.result_layout, self._pages, self._requested, self.cursor = layout, {}, [], None
        self.set_length(len(layout or ()))
        index = layout.index_of(select) if layout and select else None
        if index is None:
            self.scroll_top_to(0)
        self.move_to(index or 0)

    def suggest(self, suggestions: Sequence[NearMissEntry]) -> None:
        if self.result_layout is not None:
            self.result_layout.suggest(suggestions)
            self.set_length(len(self.result_layout))
            self.move_to(self.cursor or 0)

    def toggle(self, group: int) -> None:
        if layout := self.result_layout:
            layout.toggle(group)
            self.set_length(len(layout))
            heading = layout.heading_of(group)
            self.reveal(heading + min(layout.groups[group].count, self.size.height // 2))
            self.move_to(heading)

    def step_to_group(self, step: int) -> None:
        """Go to the next hidden group or the previous one, going round by way of the top."""
        if layout := self.result_layout:
            top = self._nearest_selectable(0, 1) or 0
            self.step_to([top, *map(layout.heading_of, range(len(layout.groups)))], step)

    def on_line_view_moved(self) -> None:
        self._fetch_visible_rows()  # The cursor's row is needed even if the list is hidden.

    def action_choose(self) -> None:
        if isinstance(entry := self.entry, GroupHeading):
            self.toggle(entry.group)
        else:
            super().action_choose()

    def action_close_group(self) -> None:
        entry, opened = self.entry, self.result_layout.opened if self.result_layout else ()
        if isinstance(entry, GroupHeading | HiddenRow) and entry.group in opened:
            self.toggle(entry.group)

    def clicked(self, index: int, times: int) -> None:
        entry = self.result_layout[index] if self.result_layout else None
        if not isinstance(entry, GroupHeading):
            while isinstance(entry, CodeLine) and not self.selectable(index):
                index -= 1
            super().clicked(index, times)
        elif times == 1:
            self.toggle(entry.group)

    def repaint_after_move(self, before: int | None) -> None:
        """Only two rows change, and the pinned heading. Scrolling repaints the rest itself."""
        for index in {before or 0, self.cursor or 0, self.scroll_offset.y}:
            self.refresh_line(index)

    def on_resize(self) -> None:
        self.reveal(self.cursor or 0)
        self.post_message(self.Resized())

    def selectable(self, index: int) -> bool:
        assert self.result_layout is not None
        return not isinstance(
            self.result_layout[index], FileHeading | CodeLine | Divider | SimilarFilesHeading
        )

    def index_at(self, y: int) -> int:
        return self._pinned.get(y, super().index_at(y))

    @property
    def pinned_rows(self) -> int:
        groups = len(self.result_layout.groups) if self.result_layout else 0
        pinned = min(groups, _PINNED_GROUPS, self.size.height // 7)
        return 1 + pinned if pinned else 0

    def render_lines(self, crop: Region) -> list[Strip]:
        self._pinned = self._pins()
        self._fetch_visible_rows()
        return super().render_lines(crop)

    def line(self, index: int, width: int) -> Content:
        key = (index, width, index in self._pinned.values())
        if (drawn := self._drawn.get(key)) is None:
            drawn = self._drawn[key] = self._marked_line(index, width)
        return drawn

    def set_length(self, length: int) -> None:
        self._drawn.clear()
        super().set_length(length)

    def _marked_line(self, index: int, width: int) -> Content:
        assert self.result_layout is not None
        layout = self.result_layout
        if not layout.marks or isinstance(entry := layout[index], Divider):
            return self._entry_line(layout, index, width)
        row = self._hidden_row(entry.group, entry.offset) if isinstance(entry, HiddenRow) else entry
        mark = layout.marks.of(row) if isinstance(row, Row) else None
        return (mark.drawn if mark else " ") + self._entry_line(layout, index, width - 1)

    def _entry_line(self, layout: ResultLayout, index: int, width: int) -> Content:
        match layout[index]:
            case FileHeading(path, shown):
                return rows.heading_line(path, shown, layout.hidden_by_file[path], width)
            case Row() as row:
                return self._shown_line(row, layout, width)
            case CodeLine() as code:
                return ranked.code_line(code, width)
            case GroupHeading(group):
                count_width = len(f"{layout.reply.hidden_count:,}")
                return rows.group_line(layout.groups[group], group in layout.opened, count_width)
            case HiddenRow(group, offset):
                return self._hidden_line(layout, group, offset, width)
            case SimilarFilesHeading():
                return plain(" Similar names, which the agent is not offered", f"bold {MUTED}")
            case FileMatch() as match:
                return rows.file_match_line(match, width)
            case SuggestedCall(words):
                return plain(" ↳ ", GOOD) + plain(words)
        is_pinned = index in self._pinned.values()
        return rows.divider(
            layout.reply, width, is_pinned=is_pinned, is_filtered=layout.is_filtered
        )

    @property
    def _cursor_page(self) -> PageKey | None:
        match self.entry:
            case HiddenRow(group, offset):
                return group, offset // _PAGE_ROWS
            case GroupHeading(group):
                return group, 0
        return None

    def _pins(self) -> dict[int, int]:
        """Map each screen row that shows a pinned entry to that entry's index."""
        layout, top, covered = self.result_layout, self.scroll_offset.y, self.pinned_rows
        if not layout or top >= len(layout):
            return {}
        pins = {0: layout.heading_over(top)} if top not in (self.cursor, layout.divider) else {}
        room = self.size.height - covered
        if covered and layout.divider > top + room:
            pinned = [layout.divider, *map(layout.heading_of, range(covered - 1))]
            pins |= dict(enumerate(pinned, room))
        return pins

    def _shown_line(self, row: Row, layout: ResultLayout, width: int) -> Content:
        if row.score:
            return ranked.ranked_line(row, row.score, self.earlier_mode, width)
        if row.line:
            return rows.shown_line(row, layout.number_width, width)
        return rows.file_line(row, self.glob, width, has_age=layout.has_ages)

    def _hidden_line(self, layout: ResultLayout, group: int, offset: int, width: int) -> Content:
        if (row := self._hidden_row(group, offset)) is None:
            is_gone = (group, offset // _PAGE_ROWS) in self._pages
            gone = f"no longer there; {key_label(self, RERUN)} searches again"
            return plain(f"    {gone if is_gone else '…'}", MUTED)
        if row.score:
            return ranked.ranked_line(row, row.score, self.earlier_mode, width, hidden=True)
        if row.line is None:
            return rows.file_line(row, self.glob, width, has_age=layout.has_ages, hidden=True)
        return rows.hidden_line(row, width, names_file=not layout.continues(row))

    def _hidden_row(self, group: int, offset: int) -> Row | None:
        page, position = divmod(offset, _PAGE_ROWS)
        found = self._pages.get((group, page), ())
        return found[position] if position < len(found) else None

    def _fetch_visible_rows(self) -> None:
        if not (layout := self.result_layout):
            return
        top = self.scroll_offset.y
        entries = [layout[i] for i in range(top, min(len(layout), top + self.size.height))]
        keys = [(e.group, e.offset // _PAGE_ROWS) for e in entries if isinstance(e, HiddenRow)]
        if cursor_page := self._cursor_page:
            keys.insert(0, cursor_page)
        wanted = [key for key in dict.fromkeys(keys) if key not in self._pages]
        if not set(wanted) <= set(self._requested):
            self._requested = wanted
            self._paging.stream(lambda cancel: _fetch(layout, wanted, cancel), self._store_page)

    def _store_page(self, page: tuple[PageKey, Sequence[Row]]) -> None:
        was_fetching = self.is_fetching_row
        self._pages[page[0]] = page[1]
        self._drawn.clear()
        self._requested = [key for key in self._requested if key != page[0]]
        if len(self._pages) > _PAGES_KEPT:
            del self._pages[next(key for key in self._pages if key != self._cursor_page)]
        self.refresh()
        if was_fetching and not self.is_fetching_row:
            self.post_message(self.Moved(self))


def _fetch(
    layout: ResultLayout, keys: Sequence[PageKey], cancel: CancelToken
) -> Iterator[tuple[PageKey, Sequence[Row]]]:
    for group, page in keys:
        try:
            found = list(layout.groups[group].rows(page * _PAGE_ROWS, _PAGE_ROWS, cancel))
        except GrepglassError:
            found = []
        if layout.marks:
            layout.marks.add(found, cancel)
        yield (group, page), found
