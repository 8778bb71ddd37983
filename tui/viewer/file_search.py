"""Searches the open file for a regex, or for a piece of text."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Span
from grepglass.search.scope import PagedFile, line_text

if TYPE_CHECKING:
    from regex import Pattern

_SECONDS_FOR_A_LINE = 1
_SECONDS_TO_MARK_A_LINE = 0.01


class MatchingLines(NamedTuple):
    pattern: "Pattern[str]"
    is_regex: bool
    numbers: Sequence[int]
    """The numbers of the lines that match, in order."""

    def at_or_after(self, line: int) -> int:
        """The next matching line, wrapping at the end of the file. There must be a match."""
        return self.numbers[bisect_left(self.numbers, line) % len(self.numbers)]

    def before(self, line: int) -> int:
        return self.numbers[bisect_left(self.numbers, line) - 1]

    def count_up_to(self, line: int) -> int:
        return bisect_right(self.numbers, line)

    def spans_in(self, text: str) -> list[Span]:
        with suppress(TimeoutError):
            return [m.span() for m in self.pattern.finditer(text, timeout=_SECONDS_TO_MARK_A_LINE)]
        return []


def find_lines(file: PagedFile, typed: str, cancel: CancelToken) -> MatchingLines:
    """Search for a regex. If it is not one, or matches nothing, search for it as plain text.

    Case matters only if there is a capital. Unlike `re`, `regex` can give up on a slow pattern.
    """
    import regex

    has_capital = any(map(str.isupper, regex.sub(r"\\.", "", typed)))
    flags, literal = (
        0 if has_capital else regex.IGNORECASE,
        regex.escape(typed, literal_spaces=True),
    )
    if literal != typed:
        with suppress(regex.error, OverflowError, RecursionError):
            pattern = regex.compile(typed, flags)
            if numbers := _matching(file, pattern, cancel):
                return MatchingLines(pattern, True, numbers)
    pattern = regex.compile(literal, flags)
    return MatchingLines(pattern, False, _matching(file, pattern, cancel))


def _matching(file: PagedFile, pattern: "Pattern[str]", cancel: CancelToken) -> Sequence[int]:
    numbers = array("I")
    try:
        for number, raw in enumerate(file.lines(1, cancel), 1):
            cancel.check()
            if pattern.search(line_text(raw), timeout=_SECONDS_FOR_A_LINE):
                numbers.append(number)
    except TimeoutError:
        raise GrepglassError(ErrorKind.BAD_PATTERN, "the regex is too slow") from None
    return numbers
