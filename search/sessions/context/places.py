"""A place in a file, and a call that came near to showing it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grepglass.search.explain.explanation import Explanation
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.words import place_text


@dataclass(frozen=True, slots=True)
class FilePlace:
    """A file, or one of its lines."""

    path: str
    line: int | None = None
    lines: Sequence[str] | None = None
    """The version of the file that `line` counts in, if we have it."""

    def __str__(self) -> str:
        return place_text(self.path, self.line)

    @property
    def text(self) -> str:
        return "".join(self.lines[self.line - 1 : self.line]) if self.lines and self.line else ""


@dataclass(frozen=True, slots=True)
class NearCall:
    call: AuditedCall
    explanation: Explanation
    is_replayed: bool


FindClosest = Callable[[FilePlace, int], list[NearCall]]
"""Gives at most that many of the calls that came closest to a place, the closest first."""


def lines_in(text: str | None) -> list[str] | None:
    return None if text is None else text.removesuffix("\n").split("\n")
