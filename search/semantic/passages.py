"""Cuts a file into passages: the chunks that are scored, embedded and shown as snippets."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from grepglass.search.model import Span

MAX_BYTES = 1000
_MIN_BYTES = 300
_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n(?=([ \t]*)\S)")


def cut_passages(text: bytes, page_starts: Sequence[int] = ()) -> Iterator[Span]:
    """Spans that cover UTF-8 `text`, none across a page break; `page_starts` are line numbers.

    An empty file has one, so that its path can be found.
    """
    start = 0
    for page_end in (*_page_breaks(text, page_starts), len(text)):
        while page_end - start > MAX_BYTES:
            end = _best_cut(text, start + _MIN_BYTES, start + MAX_BYTES)
            yield start, end
            start = end
        yield start, page_end
        start = page_end


def _page_breaks(text: bytes, page_starts: Sequence[int]) -> list[int]:
    if not page_starts:
        return []
    line_starts = list(accumulate((len(line) + 1 for line in text.split(b"\n")), initial=0))
    return [line_starts[line - 1] for line in page_starts[1:]]


def _best_cut(text: bytes, low: int, high: int) -> int:
    """Cut at the last blank line before the least indented code, else after a line or word."""
    blanks = [(-len(blank[1]), blank.end()) for blank in _BLANK_LINE.finditer(text, low, high)]
    if blanks:
        return max(blanks)[1]
    for separator in (b"\n", b" "):
        if (found := text.rfind(separator, low, high)) >= 0:
            return found + 1
    while text[high] & 0xC0 == 0x80:  # This byte continues a character.
        high -= 1
    return high
