"""A grep tool's output as ripgrep lays it out, and paging by the lines of that output."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from grepglass.search.pipeline.cuts import fit_lines, skip_lines
from grepglass.search.pipeline.grep_output import GrepLayout, LinePosition
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.selection import Selection, cap_of
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.surroundings import with_context
from grepglass.search.pipeline.tracked_text import Text, TrackedText, quote

Found = Selection[LineSearch]


class MatchPrinter(NamedTuple):
    """Prints a tool's matches and their context."""

    layout: GrepLayout
    name_of: Callable[[str], str]
    """Gives a file's name as it is printed."""
    lines: Callable[[Hit, str], Iterable[Text]]
    """Gives what one matching or context line becomes, from the line and its usual prefix."""
    binary_notice: Callable[[str], str] | None = None
    """Gives the line that follows a file which turned out binary after its first matches."""

    def print(self, found: Found) -> Iterator[Text]:
        layout, previous = self.layout, None
        hits = with_context(found, layout.before, layout.after)
        for path, own in groupby(hits, lambda hit: hit.path):
            name = self.name_of(path)
            for hit in own:
                position = LinePosition(name, hit.number)
                yield from layout.lines_between(previous, position)
                yield from self.lines(hit, layout.prefix(position, is_context=hit.context))
                previous = position
            if self.binary_notice and path in found.source.cut_short:
                yield self.binary_notice(path)


class OutputPage(NamedTuple):
    """The lines of one page, and whether more follow."""

    lines: list[TrackedText]
    more: bool


def page_of(found: Found, lines: Iterable[Text], offset: int, limit: int | None) -> OutputPage:
    """Skip `offset` of `lines` and keep `limit`. The results that follow are past the cap."""
    fitted = fit_lines(skip_lines(lines, offset), most=limit)
    if fitted.next is not None and limit is not None:
        hits = [hit for line in fitted.kept for hit in line.hits() if not hit.context]
        found.hide_after(_count_through(found, hits[-1]) if hits else 0, cap_of(limit))
    return OutputPage(fitted.kept, fitted.next is not None)


def file_page(
    found: Found, offset: int, limit: int | None, line_for: Callable[[str], str]
) -> OutputPage:
    """A page of files, each on the line that `line_for` makes of its path."""
    rest = found.hide_first(offset)
    kept = rest.hide_after(limit)
    return OutputPage([quote(hit, line_for(hit.path)) for hit in kept], len(kept) < len(rest))


def _count_through(found: Found, last: Hit) -> int:
    count = 0
    for path, start, stop in found.slices:
        if path == last.path and start <= last.index < stop:
            return count + last.index - start + 1
        count += stop - start
    return count
