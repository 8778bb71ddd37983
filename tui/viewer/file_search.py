"""Searches the open file for a piece of text."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.scope import PagedFile, line_text


class MatchingLines(NamedTuple):
    numbers: Sequence[int]
    """The numbers of the lines that hold the text, in order."""

    def at_or_after(self, line: int) -> int:
        """This and `before` go round the end of the file. There must be a match."""
        return self.numbers[bisect_left(self.numbers, line) % len(self.numbers)]

    def before(self, line: int) -> int:
        return self.numbers[bisect_left(self.numbers, line) - 1]

    def count_up_to(self, line: int) -> int:
        return bisect_right(self.numbers, line)


def text_pattern(text: str) -> re.Pattern[str]:
    """Match the text literally. Case matters only if the text has a capital."""
    return re.compile(re.escape(text), re.IGNORECASE if text == text.lower() else re.NOFLAG)


def find_lines(file: PagedFile, pattern: re.Pattern[str], cancel: CancelToken) -> MatchingLines:
    numbers = array("I")
    for number, raw in enumerate(file.lines(1, cancel), 1):
        cancel.check()
        if pattern.search(line_text(raw)):
            numbers.append(number)
    return MatchingLines(numbers)
