"""What a pane asks the viewer to show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grepglass.search.engine import Engine
from grepglass.search.model import Row
from grepglass.search.words import place_text
from grepglass.tui.marks import MarkOf

LineRange = tuple[int, int]
"""The first line and the last, both included."""


@dataclass(frozen=True, slots=True)
class FileLocation:
    """A file and a position in it."""

    engine: Engine
    """The engine whose roots hold the file, and whose read tool decides where the pages end."""
    row: Row
    """The path and lines. `spans` are offsets into `text`, or into the line if that is empty."""
    seen: Sequence[LineRange] | None = None
    """If given, these lines get a mark in the gutter, and all others are dimmed."""
    note: str = ""
    """Says which version of the file this is, such as "at call 12"."""
    warning: str = ""
    """Says why this may not be the version that the agent had."""
    mark_of: MarkOf | None = None
    """If given, the gutter says what a session's agent had of each line."""
    cursor: int | None = None
    """The line for the cursor, if that is not the row's first."""

    @property
    def line(self) -> int:
        return self.cursor or self.row.line or 1


class FileMatch(NamedTuple):
    """A file that was found by a fuzzy name."""

    path: str
    hidden_by: str = ""
    """Why the agent's grep skips the file, such as "ignored by .gitignore:1 build/"."""
    positions: tuple[int, ...] = ()
    """Where the typed letters are in the path."""


def line_ranges(lines: Iterable[int]) -> list[LineRange]:
    """Merge line numbers into runs of consecutive lines."""
    ranges: list[LineRange] = []
    for line in sorted(set(lines)):
        if ranges and ranges[-1][1] == line - 1:
            ranges[-1] = (ranges[-1][0], line)
        else:
            ranges.append((line, line))
    return ranges


def lines_of(row: Row) -> Iterator[Row]:
    """Split a result's text into its lines, each with the matches in it."""
    start = 0
    for number, text in enumerate(row.text.split("\n"), row.line or 1):
        stop = start + len(text)
        spans = ((max(a, start) - start, b - start) for a, b in row.spans if a < stop and b > start)
        yield Row(row.path, number, text, tuple(spans))
        start = stop + 1


def covers(ranges: Iterable[LineRange], line: int) -> bool:
    return any(first <= line <= last for first, last in ranges)


def target_of(row: Row) -> str:
    """Write a row as `path:line`, the form that `why` takes."""
    return place_text(row.path, row.line)
