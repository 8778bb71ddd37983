"""A list whose entries take several lines. It is laid out in a worker, and drawn line by line."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from textwrap import wrap
from typing import NamedTuple

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.tui.drawing import plain
from grepglass.tui.jobs import Job
from grepglass.tui.widgets.lines import LineView

_NARROWEST = 24
_TEXTS_KEPT = 16_384


class Line(NamedTuple):
    draw: Callable[[int], Content]
    key: Hashable | None = None
    """The cursor stops only on lines that have one."""


LayOut = Callable[[int], Iterable[Line]]
GAP = Line(lambda width: Content())


class Outline(LineView):
    """The cursor stays with its key through every change of lines or of width."""

    def __init__(self, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self._lay_out: LayOut = lambda width: ()
        self._lines: Sequence[Line] = ()
        self._places: dict[Hashable, int] = {}
        self._wanted: Hashable | None = None
        self._laying_out = Job(self)

    @property
    def key(self) -> Hashable | None:
        """Where the cursor is, or will be once the lines are laid out."""
        if self._wanted is not None or self.cursor is None:
            return self._wanted
        return self._lines[self.cursor].key

    @property
    def is_at_end(self) -> bool:
        return bool(self._places) and self.key == next(reversed(self._places))

    def clear(self) -> None:
        self._laying_out.cancel()
        self._lay_out, self._lines, self._places = lambda width: (), (), {}
        self.cursor = self._wanted = None
        self.set_length(0)

    def show(self, lay_out: LayOut, key: Hashable | None = None) -> None:
        self._lay_out = lay_out
        self._wanted = self._wanted if key is None else key
        width = max(_NARROWEST, self.scrollable_content_region.width - 1)

        def work(cancel: CancelToken) -> tuple[list[Line], dict[Hashable, int]]:
            lines = []
            for line in lay_out(width):
                cancel.check()
                lines.append(line)
            return lines, {line.key: at for at, line in enumerate(lines) if line.key is not None}

        self._laying_out.run(work, self._take)

    def go_to(self, key: Hashable) -> None:
        self._wanted = key
        if key in self._places:
            self._land(self._places[key])

    def on_resize(self) -> None:
        self.show(self._lay_out)

    def line(self, index: int, width: int) -> Content:
        return self._lines[index].draw(width)

    def selectable(self, index: int) -> bool:
        return self._lines[index].key is not None

    def clicked(self, index: int, times: int) -> None:
        super().clicked(max((at for at in self._places.values() if at <= index), default=0), times)

    def _take(self, laid_out: tuple[list[Line], dict[Hashable, int]]) -> None:
        key, before, is_wanted = self.key, self.cursor or 0, self._wanted is not None
        self._lines, self._places = laid_out
        self.cursor = None
        self.set_length(len(self._lines))
        place = self._places.get(key, before)
        if is_wanted:
            self._land(place)
        else:
            self.scroll_top_to(self.scroll_offset.y + place - before)
            self.move_to(place, -1)

    def _land(self, place: int) -> None:
        """With what led up to it in view, and what came of it."""
        self._wanted, height = None, self.size.height
        if not self.scroll_offset.y + 4 <= place < self.scroll_offset.y + height - 3:
            self.scroll_top_to(place - height // 2)
        self.move_to(place)


class HeadedOutline(Outline):
    """Its first line names the columns, and so stays in view."""

    def index_at(self, y: int) -> int:
        return super().index_at(y) if y else 0


def paragraph(
    lead: Content, text: str, style: str, width: int, most: int, key: Hashable | None = None
) -> Iterator[Line]:
    """At most `most` lines of `text`, hanging from `lead`."""
    room = max(_NARROWEST // 2, width - lead.cell_length - 1)
    for place, part in enumerate(_wrapped(text[: room * (most + 2)], room, most)):
        start = Content(" " * lead.cell_length) if place else lead
        yield Line(partial(_draw, start, part, style), None if place else key)


def _draw(lead: Content, text: str, style: str, width: int) -> Content:
    return lead + plain(text, style)


@lru_cache(_TEXTS_KEPT)
def _wrapped(text: str, width: int, most: int) -> list[str]:
    words = " ".join(text.split())
    return wrap(words, width, max_lines=most, placeholder=" …", break_on_hyphens=False) or [""]
