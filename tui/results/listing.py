"""Which entry is on which line of the result list. A hidden row costs nothing until it is drawn."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, takewhile

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Call, Reply, Row


@dataclass(frozen=True, slots=True)
class FileHeading:
    path: str


@dataclass(frozen=True, slots=True)
class ScoreLine:
    """One of the lines that explain the ranked row above."""

    row: Row
    part: int


@dataclass(frozen=True, slots=True)
class Divider:
    """The line between what the agent got and what it did not."""


@dataclass(frozen=True, slots=True)
class GroupHeading:
    group: int


@dataclass(frozen=True, slots=True)
class HiddenRow:
    group: int
    offset: int


@dataclass(frozen=True, slots=True)
class Offer:
    """A call that would find what this one missed."""

    words: str
    call: Call


Entry = Row | FileHeading | ScoreLine | Divider | GroupHeading | HiddenRow | Offer

SCORE_LINES = 2


class Listing:
    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self.groups = reply.groups or ()
        self.number_width = len(str(max((row.line or 0 for row in reply.rows), default=0)))
        self.opened: set[int] = set()
        self._head: list[Entry] = list(_shown(reply.rows))
        if not reply.error or reply.groups:
            self._head.append(Divider())
        self._files = [i for i, entry in enumerate(self._head) if isinstance(entry, FileHeading)]
        self._only_file = reply.rows[0].path if len(self._files) == 1 else None
        self._offers: Sequence[Offer] = ()
        self._uncovered: dict[tuple[str, int | None], HiddenRow] = {}
        self._lay_out()

    def __len__(self) -> int:
        return self._starts[-1] + len(self._offers)

    def __getitem__(self, index: int) -> Entry:
        if index < len(self._head):
            return self._head[index]
        group = bisect_right(self._starts, index) - 1
        offset = index - self._starts[group]
        if group == len(self.groups):
            return self._offers[offset]
        return HiddenRow(group, offset - 1) if offset else GroupHeading(group)

    @property
    def divider(self) -> int:
        return len(self._head) - 1

    def continues(self, row: Row) -> bool:
        """Whether a hidden row is more of the one file that was read."""
        return row.path == self._only_file and not row.spans

    def heading_of(self, group: int) -> int:
        return self._starts[group]

    def heading_over(self, index: int) -> int:
        """The heading of the file or group that a line is in; with none, the line itself."""
        match self[index]:
            case HiddenRow(group):
                return self._starts[group]
            case Row(line=line, score=None) if line:
                return self._files[bisect_right(self._files, index) - 1]
        return index

    def index_of(self, row: Row) -> int | None:
        wanted = (row.path, row.line)
        if hidden := self._uncovered.get(wanted):
            return self._starts[hidden.group] + 1 + hidden.offset
        shown = ((i, entry) for i, entry in enumerate(self._head) if isinstance(entry, Row))
        return next((i for i, entry in shown if (entry.path, entry.line) == wanted), None)

    def uncover(self, row: Row, cancel: CancelToken) -> None:
        """Open the group that hides the row, so that `index_of` finds it. This searches."""
        for place, group in enumerate(self.groups if self.index_of(row) is None else ()):
            if group.holds(row.path, row.line, cancel) and row.path in (files := group.files()):
                start = sum(map(files.__getitem__, takewhile(row.path.__ne__, files)))
                for offset, own in enumerate(group.rows(start, files[row.path], cancel), start):
                    if own.path == row.path and (not row.line or own.line in (row.line, None)):
                        self._uncovered[row.path, row.line] = HiddenRow(place, offset)
                        self.toggle(place)
                        return

    def toggle(self, group: int) -> None:
        self.opened ^= {group}
        self._lay_out()

    def offer(self, offers: Sequence[Offer]) -> None:
        self._offers = offers

    def _lay_out(self) -> None:
        sizes = (1 + group.count * (i in self.opened) for i, group in enumerate(self.groups))
        self._starts = list(accumulate(sizes, initial=len(self._head)))


def _shown(rows: Sequence[Row]) -> Iterator[Entry]:
    for (path, has_lines), own in groupby(rows, lambda r: (r.path, bool(r.line and not r.score))):
        if has_lines:
            yield FileHeading(path)
        for row in own:
            yield row
            if row.score:
                yield from (ScoreLine(row, part) for part in range(SCORE_LINES))
