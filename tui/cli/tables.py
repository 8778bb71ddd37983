"""Plain tables, for a terminal or a pipe."""

from collections.abc import Sequence

from grepglass.search.words import one_line
from grepglass.tui.cli.output import say


def say_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    cells = [[one_line(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths[:-1]] + ["-" * len(heading[-1])])
    for row in cells:
        say("  ".join(map(str.ljust, row, widths)).rstrip())
