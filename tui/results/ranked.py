"""How a ranked file is drawn: its rank, its name, its code, and the parts of its score."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from textual.content import Content

from grepglass.search import scope
from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Row, Score
from grepglass.tui.drawing import (
    AGENT,
    BRAND,
    FAINT_MATCH,
    GOOD,
    MUTED,
    PATH,
    WARN,
    excerpt,
    justify,
    plain,
    truncate_left,
)
from grepglass.tui.location import lines_of

_CODE_LINES = 3
_LINES_SEARCHED_ABOVE = 400
_BAR_CELLS = 20
_SHARES = (("keyword", "█", BRAND), ("vector", "▓", AGENT), ("boost", "░", GOOD))
_INDENT = " " * 5
_NAME = f"bold {AGENT}"


class CodeLine(NamedTuple):
    """A line that stands for the passage of the ranked row above it."""

    line: Row
    is_definition: bool = False
    """If so, the line's one span is the name that it defines."""


def ranked_line(
    row: Row, score: Score, earlier_mode: str | None, width: int, *, hidden: bool = False
) -> Content:
    rank = plain(f"{score.rank:>3}  ", MUTED if hidden else "bold")
    right = _movement(score, earlier_mode) + plain(f" {score.total:.2f} ", MUTED)
    if score.is_weak:
        right = plain(" weak", MUTED if hidden else WARN) + right
    room = width - rank.cell_length - right.cell_length
    path = plain(truncate_left(row.path, room), MUTED if hidden else PATH)
    return justify(rank + path, right, width)


def code_lines(engine: Engine, row: Row, cancel: CancelToken) -> list[CodeLine]:
    """Choose a passage's definition, and the lines that hold the most of the query's terms.

    This reads the file, so only a worker calls it.
    """
    first, above = max(1, (row.line or 1) - _LINES_SEARCHED_ABOVE), []
    with suppress(GrepglassError):
        raws = islice(engine.open(row.path).lines(first, cancel), (row.line or 1) - first)
        above = [Row(row.path, n, scope.line_text(raw)) for n, raw in enumerate(raws, first)]
    chosen = {line.line: CodeLine(line, is_definition=True) for line in _definition(row, above)}
    for line in _best_first(row):
        if len(chosen) < _CODE_LINES:
            chosen.setdefault(line.line, CodeLine(line))
    return sorted(chosen.values(), key=lambda code: code.line.line or 0)


def landing_line(row: Row) -> int | None:
    """Return the line of a passage's name, if it holds that, or else its best line."""
    return next((line.line for line in (*_definition(row), *_best_first(row))), None)


def _definition(row: Row, above: Sequence[Row] = ()) -> list[Row]:
    """Find the definition that holds a passage's best line, or the next, if that is unindented."""
    lines = list(lines_of(row))
    for best in map(lines.index, _best_first(row)[:1]):
        below = () if lines[best].text[:1].isspace() else lines[best + 1 :]
        for line in (*_enclosing([*above, *lines[: best + 1]]), *below):
            for name in scope.defined_names(f"{line.text}\n".encode(errors="replace")):
                word = re.escape(name.decode(errors="replace"))
                if found := re.search(rf"(?<!\w){word}(?!\w)", line.text):
                    return [replace(line, spans=(found.span(),))]
    return []


def _enclosing(lines: Sequence[Row]) -> Iterator[Row]:
    """Yield the last line, and then each line above it that opens a block around it."""
    depth = math.inf
    for line in reversed(lines):
        code = line.text.lstrip()
        if code and not code.startswith((")", "}")) and len(line.text) - len(code) < depth:
            depth = len(line.text) - len(code)
            yield line


def _best_first(row: Row) -> list[Row]:
    lines = [line for line in lines_of(row) if any(map(str.isalnum, line.text))]
    return sorted(lines, key=lambda line: -len({line.text[a:b].lower() for a, b in line.spans}))


def code_line(code: CodeLine, width: int) -> Content:
    line, mark = code.line, _NAME if code.is_definition else FAINT_MATCH
    number = plain(f"{line.line:>7}  ", MUTED)
    return number + excerpt(line.text, line.spans, width - number.cell_length, mark=mark)


def score_parts(row: Row, score: Score, best: float) -> list[Content]:
    """Draw the three parts of a score as a bar that is scaled to the best, and as numbers."""
    bar, figures = Content(), Content()
    for name, block, colour in _SHARES:
        share: float = getattr(score, name)
        bar += plain(block * round(_BAR_CELLS * max(0, share) / best if best > 0 else 0), colour)
        figures += plain(f" {name} ", MUTED) + plain(f"{share:.2f}", colour)
    ranks = "".join(f"  {mode} #{rank:,}" for mode, rank in score.ranks.items())
    terms = f"terms {' '.join(score.terms)}" if score.terms else "no term matched"
    return [
        plain(f"{score.rank:>3}  ", "bold") + plain(row.path, PATH) + plain(ranks, MUTED),
        _INDENT + bar.truncate(_BAR_CELLS, pad=True) + figures,
        plain(_INDENT + terms, MUTED),
    ]


def _movement(score: Score, earlier_mode: str | None) -> Content:
    if earlier_mode is None:
        return Content()
    if (before := score.ranks.get(earlier_mode)) is None:
        return plain(" new", GOOD)
    if before == score.rank:
        return plain(" =", MUTED)
    arrow, style = ("▲", GOOD) if before > score.rank else ("▼", WARN)
    return plain(f" {arrow}{abs(before - score.rank):,}", style)
