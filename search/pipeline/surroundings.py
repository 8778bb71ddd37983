"""Adds the lines around each match."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from grepglass.search.errors import GrepglassError
from grepglass.search.pipeline.source import Hit
from grepglass.search.scope.pages import open_text

_LINES_WORTH_A_SEEK = 2000


def with_context(hits: Iterable[Hit], before: int, after: int) -> Iterator[Hit]:
    """Give the hits with their context, each line once. Another match can appear as context."""
    if before <= 0 and after <= 0:
        yield from hits
        return
    for _, own in groupby(hits, lambda hit: hit.path):
        reader, last_shown, last_wanted = None, 0, 0
        for hit in own:
            reader, line = reader or _ContextReader(hit), hit.line or 1
            trailing = min(last_wanted, line - 1)
            yield from reader.between(last_shown + 1, trailing)
            yield from reader.between(max(last_shown + 1, trailing + 1, line - before), line - 1)
            yield hit
            last_shown, last_wanted = line, line + after
        if reader:
            yield from reader.between(last_shown + 1, last_wanted)


def with_gaps(hits: Iterable[Hit]) -> Iterator[Hit | None]:
    """Give the hits, with a None wherever grep would print `--` because lines are left out."""
    last = None
    for hit in hits:
        if last and (hit.path != last.path or (hit.line or 0) != (last.line or 0) + 1):
            yield None
        yield hit
        last = hit


class _ContextReader:
    """Reads context lines from the file of one hit, moving only forward."""

    def __init__(self, hit: Hit) -> None:
        self._source, self._path = hit.source, hit.path
        self._lines: Iterator[bytes] | None = None
        self._next = 1

    def between(self, first: int, last: int) -> Iterator[Hit]:
        if first > last:
            return
        try:
            if self._lines is None or first - self._next > _LINES_WORTH_A_SEEK:
                self._lines = open_text(self._path, self._path, binary=True).lines(first)
                self._next = first
            wanted = islice(self._lines, first - self._next, min(last, 2**62) - self._next + 1)
            self._next = last + 1
            for line, raw in enumerate(wanted, first):
                yield Hit(self._source, self._path, line=line, raw=raw, context=True)
        except GrepglassError:
            return  # The file has gone since it matched; the match stands without its context.
