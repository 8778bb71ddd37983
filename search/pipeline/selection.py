"""The steps that come before formatting: filter, order, skip and cap. They need only counts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Generic, Self, TypeVar

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Cause, Rule, Unit
from grepglass.search.pipeline.order import Order, SortKey
from grepglass.search.pipeline.source import (
    Hit,
    Slice,
    Source,
    ranges_by_file,
    size_of,
    split,
    without,
)

S = TypeVar("S", bound=Source)


@dataclass(frozen=True)
class Selection(Generic[S]):
    """Some of a source's results, in order. Each `hide_` step records its drop in the ledger.

    Taking the length runs no search. Iterating fetches only the rows that it reaches.
    """

    source: S
    slices: Sequence[Slice]
    cancel: CancelToken

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Hit]:
        return self.source.fetch(self.slices, self.cancel)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for path, _, _ in self.slices))

    def hide_unless(
        self, wanted: Callable[[str], bool], cause: Cause, rule: Rule | None = None
    ) -> Self:
        """Hide the files whose absolute paths are not `wanted`."""
        unwanted = {path for path in self.paths if not wanted(path)}
        self.source.drop(cause, rule, [piece for piece in self.slices if piece[0] in unwanted])
        return replace(self, slices=[piece for piece in self.slices if piece[0] not in unwanted])

    def ordered(self, order: Order | SortKey) -> Self:
        """Sort by file. Ties keep their order."""
        key = order.key if isinstance(order, Order) else order
        if key is None:
            return self
        return replace(self, slices=sorted(self.slices, key=lambda piece: key(piece[0])))

    def hide_first(self, count: int) -> Self:
        """Hide the first `count` results, as an offset does."""
        before, rest = split(self.slices, max(0, count))
        self.source.drop(Cause.OFFSET, None, before)
        return replace(self, slices=rest)

    def hide_after(self, count: int | None, rule: Rule | None = None) -> Self:
        """Hide all but the first `count` results, as a cap does. None hides nothing."""
        if count is None:
            return self
        kept, rest = split(self.slices, max(0, count))
        self.source.drop(Cause.CAP, rule or cap_of(count), rest)
        return replace(self, slices=kept)

    def hide_all_but_last(self, count: int, rule: Rule | None = None) -> Self:
        """Hide all but the last `count` results, as `tail` does."""
        before, kept = split(self.slices, max(0, len(self) - count))
        self.source.drop(Cause.CAP, rule or cap_of(count), before)
        return replace(self, slices=kept)

    @cached_property
    def _size(self) -> int:
        return size_of(self.slices)


def select_all(source: S, cancel: CancelToken, paths: Sequence[str] | None = None) -> Selection[S]:
    """Select every result that the backend would print. `paths` gives the order of the files."""
    counts = source.reached
    paths = list(counts) if paths is None else paths
    stops = repeat(1) if source.unit is Unit.FILE else map(counts.__getitem__, paths)
    slices = list(zip(paths, repeat(0), stops))
    withheld = ranges_by_file(piece for drop in source.drops for piece in drop.slices)
    return Selection(source, without(slices, withheld) if withheld else slices, cancel)


def cap_of(count: int) -> Rule:
    return Rule(f"the cap of {count:,}")
