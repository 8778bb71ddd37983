"""The one test of whether a line in a log is the line that a file has."""

import operator
import re
from enum import Enum, auto
from itertools import takewhile

_SHORTEST_CLIP = 80
_SHORTEST_UNMARKED_CLIP = 500
_CLIP_MARK = re.compile(
    r"\s*(?:\.\.\.|…|(?:\.\.\.|…)? ?[\[(].{0,60}(?:runcated|omitted|more).{0,60})"
)
_OMITTED = re.compile(r"\[Omitted long [^\]]*\]")


class Quoting(Enum):
    """How much of a line a tool prints."""

    WHOLE = auto()
    """All of it, as a read does."""
    UNINDENTED = auto()
    """It may drop the indentation, as some search tools do."""
    PART = auto()
    """It may print any part of it, as `grep -o` does."""


def shows_line(logged: str, actual: str, quoting: Quoting = Quoting.WHOLE) -> bool:
    """Whether `logged` is the line `actual`. Any harness may trim its end, or clip a long one."""
    if logged == actual:
        return True
    logged, actual = logged.rstrip(), actual.rstrip()
    if quoting is not Quoting.WHOLE and logged == logged.lstrip():
        actual = actual.lstrip()
    if logged == actual or (quoting is Quoting.PART and logged in actual):
        return True
    return len(actual) > _SHORTEST_CLIP and _is_clipped(logged, actual)


def _is_clipped(logged: str, actual: str) -> bool:
    kept = sum(takewhile(bool, map(operator.eq, logged, actual)))
    if kept == len(logged):
        return kept >= _SHORTEST_UNMARKED_CLIP
    is_marked = _SHORTEST_CLIP <= kept < len(actual) and _CLIP_MARK.fullmatch(logged, kept)
    return bool(is_marked or _OMITTED.fullmatch(logged))
