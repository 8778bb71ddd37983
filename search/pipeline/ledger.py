"""Counts each result that a reply lacks once, under the first cause that applies."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Cause, HiddenGroup, Row, Rule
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

_PRECEDENCE = {cause: place for place, cause in enumerate(Cause)}


def hidden_groups(
    sources: Iterable[Source], shown: Iterable[Hit], *, failed: bool
) -> tuple[HiddenGroup, ...]:
    """What no step owned up to was lost to the failure, if there was one, or else to a cut."""
    hits = list(shown)
    parts: dict[tuple[Cause, Rule | None], list[tuple[Source, Sequence[Slice]]]] = {}
    for source in sources:
        own = [hit.slice for hit in hits if hit.source is source]
        for cause, rule, slices in _settled(source, own, failed):
            if asked := source.hidden_filter(slices) if source.hidden_filter else slices:
                parts.setdefault((cause, rule), []).append((source, asked))
    groups = (
        HiddenGroup(cause, sum(size_of(slices) for _, slices in own), rule, _Store(own))
        for (cause, rule), own in parts.items()
    )
    return tuple(sorted(groups, key=_reading_order))


def _reading_order(group: HiddenGroup) -> tuple[bool, int, int]:
    """What paging would reach comes first, as it follows on from the rows."""
    pageable = group.cause in (Cause.OFFSET, Cause.CAP)
    return not pageable, _PRECEDENCE[group.cause], 0 if pageable else -group.count


def _settled(source: Source, shown: Sequence[Slice], failed: bool) -> Iterator[Drop]:
    taken = ranges_by_file(dict.fromkeys(shown))
    drops = source.drops
    if failed:
        drops = [drop for drop in drops if _PRECEDENCE[drop.cause] <= _PRECEDENCE[Cause.ERROR]]
    settled = []
    unclaimed = sum(source.reached.values()) - len(set(shown))
    if unasked := without(_merged(source.filtered_out), taken):
        unclaimed -= size_of(unasked)
        for path, ranges in ranges_by_file(unasked).items():
            taken.setdefault(path, []).extend(ranges)
    for place, drop in enumerate(ranked := sorted(drops, key=lambda d: _PRECEDENCE[d.cause]), 1):
        if slices := without(_merged(drop.slices), taken):
            settled.append(drop._replace(slices=slices))
            unclaimed -= size_of(slices)
            if unclaimed or place < len(ranked):
                for path, ranges in ranges_by_file(slices).items():
                    taken.setdefault(path, []).extend(ranges)
    if unclaimed:
        everything = [(path, 0, count) for path, count in source.reached.items()]
        rest = sorted(without(everything, taken), key=lambda piece: path_key(piece[0]))
        if rest:
            yield Drop(Cause.ERROR, None, rest) if failed else Drop(Cause.CAP, OUTPUT_CUT, rest)
    yield from settled
    yield from source.out_of_scope()


def _merged(slices: Sequence[Slice]) -> Sequence[Slice]:
    """Join up results that were recorded one by one, any of them perhaps twice."""
    if len(set(map(itemgetter(0), slices))) == len(slices):
        return slices
    ranges = ranges_by_file(dict.fromkeys(slices))
    return [(path, *span) for path, spans in ranges.items() for span in spans]


class _Store(NamedTuple):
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
    place = source.index_of(path, line, cancel)
    return place is not None and any(start <= place < stop for start, stop in ranges)
