"""The lines that a search matched and its reply left out, in a form small enough to keep."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grepglass.search.model import Cause, Reply, Rule

MOST_LINES = 500
"""No more than this many are kept for one cause and rule of one call."""
_LONGEST_TEXT = 300


class HiddenLine(NamedTuple):
    """One match that the agent was not shown, in the file as it was at the call."""

    line: int | None
    """It is None if the call listed files, and not lines."""
    text: str
    cause: Cause
    rule: Rule | None


def hidden_lines_of(reply: Reply) -> Mapping[str, Sequence[HiddenLine]]:
    """By path. This searches the files again, so they must not have changed since the reply."""
    found: dict[str, list[HiddenLine]] = {}
    for group in reply.groups or ():
        for row in group.rows(limit=MOST_LINES):
            line = HiddenLine(row.line, row.text[:_LONGEST_TEXT], group.cause, group.rule)
            found.setdefault(row.path, []).append(line)
    return found
