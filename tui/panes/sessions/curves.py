"""Draws the context's size over a session. Each column stands for some calls."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import accumulate, pairwise
from typing import NamedTuple

from textual.content import Content

from grepglass.search.sessions import Filler, LayeredRequest
from grepglass.search.words import compact_number
from grepglass.tui.drawing import AGENT, BRAND, MUTED, WARN, plain
from grepglass.tui.marks import Mark
from grepglass.tui.panes.sessions.charts import Cell, drawn, rising
from grepglass.tui.panes.sessions.progress import Progress

_LATER = "$border-blurred"
"""The style of what had not happened yet."""
FILLER_STYLES = {
    Filler.START: MUTED,
    Filler.FILES: Mark.IN_CONTEXT.style,
    Filler.SEARCHES: BRAND,
    Filler.COMMANDS: WARN,
    Filler.EDITS: Mark.WRITTEN.style,
    Filler.WORDS: AGENT,
    Filler.OTHER: Mark.SUBAGENT.style,
    Filler.UNLOGGED: Mark.NEVER.style,
}
_COMPACTION: Cell = ("┊", f"bold {Mark.FORGOTTEN.style}")
_AXIS_WIDTH = 7


class _CurveColumn(NamedTuple):
    largest: LayeredRequest | None
    """The largest request among its calls, or else the last one before them."""
    has_compaction: bool


class Curve:
    """The moments from before the first call to after the last, spread over some columns."""

    def __init__(self, progress: Progress, width: int) -> None:
        self.width, self._moments = max(1, width), len(progress.settled.calls) + 1
        self._top = max((each.request.tokens for each in progress.requests), default=0)
        compacted = set(map(self.first_column_of, progress.settled.context.compactions))
        own: list[list[LayeredRequest]] = [[] for _ in range(self.width)]
        for each in progress.requests:
            own[self.first_column_of(each.request.before_call)].append(each)
        self._columns: list[_CurveColumn] = []
        last = None
        for index, requests in enumerate(own):
            largest = max(requests, key=lambda each: each.request.tokens, default=last)
            self._columns.append(_CurveColumn(largest, index in compacted))
            last = requests[-1] if requests else last
        self._spark = list(map(self._spark_cell, self._columns))
        self._rows: dict[int, list[list[Cell]]] = {}

    def first_column_of(self, before: int) -> int:
        return min(self.width - 1, (before - 1) * self.width // self._moments)

    def column_of(self, before: int | None) -> int:
        """Give the last column that has happened just before a call."""
        if before is None or before >= self._moments:
            return self.width - 1
        return max(self.first_column_of(before), self.first_column_of(before + 1) - 1)

    def call_at(self, column: int) -> int:
        return column * self._moments // self.width + 1

    def sparkline(self, before: int | None) -> Content:
        return self._until(self._spark, before)

    def rows(self, height: int, before: int | None) -> list[Content]:
        """Draw the layers from the top down, each row after a part of the axis."""
        ticks = {0: self._top, height // 2: self._top * (height - height // 2) // height}
        labels = (f"{compact_number(ticks[y])} ┤" if y in ticks else "│" for y in range(height))
        return [
            plain(label.rjust(_AXIS_WIDTH), MUTED) + self._until(row, before)
            for label, row in zip(labels, self._cells(height), strict=True)
        ]

    def axis(self, before: int | None, words: str) -> Content:
        """Draw the bottom line, with `words` beside a mark under the cursor."""
        column = self.column_of(before)
        label, start = f"▲ {words} ", column
        if start + len(label) > self.width:
            label, start = f" {words} ▲", max(0, column - len(words) - 2)
        left, right = (
            "0 └".rjust(_AXIS_WIDTH) + "─" * start,
            "─" * (self.width - start - len(label)),
        )
        return Content.assemble((left, MUTED), (label, "bold"), (right, MUTED))

    def _until(self, row: Sequence[Cell], before: int | None) -> Content:
        now = self.column_of(before) + 1
        later = ("█" if " on " in style else char for char, style in row[now:])
        return drawn(row[:now]) + Content.styled("".join(later), _LATER)

    def _spark_cell(self, column: _CurveColumn) -> Cell:
        tokens = column.largest.request.tokens if column.largest else 0
        return _COMPACTION if column.has_compaction else (rising(tokens / (self._top or 1)), BRAND)

    def _cells(self, height: int) -> list[list[Cell]]:
        if height not in self._rows:
            columns = [self._column_cells(column, height) for column in self._columns]
            self._rows[height] = [list(row) for row in zip(*columns, strict=True)][::-1]
        return self._rows[height]

    def _column_cells(self, column: _CurveColumn, height: int) -> list[Cell]:
        """From the bottom up. A full cell shows the two layers that fill most of it."""
        if column.has_compaction:
            return [_COMPACTION] * height
        if not (column.largest and self._top):
            return [(" ", "")] * height
        (request, layers), step = column.largest, self._top / height
        bounds = list(pairwise(accumulate(layers.values(), initial=0)))
        styles = [FILLER_STYLES[filler] for filler in layers]
        cells = []
        for row in range(height):
            top = min((row + 1) * step, request.tokens)
            held = [min(high, top) - max(low, row * step) for low, high in bounds]
            most, second = nlargest(2, range(len(held)), key=held.__getitem__)
            if top < (row + 1) * step or held[second] <= 0:
                cells.append((rising(max(0, top / step - row)), styles[most]))
            else:
                lower, upper = sorted((most, second))
                share = held[lower] / (held[lower] + held[upper])
                cells.append((rising(share), f"{styles[lower]} on {styles[upper]}"))
        return cells


def plot_width(width: int) -> int:
    """How many columns of a curve fit beside its axis."""
    return width - _AXIS_WIDTH - 1


def plot_column(x: int) -> int:
    return x - _AXIS_WIDTH
