"""A grep's output as ripgrep lays it out, and paging by lines of that output."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from grepglass.search.pipeline.cuts import fit_lines, skip_lines
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.selection import Selection, cap_of
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.surroundings import with_context, with_gaps
from grepglass.search.pipeline.tracked_text import Text, TrackedText, quote

GAP = "--"

Found = Selection[LineSearch]


class Around(NamedTuple):
    """Lines of context."""

    before: int = 0
    after: int = 0

    def __bool__(self) -> bool:
        return self.before > 0 or self.after > 0


class Layout(NamedTuple):
    lines: Callable[[Hit], Iterable[Text]]
    """What one matching or context line becomes."""
    around: Around = Around()
    cut_short: Callable[[str], str] | None = None
    """The line that follows a file which turned out binary after its first matches."""
    heading: Callable[[str], str] | None = None
    """With this, each file has a heading, and a blank line parts it from the next."""

    def of(self, found: Found) -> Iterator[Text]:
        hits = with_context(found, *self.around)
        for place, (path, own) in enumerate(groupby(hits, lambda hit: hit.path)):
            if place and (self.heading or self.around):
                yield "" if self.heading else GAP
            if self.heading:
                yield self.heading(path)
            for hit in with_gaps(own) if self.around else own:
                yield from self.lines(hit) if hit else [GAP]
            if self.cut_short and path in found.source.cut_short:
                yield self.cut_short(path)


class Page(NamedTuple):
    lines: list[TrackedText]
    more: bool


def page_of(found: Found, lines: Iterable[Text], offset: int, limit: int | None) -> Page:
    """Skip `offset` of `lines` and keep `limit`. The results that follow are past the cap."""
    fitted = fit_lines(skip_lines(lines, offset), most=limit)
    if fitted.next is not None and limit is not None:
        hits = [hit for line in fitted.kept for hit in line.hits() if not hit.context]
        found.hide_after(_count_through(found, hits[-1]) if hits else 0, cap_of(limit))
    return Page(fitted.kept, fitted.next is not None)


def file_page(found: Found, offset: int, limit: int | None, word: Callable[[str], str]) -> Page:
    """A page of files, each on the line that `word` makes of its path."""
    rest = found.hide_first(offset)
    kept = rest.hide_after(limit)
    return Page([quote(hit, word(hit.path)) for hit in kept], len(kept) < len(rest))


def _count_through(found: Found, last: Hit) -> int:
    count = 0
    for path, start, stop in found.slices:
        if path == last.path and start <= last.index < stop:
            return count + last.index - start + 1
        count += stop - start
    return count
