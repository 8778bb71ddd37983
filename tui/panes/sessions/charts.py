"""Draws numbers as blocks: a meter, and the strips of files and folders."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from textual.content import Content

from grepglass.search.sessions import FileStates, LineState, Seen
from grepglass.tui.marks import Mark
from grepglass.tui.panes.sessions.moment import mark_of_seen

_RISING = " ▁▂▃▄▅▆▇█"
_EIGHTHS = 8
_STRIP_EIGHTHS = 7
"""A strip leaves the top of its cells empty, so that the strips of two files do not merge."""
_STRIPS_KEPT = 256

Cell = tuple[str, str]
"""A character and its style."""


def drawn(cells: Sequence[Cell]) -> Content:
    """Join cells into text, with one span for each run of a style."""
    runs = groupby(cells, lambda cell: cell[1])
    return Content.assemble(*(("".join(char for char, _ in run), style) for style, run in runs))


def rising(share: float, eighths: int = _EIGHTHS) -> str:
    """Give the block that fills this share of a height. Any share above 0 shows."""
    return _RISING[max(share > 0, min(eighths, round(share * eighths)))]


def meter(share: float, width: int, style: str) -> Content:
    """Draw a bar that fills this share of the width. Any share above 0 shows."""
    whole, half = divmod(max(share > 0, round(min(1, share) * width * 2)), 2)
    return Content.styled(("━" * whole + "╸" * half).ljust(width), style)


@lru_cache(_STRIPS_KEPT)
def stacked(marks: tuple[tuple[Mark, int], ...], width: int) -> Content:
    """Share the width out among some marks, by their counts. Each gets at least a cell."""
    counts = dict(marks)
    cells = dict.fromkeys(counts, 1)
    for _ in range(width - len(cells) if cells else 0):
        cells[max(cells, key=lambda mark: counts[mark] / (cells[mark] + 0.5))] += 1
    return Content.assemble(*((_symbol(mark) * size, mark.style) for mark, size in cells.items()))


def _symbol(mark: Mark) -> str:
    return _RISING[_STRIP_EIGHTHS] if mark is Mark.IN_CONTEXT else mark.symbol


def file_strip(file: FileStates, width: int) -> Content:
    """Draw a file from its first line to its last. Each cell stands for some of its lines."""
    count, hidden = len(file.lines), sorted(file.hidden)
    cells = []
    for index in range(width):
        start = index * count // width
        stop = max(start + 1, (index + 1) * count // width)
        if bisect_right(hidden, stop) > bisect_right(hidden, start):
            cells.append((Mark.HIDDEN.symbol, Mark.HIDDEN.style))
        else:
            cells.append(_cell_of(file.lines[start:stop] or [file.rest]))
    return drawn(cells)


def _cell_of(lines: Sequence[LineState]) -> Cell:
    """Draw the best state of some lines. A block is as high as the share that is in context."""
    counts: Counter[Seen] = Counter()
    for state, count in Counter(lines).items():
        counts[state.seen] += count
    best, *others = (mark_of_seen(seen) for seen in Seen if counts[seen])
    if best is not Mark.IN_CONTEXT:
        return best.symbol, best.style
    style = (Mark.WRITTEN if any(state.written for state in lines) else best).style
    behind = f" on {others[0].style} 40%" if others and others[0].was_seen else ""
    return rising(counts[Seen.IN_CONTEXT] / len(lines), _STRIP_EIGHTHS), style + behind
