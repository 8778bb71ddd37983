"""The grid of who sees what, with a row for each file and a column for each group of profiles."""

from collections.abc import Mapping, Sequence

from textual.content import Content

from grepglass.search.explain import FileVisibility, ProfileGroup
from grepglass.tui.drawing import AGENT, GOOD, HIDDEN, MUTED, plain, truncate_left

GridRow = tuple[str, Mapping[str, FileVisibility]]
"""A file's path, and what each profile shows of it."""

_WIDEST_CELL = 12
_NARROWEST_CELL = 3
_SHORT_CAUSE = 3
LEGEND = Content.assemble(
    ("●", GOOD), " all  ", ("◐", HIDDEN), " some  ", ("○", HIDDEN), " none  · no match  ? unknown"
).stylize_before(MUTED)


class GridColumns:
    """The columns that fit the width. The selected group's is always among them."""

    def __init__(
        self, groups: Sequence[ProfileGroup], selected: int, longest_path: int, width: int
    ) -> None:
        spare = max(width // 3, width - _WIDEST_CELL * len(groups))
        self._path_width = max(len("file"), min(longest_path + 1, spare))
        room = max(1, width - self._path_width - 2)
        self._cell_width = max(_NARROWEST_CELL, min(_WIDEST_CELL, room // max(1, len(groups))))
        count = max(1, room // self._cell_width)
        first = max(0, selected - count + 1)
        self._groups = groups[first : first + count]
        self._selected = selected - first

    def heading(self) -> Content:
        line = plain("  file", MUTED).truncate(self._path_width + 3, pad=True)
        for index, group in enumerate(self._groups):
            style = f"bold reverse {AGENT}" if index == self._selected else f"bold {AGENT}"
            line += plain(group.letter, style).truncate(self._cell_width, pad=True)
        return line

    def line(self, row: GridRow) -> Content:
        path, visibilities = row
        line = plain(" " + truncate_left(path, self._path_width))
        line = line.truncate(self._path_width + 2, pad=True)
        for group in self._groups:
            cell = self._cell(group, visibilities.get(group.members[0].profile))
            line += cell.truncate(self._cell_width, pad=True)
        return line

    def _cell(self, group: ProfileGroup, visibility: FileVisibility | None) -> Content:
        if not visibility:
            is_known = group.reply is not None and group.reply.groups is not None
            return plain("·" if is_known else "?", MUTED)
        if not visibility.hidden:
            return plain("●", GOOD)
        cause, room = str(visibility.cause), self._cell_width - 3
        if len(cause) > room:
            cause = cause[:_SHORT_CAUSE] if room >= _SHORT_CAUSE else ""
        return plain("◐ " if visibility.shown else "○ ", HIDDEN) + plain(cause, MUTED)


def describe_cell(path: str, profile: str, visibility: FileVisibility | None) -> str:
    if not visibility:
        return f"{profile} has no result in {path}"
    hidden = f", {visibility.hidden:,} hidden: {visibility.cause}" if visibility.hidden else ""
    return f"{profile} in {path}: {visibility.shown:,} shown{hidden}"
