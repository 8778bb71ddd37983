"""How a ranked file is drawn: its rank, its shares, its terms, and how it moved."""

from textual.content import Content

from grepglass.search.model import Row, Score
from grepglass.tui.drawing import FAINT, GOOD, MUTED, PATH, WARN, justify, plain, truncate_left

_BAR_CELLS = 10
_SHARES = (("keyword", "█", "$primary"), ("vector", "▓", "$secondary"), ("boost", "░", "$accent"))
_INDENT = " " * 5


def ranked_line(
    row: Row, score: Score, earlier_mode: str | None, width: int, *, hidden: bool = False
) -> Content:
    rank = plain(f"{score.rank:>3}  ", MUTED if hidden else "bold")
    right = _movement(score, earlier_mode) + plain(f" {score.total:.2f} ", MUTED if hidden else "")
    if score.is_weak:
        right = plain(" weak", MUTED if hidden else WARN) + right
    lines = f":{row.line}-{row.end_line}" if row.line and not hidden else ""
    path = truncate_left(row.path, width - rank.cell_length - right.cell_length - len(lines))
    return justify(
        rank + plain(path, FAINT if hidden else PATH) + plain(lines, MUTED), right, width
    )


def shares_line(score: Score, best: float) -> Content:
    """Draw the three parts of a score as a bar, scaled to the best score, and as numbers."""
    bar, figures = Content(), Content()
    for name, block, colour in _SHARES:
        share: float = getattr(score, name)
        bar += plain(block * round(_BAR_CELLS * max(0, share) / best if best > 0 else 0), colour)
        figures += plain(f" {name} ", MUTED) + plain(f"{share:.2f}", colour)
    return _INDENT + bar.truncate(_BAR_CELLS, pad=True) + figures


def terms_line(score: Score, width: int) -> Content:
    """Draw the matched terms and, if there is room, the file's rank in each mode."""
    terms = plain(f"{_INDENT}{'terms ' if score.terms else 'no term matched'}", MUTED)
    terms += plain(" ".join(score.terms), "italic")
    ranks = plain("".join(f" {mode} #{rank:,}" for mode, rank in score.ranks.items()) + " ", MUTED)
    fits = len(score.ranks) > 1 and terms.cell_length + ranks.cell_length < width
    return justify(terms, ranks, width) if fits else terms


def _movement(score: Score, earlier_mode: str | None) -> Content:
    if earlier_mode is None:
        return Content()
    if (before := score.ranks.get(earlier_mode)) is None:
        return plain(" new", GOOD)
    if before == score.rank:
        return plain(" =", MUTED)
    arrow, style = ("▲", GOOD) if before > score.rank else ("▼", WARN)
    return plain(f" {arrow}{abs(before - score.rank):,}", style)
