"""Keeps the ledger to what a pipeline asked for.

`rg --files | grep config` did not hide every ignored file, only those with "config" in their
path. So results that never flowed are worded as they would have been, and put through the
filters that they would have met.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.pipeline.source import Slice, Source, ranges_by_file, size_of
from grepglass.search.shell.pipes import OutputLine, Render

MAX_SIFTED = 250_000
"""Beyond so many results the counts are given as unknown."""


class LineFilter(NamedTuple):
    """What a program does to each line by itself."""

    apply: Callable[[Iterable[OutputLine]], Iterable[OutputLine]]
    filters: bool = False


@dataclass(slots=True)
class FilterChain:
    """The steps of one stage of a pipeline, and the stage that its output goes on to."""

    onward: "FilterChain | None" = None
    steps: list[LineFilter] = field(default_factory=list)

    def __iter__(self) -> Iterator[LineFilter]:
        yield from self.steps
        yield from self.onward or ()


class OpenedSource(NamedTuple):
    """A source, how its results are worded, and where they go."""

    source: Source
    render: Render
    course: FilterChain


def attach_hidden_filters(opened: Iterable[OpenedSource], cancel: CancelToken) -> None:
    """Call once the stages have run, and so have declared their steps."""
    for source, render, course in {each.source: each for each in opened}.values():
        _fit(source, render, course, cancel)


def _fit(source: Source, render: Render, course: FilterChain, cancel: CancelToken) -> None:
    steps = list(course)
    while steps and not steps[-1].filters:
        steps.pop()
    if not steps:
        return

    def hidden_filter(slices: Sequence[Slice]) -> list[Slice]:
        lines: Iterable[OutputLine] = render(source.fetch(slices, cancel))
        for step in steps:
            lines = step.apply(lines)
        passed = dict.fromkeys(x.hit.slice for x in lines if x.hit and not x.hit.context)
        return [(path, *span) for path, spans in ranges_by_file(passed).items() for span in spans]

    source.hidden_filter = hidden_filter
    if sum(size_of(drop.slices) for drop in source.drops) > MAX_SIFTED:
        source.countable = False
