"""How a ranked file is drawn: its rank, its name, its code, and the parts of its score."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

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


def ranked_line(
    row: Row, score: Score, name: str, earlier_mode: str | None, width: int, *, hidden: bool = False
) -> Content:
    rank = plain(f"{score.rank:>3}  ", MUTED if hidden else "bold")
    right = _movement(score, earlier_mode) + plain(f" {score.total:.2f} ", MUTED)
    if score.is_weak:
        right = plain(" weak", MUTED if hidden else WARN) + right
    room = width - rank.cell_length - right.cell_length
    label = plain(name, "bold").truncate(max(1, room * 3 // 5), ellipsis=True) + "  " * bool(name)
    path = plain(truncate_left(row.path, room - label.cell_length), MUTED if hidden else BRAND)
    return justify(rank + label + path, right, width)


def passage_name(engine: Engine, row: Row, cancel: CancelToken) -> str:
    """Name the definition that holds a passage's best line, or else the first one after that line.

    This reads the file, so only a worker calls it.
    """
    if not row.line or not (lines := _best_first(row)):
        return ""
    best = lines[0].line or row.line
    first = max(1, best - _LINES_SEARCHED_ABOVE)
    try:
        above = list(islice(engine.open(row.path).lines(first, cancel), best - first + 1))
    except GrepglassError:
        return ""
    below = row.text.split("\n")[best - row.line :]
    candidates = (*_enclosing(above), "\n".join(below).encode(errors="replace"))
    names = (name for code in candidates for name in scope.defined_names(code))
    return next(names, b"").decode(errors="replace")


def _enclosing(lines: Sequence[bytes]) -> Iterator[bytes]:
    """Yield the last line, and then each line above it that opens a block around it."""
    depth = math.inf
    for line in reversed(lines):
        code = line.lstrip()
        if code and not code.startswith((b")", b"}")) and len(line) - len(code) < depth:
            depth = len(line) - len(code)
            yield line


def _best_first(row: Row) -> list[Row]:
    lines = [line for line in lines_of(row) if any(map(str.isalnum, line.text))]
    return sorted(lines, key=lambda line: -len({line.text[a:b].lower() for a, b in line.spans}))


def telling_lines(row: Row) -> list[Row]:
    """Choose the few lines of a passage that hold the most of the query's terms."""
    return sorted(_best_first(row)[:_CODE_LINES], key=lambda line: line.line or 0)


def code_line(line: Row, width: int) -> Content:
    number = plain(f"{_INDENT}{line.line:>4}  ", MUTED)
    return number + excerpt(line.text, line.spans, width - number.cell_length, mark=FAINT_MATCH)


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
