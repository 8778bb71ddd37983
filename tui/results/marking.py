"""Under a lens, finds what the session's agent had of each result. Only workers call this."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.model import HiddenGroup, Reply, Row
from grepglass.tui.drawing import MUTED, plain
from grepglass.tui.marks import Mark, MarkOf

_MOST_HIDDEN_ROWS = 2000
_BEST_FIRST = list(Mark)


class ResultMarks:
    """The marks of a reply's rows, and of its hidden groups where those are small enough."""

    def __init__(self, reply: Reply, mark_of: MarkOf, cancel: CancelToken) -> None:
        self._reply, self._mark_of = reply, mark_of
        self._marks: dict[tuple[str, int | None], Mark] = {}
        self._hidden_rows: dict[int, list[Row]] = {}
        self.add(reply.rows, cancel)
        room = _MOST_HIDDEN_ROWS
        for index, group in sorted(enumerate(reply.groups or ()), key=lambda pair: pair[1].count):
            if (room := room - group.count) >= 0:
                try:
                    self._hidden_rows[index] = list(group.rows(cancel=cancel))
                except GrepglassError:
                    continue
                self.add(self._hidden_rows[index], cancel)
        checked = [*reply.results, *(row for rows in self._hidden_rows.values() for row in rows)]
        self.counts = Counter(filter(None, map(self.of, checked)))
        self._unchecked = sum(
            group.count
            for index, group in enumerate(reply.groups or ())
            if index not in self._hidden_rows
        )

    def add(self, rows: Iterable[Row], cancel: CancelToken) -> None:
        """A passage of several lines gets the best of their marks."""
        for row in rows:
            cancel.check()
            if not row.folder:
                lines = range(row.line, (row.end_line or row.line) + 1) if row.line else [None]
                marks = (self._mark_of(row.path, line) for line in lines)
                self._marks[row.path, row.line] = min(marks, key=_BEST_FIRST.index)

    def of(self, row: Row) -> Mark | None:
        return self._marks.get((row.path, row.line))

    @property
    def status(self) -> Content:
        """Say how many of the results the agent saw, and of how many we cannot tell."""
        if not self.counts or self._reply.counting:
            return Content()
        seen = sum(count for mark, count in self.counts.items() if mark.was_seen)
        words = plain(f"saw {seen:,} of {self.counts.total():,}", "bold")
        doubts = {"not known": self.counts[Mark.UNKNOWN], "more not checked": self._unchecked}
        return words + plain("".join(f", {n:,} {what}" for what, n in doubts.items() if n), MUTED)

    def only_never_seen(self) -> Reply:
        """Return the reply without what the agent saw. A group that was not checked stays whole."""
        groups = [self._narrowed(*pair) for pair in enumerate(self._reply.groups or ())]
        return replace(
            self._reply,
            rows=tuple(self._never_seen(self._reply.results)),
            groups=self._reply.groups and tuple(group for group in groups if group.count),
        )

    def _narrowed(self, index: int, group: HiddenGroup) -> HiddenGroup:
        if index not in self._hidden_rows:
            return group
        rows = self._never_seen(self._hidden_rows[index])
        return HiddenGroup(group.cause, len(rows), group.rule, _KeptRows(rows))

    def _never_seen(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if (mark := self.of(row)) and mark.was_never_seen]


class _KeptRows(NamedTuple):
    """A `RowStore` whose rows are already at hand."""

    kept: Sequence[Row]

    def rows(self, offset: int, cancel: CancelToken) -> Iterator[Row]:
        return iter(self.kept[offset:])

    def holds(self, path: str, line: int | None, cancel: CancelToken) -> bool:
        return any(row.path == path and line in (None, row.line) for row in self.kept)

    def files(self) -> Mapping[str, int]:
        return Counter(row.path for row in self.kept)
