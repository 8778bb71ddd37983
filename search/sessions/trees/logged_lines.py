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
_MASK = "REDACTED"
_WHOLE_MASK = re.compile(rf"\[{_MASK}\w*\]|<{_MASK}>|{_MASK}")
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
    """Whether `logged` is the line `actual`. It may be trimmed, clipped or masked in part."""
    if logged == actual:
        return True
    logged, actual = logged.rstrip(), actual.rstrip()
    if quoting is not Quoting.WHOLE and logged == logged.lstrip():
        actual = actual.lstrip()
    if logged == actual or (quoting is Quoting.PART and logged in actual):
        return True
    if is_masked(logged) and _fills_masks(logged, actual):
        return True
    return len(actual) > _SHORTEST_CLIP and _is_clipped(logged, actual)


def is_masked(text: str) -> bool:
    """Whether something was taken out of a line or a path before the log was shared."""
    return _MASK in text


def _fills_masks(logged: str, actual: str) -> bool:
    """Whether all but the masked parts agree. Each mask stands for at least one character."""
    first, *middle, last = _WHOLE_MASK.split(logged)
    place = len(first) if actual.startswith(first) else len(actual)
    for part in middle:
        found = actual.find(part, place + 1)
        place = len(actual) if found < 0 else found + len(part)
    return place < len(actual) - len(last) and actual.endswith(last)


def _is_clipped(logged: str, actual: str) -> bool:
    kept = sum(takewhile(bool, map(operator.eq, logged, actual)))
    if kept == len(logged):
        return kept >= _SHORTEST_UNMARKED_CLIP
    is_marked = _SHORTEST_CLIP <= kept < len(actual) and _CLIP_MARK.fullmatch(logged, kept)
    return bool(is_marked or _OMITTED.fullmatch(logged))
