"""What a pane asks the viewer to show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grepglass.search.engine import Engine
from grepglass.search.model import Row

LineRange = tuple[int, int]
"""First and last, both included."""


@dataclass(frozen=True, slots=True)
class Place:
    engine: Engine
    """Its roots hold the file, and its profile's read tool sets the pages."""
    row: Row
    """The path, the lines, and `spans`: offsets into `text`, or with no text, into the line."""
    seen: Sequence[LineRange] | None = None
    """If given, these lines get a mark in the gutter, and all others are dimmed."""


def line_ranges(lines: Iterable[int]) -> list[LineRange]:
    ranges: list[LineRange] = []
    for line in sorted(set(lines)):
        if ranges and ranges[-1][1] == line - 1:
            ranges[-1] = (ranges[-1][0], line)
        else:
            ranges.append((line, line))
    return ranges


def covers(ranges: Iterable[LineRange], line: int) -> bool:
    return any(first <= line <= last for first, last in ranges)


def target_of(row: Row) -> str:
    """`path:line`, as `why` takes it."""
    return f"{row.path}:{row.line}" if row.line else row.path
