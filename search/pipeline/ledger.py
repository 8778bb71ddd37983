"""Counts each result that a reply lacks once, under the first cause that applies."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.model import CAUSE_ORDER, Cause, HiddenGroup, Row, Rule
from grepglass.search.pipeline.order import path_key
from grepglass.search.pipeline.source import (
    Drop,
    Hit,
    Slice,
    Source,
    ranges_by_file,
    size_of,
    split,
    without,
)

OUTPUT_CUT = Rule("the output cut")


def hidden_groups(
    sources: Iterable[Source], shown: Iterable[Hit], *, failed: bool, in_scope_only: bool = False
) -> tuple[HiddenGroup, ...]:
    """Group the results that are not `shown`, by the cause and rule that hid them.

    Results that no step dropped count as `error` if the call failed, and as `cap` otherwise.
    """
    shown_by_source: dict[Source, list[Slice]] = {}
    for hit in shown:
        shown_by_source.setdefault(hit.source, []).append(hit.slice)
    parts: dict[tuple[Cause, Rule | None], list[tuple[Source, Sequence[Slice]]]] = {}
    for source in sources:
        drops = _without_overlap(source, shown_by_source.get(source, []), failed)
        for cause, rule, slices in drops if in_scope_only else (*drops, *source.out_of_scope()):
            if wanted := source.hidden_filter(slices) if source.hidden_filter else slices:
                parts.setdefault((cause, rule), []).append((source, wanted))
    groups = (
        HiddenGroup(cause, sum(size_of(slices) for _, slices in own), rule, _HiddenRows(own))
        for (cause, rule), own in parts.items()
    )
    return tuple(sorted(groups, key=_reading_order))


def _reading_order(group: HiddenGroup) -> tuple[bool, int, int]:
    """The groups that paging would reach come first, since they follow on from the rows."""
    pageable = group.cause in (Cause.OFFSET, Cause.CAP)
    return not pageable, CAUSE_ORDER[group.cause], 0 if pageable else -group.count


def _without_overlap(source: Source, shown: Sequence[Slice], failed: bool) -> Iterator[Drop]:
    """The source's drops, with each result that was in scope but not shown in exactly one."""
    once_each = dict.fromkeys(shown)
    counted = ranges_by_file(once_each)

    def mark_counted(slices: Sequence[Slice]) -> None:
        for path, ranges in ranges_by_file(slices).items():
            counted.setdefault(path, []).extend(ranges)

    filtered_out = without(_merged(source.filtered_out), counted)
    mark_counted(filtered_out)
    remaining = sum(source.reached.values()) - len(once_each) - size_of(filtered_out)

    drops = sorted(source.drops, key=lambda drop: CAUSE_ORDER[drop.cause])
    if failed:
        drops = [drop for drop in drops if CAUSE_ORDER[drop.cause] <= CAUSE_ORDER[Cause.ERROR]]
    distinct = []
    for drop in drops:
        if slices := without(_merged(drop.slices), counted):
            distinct.append(drop._replace(slices=slices))
            remaining -= size_of(slices)
            # The last drop is often huge, and marking it is wasted if nothing remains.
            if remaining or drop is not drops[-1]:
                mark_counted(slices)

    if remaining:
        everything = [(path, 0, count) for path, count in source.reached.items()]
        rest = sorted(without(everything, counted), key=lambda piece: path_key(piece[0]))
        if rest:
            yield Drop(Cause.ERROR, None, rest) if failed else Drop(Cause.CAP, OUTPUT_CUT, rest)
    yield from distinct


def _merged(slices: Sequence[Slice]) -> Sequence[Slice]:
    """Join up results that were recorded one at a time, and drop any that were recorded twice."""
    if len(set(map(itemgetter(0), slices))) == len(slices):
        return slices
    ranges = ranges_by_file(dict.fromkeys(slices))
    return [(path, *span) for path, spans in ranges.items() for span in spans]


class _HiddenRows(NamedTuple):
    """The `RowStore` of one hidden group."""

    parts: Sequence[tuple[Source, Sequence[Slice]]]

    def rows(self, offset: int, cancel: CancelToken) -> Iterator[Row]:
        for source, slices in self.parts:
            _, rest = split(slices, offset)
            offset = max(0, offset - size_of(slices))
            yield from map(source.row, source.fetch(rest, cancel))

    def holds(self, path: str, line: int | None, cancel: CancelToken) -> bool:
        return any(_holds(source, slices, path, line, cancel) for source, slices in self.parts)

    def files(self) -> Mapping[str, int]:
        counts: Counter[str] = Counter()
        for source, slices in self.parts:
            for path, start, stop in slices:
                counts[source.roots.display(path)] += stop - start
        return counts


def _holds(
    source: Source, slices: Sequence[Slice], shown: str, line: int | None, cancel: CancelToken
) -> bool:
    try:
        path = source.roots.resolve(shown)
    except GrepglassError:
        return False
    if path not in source.reached and all(own != path for own, _, _ in slices):
        path = source.counted_as(path)
    ranges = [(start, stop) for own, start, stop in slices if own == path]
    if not ranges or line is None or os.path.isdir(path):
        return bool(ranges)
    index = source.index_of(path, line, cancel)
    return index is not None and any(start <= index < stop for start, stop in ranges)
