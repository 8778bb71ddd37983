"""Who sees what: a row for each file, and a column for each profile."""

from collections.abc import Mapping, Sequence

from textual.content import Content

from grepglass.search.explain import FileVisibility, ProfileReply
from grepglass.tui.drawing import GOOD, LINE, MUTED, plain, truncate_left

GridRow = tuple[str, Mapping[str, FileVisibility]]

_WIDEST_CELL = 12
_NARROWEST_CELL = 4
_SHORT_CAUSE = 3
LEGEND = Content.assemble(
    ("●", GOOD), " all  ", ("◐", LINE), " some  ", ("○", LINE), " none  · no match  ? unknown"
).stylize_before(MUTED)


class Columns:
    """The profiles that fit the width, the chosen one always among them."""

    def __init__(
        self, entries: Sequence[ProfileReply], chosen: int, paths: int, width: int
    ) -> None:
        """`paths` is the width that the files' names would like."""
        spare = max(width // 4, width - _WIDEST_CELL * len(entries))
        self._path_width = max(_NARROWEST_CELL, min(paths + 1, spare))
        room = max(1, width - self._path_width - 2)
        self._cell = max(_NARROWEST_CELL, min(_WIDEST_CELL, room // max(1, len(entries))))
        count = max(1, room // self._cell)
        first = max(0, chosen - count + 1)
        self._entries = entries[first : first + count]
        self._chosen = chosen - first

    def heading(self) -> Content:
        """The names take turns on two lines, so that each has the width of two columns."""
        lines = [Content(), Content()]
        for place, entry in enumerate(self._entries):
            style = "bold underline $primary" if place == self._chosen else MUTED
            start, room = self._path_width + 3 + place * self._cell, 2 * self._cell - 1
            name = (
                truncate_left(entry.profile, room) if "." in entry.profile else entry.profile[:room]
            )
            lines[place % 2] = lines[place % 2].truncate(start, pad=True) + plain(name, style)
        return Content("\n").join(lines)

    def line(self, row: GridRow) -> Content:
        path, sights = row
        line = plain(" " + truncate_left(path, self._path_width)).truncate(
            self._path_width + 2, pad=True
        )
        for entry in self._entries:
            is_known = entry.reply and entry.reply.groups is not None
            cell = _cell(sights.get(entry.profile), self._cell - 3, is_known=bool(is_known))
            line += cell.truncate(self._cell, pad=True)
        return line


def sight_words(path: str, profile: str, sight: FileVisibility | None) -> str:
    if not sight:
        return f"{profile} has no result in {path}"
    hidden = f", {sight.hidden:,} hidden: {sight.cause}" if sight.hidden else ""
    return f"{profile} in {path}: {sight.shown:,} shown{hidden}"


def _cell(sight: FileVisibility | None, width: int, *, is_known: bool) -> Content:
    if not sight:
        return plain("·" if is_known else "?", MUTED)
    if not sight.hidden:
        return plain("●", GOOD)
    cause = str(sight.cause)
    cause = cause if len(cause) <= width else cause[:_SHORT_CAUSE] * (width >= _SHORT_CAUSE)
    return plain("◐ " if sight.shown else "○ ", LINE) + plain(cause, MUTED)
