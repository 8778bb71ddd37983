"""Keeps the ledger to what a pipeline asked for.

`rg --files | grep config` did not hide every ignored file, only those with "config" in their
path. So hidden results are printed as they would have been, and put through the pipeline's
filters. Only those that pass count as hidden.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.pipeline.source import Slice, Source, ranges_by_file, size_of
from grepglass.search.shell.pipes import OutputLine, Render

MAX_FILTERED = 250_000
"""If more hidden results than this would have to be filtered, their count is given as unknown."""


class LineFilter(NamedTuple):
    """What a program does to each line, regardless of the lines around it."""

    apply: Callable[[Iterable[OutputLine]], Iterable[OutputLine]]
    drops_lines: bool = False


@dataclass(slots=True)
class FilterChain:
    """The filters of one stage of a pipeline, followed by those of the stages after it."""

    next_stage: "FilterChain | None" = None
    own: list[LineFilter] = field(default_factory=list)

    def __iter__(self) -> Iterator[LineFilter]:
        yield from self.own
        yield from self.next_stage or ()


class OpenedSource(NamedTuple):
    """A source, how its results are printed, and the filters that they then meet."""

    source: Source
    render: Render
    filters: FilterChain


def attach_hidden_filters(opened: Iterable[OpenedSource], cancel: CancelToken) -> None:
    """Call this once the stages have run, because they declare their filters as they run."""
    for latest in {each.source: each for each in opened}.values():
        _attach(latest, cancel)


def _attach(opened: OpenedSource, cancel: CancelToken) -> None:
    source, filters = opened.source, list(opened.filters)
    while filters and not filters[-1].drops_lines:
        filters.pop()
    if not filters:
        return

    def hidden_filter(slices: Sequence[Slice]) -> list[Slice]:
        lines: Iterable[OutputLine] = opened.render(source.fetch(slices, cancel))
        for line_filter in filters:
            lines = line_filter.apply(lines)
        hits = (line.hit for line in lines if line.hit and not line.hit.context)
        passed = ranges_by_file(dict.fromkeys(hit.slice for hit in hits))
        return [(path, *span) for path, spans in passed.items() for span in spans]

    source.hidden_filter = hidden_filter
    if sum(size_of(drop.slices) for drop in source.drops) > MAX_FILTERED:
        source.countable = False
