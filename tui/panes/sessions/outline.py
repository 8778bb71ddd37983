"""A list whose entries take several lines. It is laid out in a worker, and drawn line by line."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from textual.cache import LRUCache
from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.tui.drawing import MUTED, justify, plain
from grepglass.tui.jobs import Job
from grepglass.tui.widgets.lines import LineView

_NARROWEST = 24
_TEXTS_KEPT = 16_384
_LINES_KEPT = 256
_CONTEXT_ABOVE, _CONTEXT_BELOW = 3, 2
_MOST_LINES = 12
_NOTHING, _MARGIN = Content(), Content(" ")


class OutlineLine(NamedTuple):
    draw: Callable[[int], Content]
    """Draws the line at a given width."""
    key: Hashable | None = None
    """The cursor stops only on lines that have a key."""
    is_sticky: bool = False
    """Whether the line stays at the top of the view once it is scrolled past."""
    is_stop: bool = False
    """Whether the keys for "next" and "previous" stop on it."""
    value: object = None
    """What the line stands for, if its key is not enough."""


LayOut = Callable[[int], Iterable[OutlineLine]]
BLANK = OutlineLine(lambda width: _NOTHING)


class _LaidOut(NamedTuple):
    lines: Sequence[OutlineLine]
    index_of: dict[Hashable, int]
    sticky_indexes: Sequence[int]


class Outline(LineView):
    """The cursor stays with its key through every change of lines or of width."""

    def __init__(self, *, can_focus: bool = True) -> None:
        super().__init__(classes="-active")
        self.can_focus = can_focus
        self._lay_out: LayOut = lambda width: ()
        self._laid_out = _LaidOut((), {}, ())
        self._drawn: LRUCache[tuple[int, int], Content] = LRUCache(_LINES_KEPT)
        self._wanted: Hashable | None = None
        self._laying_out = Job(self)

    @property
    def key(self) -> Hashable | None:
        """The key under the cursor, or the one that it will go to once the lines are laid out."""
        if self._wanted is not None or self.cursor is None:
            return self._wanted
        return self._laid_out.lines[self.cursor].key

    @property
    def value(self) -> object:
        """The value under the cursor. There is none while the cursor waits for new lines."""
        line = None if self.cursor is None else self._laid_out.lines[self.cursor]
        return line.value if line and line.key == self.key else None

    @property
    def keys_near_the_view(self) -> list[Hashable]:
        """The keys of the lines in view, and of a screenful above and below."""
        top, height = self.scroll_offset.y, self.size.height
        return [line.key for line in self._laid_out.lines[max(0, top - height) : top + 2 * height]]

    def clear(self) -> None:
        self._laying_out.cancel()
        self._lay_out, self._laid_out = lambda width: (), _LaidOut((), {}, ())
        self.cursor = self._wanted = None
        self.set_length(0)
        self.scroll_top_to(0)

    def show(self, lay_out: LayOut, key: Hashable | None = None, delay: float = 0) -> None:
        """Lay the lines out afresh. With a `key`, also move the cursor to it."""
        self._lay_out = lay_out
        if key is not None:
            self._wanted = key
        if not self.size.width:  # It is laid out once it has a size.
            return
        width = max(_NARROWEST, self.scrollable_content_region.width - 1)

        def work(cancel: CancelToken) -> _LaidOut:
            lines = []
            for line in lay_out(width):
                cancel.check()
                lines.append(line)
            index_of = {line.key: i for i, line in enumerate(lines) if line.key is not None}
            return _LaidOut(lines, index_of, [i for i, line in enumerate(lines) if line.is_sticky])

        self._laying_out.run(work, self._show_lines, delay=delay)

    def go_to(self, key: Hashable) -> None:
        """Move the cursor to a key, now or as soon as the lines are laid out."""
        if self._laying_out.running or not self.length:
            self._wanted = key
        elif (index := self._laid_out.index_of.get(key)) is not None:
            self._move_with_context(index)

    def go_to_stop(self, step: int) -> None:
        self.step_to([i for i, line in enumerate(self._laid_out.lines) if line.is_stop], step)

    def redraw(self) -> None:
        """Draw the same lines again, because something that they show has changed."""
        top, width = self.scroll_offset.y, self.scrollable_content_region.width - 1
        rows = range(top, min(self.length, top + self.size.height))
        earlier = {index: self._drawn.get((index, width)) for index in rows}
        self._drawn.clear()
        for index, drawn in earlier.items():
            if drawn is None or not drawn.is_same(self.line(index, width)):
                self.refresh_line(index)

    def on_resize(self) -> None:
        if (self.cursor or 0) < self.size.height - _CONTEXT_BELOW:
            self.scroll_top_to(0)  # A list that has grown shows its start again.
        self.show(self._lay_out, self.key)

    def line(self, index: int, width: int) -> Content:
        if (drawn := self._drawn.get((index, width))) is None:
            drawn = self._drawn[index, width] = self._laid_out.lines[index].draw(width)
        return drawn

    def selectable(self, index: int) -> bool:
        return self._laid_out.lines[index].key is not None

    def index_at(self, y: int) -> int:
        index, sticky = super().index_at(y), self._laid_out.sticky_indexes
        passed = bisect_right(sticky, index)
        return sticky[passed - 1] if y == 0 and passed and index != self.cursor else index

    def clicked(self, index: int, times: int) -> None:
        """A click on any line of an entry selects the entry."""
        above = (start for start in self._laid_out.index_of.values() if start <= index)
        super().clicked(max(above, default=0), times)

    def _show_lines(self, laid_out: _LaidOut) -> None:
        key, before, is_wanted = self.key, self.cursor, self._wanted is not None
        top = self.scroll_offset.y
        self._laid_out, self.cursor, self._wanted = laid_out, None, None
        self._drawn.clear()
        self.set_length(len(laid_out.lines))
        if not laid_out.index_of:
            self.post_message(self.Moved(self))
        elif key not in laid_out.index_of:
            self.move_to(0 if is_wanted else before or 0)
        elif is_wanted:
            self._move_with_context(laid_out.index_of[key])
        else:
            self.cursor = laid_out.index_of[key]
            # If the mouse has scrolled the cursor out of view, the view stays where it is.
            if 0 <= (row := (before or 0) - top) < self.size.height:
                self.scroll_top_to(self.cursor - row)
            self.post_message(self.Moved(self))

    def _move_with_context(self, index: int) -> None:
        """Move the cursor, and after a jump, show some of what came before and after its line."""
        top, height = self.scroll_offset.y, self.size.height
        if not top - _CONTEXT_ABOVE <= index < top + height + _CONTEXT_BELOW:
            self.scroll_top_to(index - height // 2)
        self.move_to(index)


def fixed(text: Content, key: Hashable | None = None) -> OutlineLine:
    """Make a line that is the same at every width."""
    return OutlineLine(lambda width: text, key)


def heading(title: str, aside: str = "") -> OutlineLine:
    """Make the line that starts a part of a list."""
    left = plain(f" {title} " if title else " ", "bold")
    right = plain(f" {aside} " if aside else " ", MUTED)

    def draw(width: int) -> Content:
        stretch = "─" * (width - left.cell_length - right.cell_length)
        return justify(left + plain(stretch, "$border-blurred"), right, width)

    return OutlineLine(draw)


def paragraph(
    text: str,
    width: int,
    style: str = "",
    *,
    label: Content = _MARGIN,
    most_lines: int = _MOST_LINES,
    key: Hashable | None = None,
) -> Iterator[OutlineLine]:
    """Wrap text to the right of a label. The key goes on the first line."""
    room = max(_NARROWEST // 2, width - label.cell_length - 1)
    first, *rest = wrapped_words(text[: room * (most_lines + 2)], room, most_lines)
    yield OutlineLine(partial(_draw, label, first, style), key)
    for part in rest:
        yield OutlineLine(partial(_draw, Content(" " * label.cell_length), part, style))


def _draw(label: Content, text: str, style: str, width: int) -> Content:
    return label + plain(text, style)


@lru_cache(_TEXTS_KEPT)
def wrapped_words(text: str, width: int, most_lines: int) -> list[str]:
    """The width is in cells, of which a Chinese character takes two."""
    lines = plain(" ".join(text.split())).wrap(width)
    if lines[most_lines:]:
        lines[most_lines - 1 :] = [lines[most_lines - 1].wrap(width - 2)[0].rstrip() + " …"]
    return [line.plain.rstrip() for line in lines] or [""]
