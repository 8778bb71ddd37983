"""Lists that draw only their visible lines, however many they have."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from grepglass.themes import stylesheet
from grepglass.tui.widgets.sized import Sized

T = TypeVar("T")

_MARGIN = 2
_STRIPS_KEPT = 256
_CURSOR = Content.styled("▶", "$primary")
_NO_CURSOR = Content(" ")


def cursor_bindings() -> list[BindingType]:
    """Let a focused field move a list's cursor, through an `action_move_cursor` of its parent."""
    keys = ("up", "down", "pageup", "pagedown")
    return [Binding(key, f"move_cursor('{key}')", show=False) for key in keys]


class LineView(ScrollView, Sized, can_focus=True):
    """A scrolling list with a cursor in its first column. Subclasses define `line`."""

    DEFAULT_CSS = stylesheet("lines")
    COMPONENT_CLASSES: ClassVar[set[str]] = {"lines--cursor"}
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        *cursor_bindings(),
        Binding("k", "move_cursor('up')", show=False),
        Binding("j", "move_cursor('down')", show=False),
        Binding("home", "move_cursor('home')", show=False),
        Binding("end,G", "move_cursor('end')", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Moved(Message):
        """The cursor has moved to another line."""

        view: "LineView"

        @property
        def control(self) -> "LineView":
            return self.view

    @dataclass
    class Chosen(Message):
        """The user pressed Enter on a line, or double-clicked it."""

        view: "LineView"

        @property
        def control(self) -> "LineView":
            return self.view

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.cursor: int | None = None
        self.length = self._width = 0
        self._line_style = self._cursor_style = Style()
        self._strips: LRUCache[Hashable, Strip] = LRUCache(_STRIPS_KEPT)
        self.set_reactive(LineView.auto_links, False)

    def line(self, index: int, width: int) -> Content:
        """Draw the line at `index`."""
        raise NotImplementedError

    def selectable(self, index: int) -> bool:
        return True

    def is_highlighted(self, index: int) -> bool:
        return index == self.cursor

    def index_at(self, y: int) -> int:
        """Return the index of the line that is drawn on row `y` of the widget."""
        return y + self.scroll_offset.y

    def row_at(self, y: int, width: int) -> Content:
        """Draw row `y` of the widget. A subclass whose lines take several rows overrides this."""
        return self.line(self.index_at(y), width)

    def starts_line(self, y: int) -> bool:
        return True

    @property
    def page_size(self) -> int:
        """How many lines PgUp and PgDn move by."""
        return max(1, self.size.height - 1)

    @property
    def pinned_rows(self) -> int:
        """How many rows at the bottom may be drawn over. The cursor stays above them."""
        return 0

    def set_length(self, length: int) -> None:
        self.length = length
        if self.cursor is not None and self.cursor >= length:
            self.cursor = self._nearest_selectable(length - 1, -1)
        self.update_scroll_height()
        self.refresh()

    def update_scroll_height(self) -> None:
        """A new height costs a layout of the whole screen, unless only the scrollbar changes."""
        size = Size(0, self.scroll_height())
        keeps_scrollbar = self.show_vertical_scrollbar and size.height > self.container_size.height
        if keeps_scrollbar and not self.styles.auto_dimensions:
            self.set_reactive(LineView.virtual_size, size)
            self.vertical_scrollbar.window_virtual_size = size.height
            self.scroll_y = min(self.scroll_y, self.max_scroll_y)
        else:
            self.virtual_size = size

    def scroll_height(self) -> int:
        return self.length

    def move_to(self, index: int, direction: int = 1) -> None:
        """Put the cursor on the nearest selectable line, and scroll that into view."""
        before, self.cursor = self.cursor, self._nearest_selectable(index, direction)
        self.reveal(index if self.cursor is None else self.cursor)
        self.repaint_after_move(before)
        self.post_message(self.Moved(self))

    def repaint_after_move(self, before: int | None) -> None:
        self.refresh()

    def step_to(self, stops: Sequence[int], step: int) -> None:
        """Go to the next of these lines, or with -1 to the previous one, going round the ends."""
        if ordered := stops[::step]:
            cursor = self.cursor or 0
            self.move_to(next((i for i in ordered if (i - cursor) * step > 0), ordered[0]))

    def reveal(self, index: int) -> None:
        """Scroll just far enough to show a line, with a small margin around it."""
        height = max(0, self.size.height - self.pinned_rows)
        margin = min(_MARGIN, max(0, height - 1) // 2)
        top = min(self.scroll_offset.y, index - margin)
        self.scroll_top_to(max(top, index + margin + 1 - height) if height else 0)

    def scroll_top_to(self, top: int) -> None:
        self.scroll_to(y=max(0, top), animate=False, force=True, immediate=True)

    def watch_show_vertical_scrollbar(self) -> None:
        # Textual moves a scrollbar only while it shows, and we may scroll before it appears.
        if self.show_vertical_scrollbar:
            self.vertical_scrollbar.position = self.scroll_y

    def action_move_cursor(self, key: str) -> None:
        steps = {"up": -1, "down": 1, "pageup": -self.page_size, "pagedown": self.page_size}
        step = steps.get(key, self.length if key == "end" else -self.length)
        if self.cursor is None:
            self.scroll_top_to(self.scroll_offset.y + step)
        else:
            self.move_to(self.cursor + step, 1 if step > 0 else -1)

    def action_choose(self) -> None:
        if self.cursor is not None:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            index = self.index_at(offset.y)
            if index < self.length and self.cursor is not None:
                self.clicked(index, event.chain)

    def clicked(self, index: int, times: int) -> None:
        if times == 1:
            self.cursor = self._nearest_selectable(index, 1)
            self.refresh()
            self.post_message(self.Moved(self))
        else:
            self.action_choose()

    def render_lines(self, crop: Region) -> list[Strip]:
        if not self.is_running:  # It has been removed, and the screen is yet to be laid out again.
            return [Strip.blank(crop.width)] * crop.height
        # Asking Textual for these on each line would cost more than drawing it.
        self._width = self.scrollable_content_region.width
        self._line_style = self.visual_style
        self._cursor_style = self.get_visual_style("lines--cursor")
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index, width = self.index_at(y), self._width
        has_cursor = index == self.cursor
        style = self._cursor_style if self.is_highlighted(index) else self._line_style
        if index >= self.length or width < 2:
            return Strip.blank(width, style.rich_style)
        line = self.row_at(y, width - 1)
        mark = _CURSOR if has_cursor and self.starts_line(y) else _NO_CURSOR
        key = (line.plain, tuple(line.spans), mark.plain, style, width)
        if (strip := self._strips.get(key)) is None:
            line = (mark + line).truncate(width, ellipsis=True)
            strip = Strip(line.render_segments(style)).adjust_cell_length(width, style.rich_style)
            self._strips[key] = strip
        return strip

    def _nearest_selectable(self, index: int, direction: int) -> int | None:
        index = max(0, min(index, self.length - 1))
        forward, backward = range(index, self.length), range(index, -1, -1)
        for candidates in (forward, backward) if direction > 0 else (backward, forward):
            for candidate in candidates if self.length else ():
                if self.selectable(candidate):
                    return candidate
        return None


class ChoiceList(LineView, Generic[T]):
    """A list with one line for each item. `draw` gets the item and the width."""

    def __init__(
        self,
        draw: Callable[[T, int], Content],
        *,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._draw = draw
        self.items: Sequence[T] = ()

    @property
    def selected(self) -> T | None:
        return None if self.cursor is None else self.items[self.cursor]

    def show(self, items: Sequence[T], cursor: int = 0) -> None:
        self.items = items
        self.set_length(len(items))
        self.move_to(cursor)

    def line(self, index: int, width: int) -> Content:
        return self._draw(self.items[index], width)

    def on_resize(self) -> None:
        self.reveal(self.cursor or 0)
