"""The marks that say what an agent had of a line or a file. Each has its own symbol and colour."""

from collections.abc import Callable, Iterable
from enum import Enum

from textual.content import Content

from grepglass.tui.drawing import HIDDEN, MUTED, plain


class Mark(Enum):
    IN_CONTEXT = "█", "$in-context", "in context"
    WRITTEN = "✎", "$written", "it wrote"
    FORGOTTEN = "▒", "$forgotten", "forgotten"
    SUBAGENT = "░", "$subagent", "a subagent"
    HIDDEN = "◆", HIDDEN, "matched, but hidden"
    NEVER = "·", "$never-seen", "never seen"
    UNKNOWN = "?", MUTED, "not known"

    def __init__(self, symbol: str, style: str, words: str) -> None:
        self.symbol, self.style, self.words = symbol, style, words
        self.drawn = Content.styled(symbol, style)

    @property
    def was_seen(self) -> bool:
        """Whether the agent or a subagent ever had it."""
        return self in (Mark.IN_CONTEXT, Mark.WRITTEN, Mark.FORGOTTEN, Mark.SUBAGENT)

    @property
    def was_never_seen(self) -> bool:
        """This is not the opposite of `was_seen`, since neither holds where we do not know."""
        return self in (Mark.HIDDEN, Mark.NEVER)


MarkOf = Callable[[str, int | None], Mark]
"""Gives the mark of a path's line, or with no line, of the whole file. Only workers call it."""


def legend(marks: Iterable[Mark], width: int | None = None) -> Content:
    """Explain these marks on one line. If they do not fit, the first ones are left out."""
    wanted = set(marks)
    entries = [mark.drawn + plain(f" {mark.words}", MUTED) for mark in Mark if mark in wanted]
    while width is not None and entries and Content("  ").join(entries).cell_length > width:
        del entries[0]
    return Content("  ").join(entries)
