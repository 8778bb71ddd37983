"""Maps each line of the result list to its entry. Hidden rows are not stored, only counted."""

import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby, takewhile
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Call, Cause, HiddenGroup, Reply, Row
from grepglass.search.words import age_text
from grepglass.tui.location import FileMatch
from grepglass.tui.results.marking import ResultMarks
from grepglass.tui.results.ranked import CodeLine


class FileHeading(NamedTuple):
    path: str
    shown: int


class Divider:
    """The line between what the agent got and what it did not."""


class GroupHeading(NamedTuple):
    group: int


class HiddenRow(NamedTuple):
    group: int
    offset: int


class SuggestedCall(NamedTuple):
    """A call that would find what this one missed."""

    words: str
    call: Call
    first_result: Row | None


class SimilarFilesHeading:
    """Heads the files whose names are like a glob that found nothing."""


NearMissEntry = SuggestedCall | SimilarFilesHeading | FileMatch


Entry = Row | FileHeading | CodeLine | Divider | GroupHeading | HiddenRow | NearMissEntry


CodeOf = Callable[[Row], Sequence[CodeLine]]
"""Gives the lines that are listed under a ranked row."""


class ResultLayout:
    """A reply as lines: its rows, the divider, the hidden groups, and then any suggestions."""

    def __init__(
        self, reply: Reply, code_of: CodeOf, marks: ResultMarks | None, *, only_never_seen: bool
    ) -> None:
        self.whole_reply, self.marks = reply, marks
        self.is_filtered = bool(marks and only_never_seen)
        self.reply = reply = marks.only_never_seen() if marks and only_never_seen else reply
        self.groups = reply.groups or ()
        self.file_count = len({row.path for row in reply.rows})
        self.hidden_by_file = _hidden_in_shown_files(reply)
        now = time.time()
        ages = {age_text(now - row.modified) for row in reply.rows if row.modified}
        self.has_ages = len(ages) > 1
        """A column of ages is left out if they are all the same, as they are in a fresh clone."""
        self.number_width = len(str(max((row.line or 0 for row in reply.rows), default=0)))
        self.opened: set[int] = set()
        self._shown_entries: list[Entry] = list(_entries_for(reply.rows, code_of))
        if not reply.error or reply.groups:
            self._shown_entries.append(Divider())
        self._file_headings = [
            i for i, entry in enumerate(self._shown_entries) if isinstance(entry, FileHeading)
        ]
        self._only_file = reply.rows[0].path if len(self._file_headings) == 1 else None
        self._suggestions: Sequence[NearMissEntry] = ()
        self._located: dict[tuple[str, int | None], HiddenRow] = {}
        self._lay_out()

    def __len__(self) -> int:
        return self._group_starts[-1] + len(self._suggestions)

    def __getitem__(self, index: int) -> Entry:
        if index < len(self._shown_entries):
            return self._shown_entries[index]
        group = bisect_right(self._group_starts, index) - 1
        offset = index - self._group_starts[group]
        if group == len(self.groups):
            return self._suggestions[offset]
        return HiddenRow(group, offset - 1) if offset else GroupHeading(group)

    @property
    def divider(self) -> int:
        return len(self._shown_entries) - 1

    def continues(self, row: Row) -> bool:
        """Tell whether a hidden row is just another line of the one file that was read."""
        return row.path == self._only_file and not row.spans

    def heading_of(self, group: int) -> int:
        """Return the index of a group's heading."""
        return self._group_starts[group]

    def heading_over(self, index: int) -> int:
        """Return the index of the heading above a line, or of the line itself if it has none."""
        match self[index]:
            case HiddenRow(group):
                return self._group_starts[group]
            case Row(line=line, score=None) if line:
                return self._file_headings[bisect_right(self._file_headings, index) - 1]
        return index

    def index_of(self, row: Row) -> int | None:
        wanted = (row.path, row.line)
        if hidden := self._located.get(wanted):
            return self._group_starts[hidden.group] + 1 + hidden.offset
        shown = (
            (i, entry) for i, entry in enumerate(self._shown_entries) if isinstance(entry, Row)
        )
        return next((i for i, entry in shown if (entry.path, entry.line) == wanted), None)

    def open_group_holding(self, row: Row, cancel: CancelToken) -> None:
        """Open the group that hides the row, so that `index_of` finds it. This runs a search."""
        if self.index_of(row) is not None:
            return
        for group_index, group in enumerate(self.groups):
            if (offset := _offset_in(group, row, cancel)) is not None:
                self._located[row.path, row.line] = HiddenRow(group_index, offset)
                self.toggle(group_index)
                return

    def toggle(self, group: int) -> None:
        self.opened ^= {group}
        self._lay_out()

    def suggest(self, suggestions: Sequence[NearMissEntry]) -> None:
        self._suggestions = suggestions

    def _lay_out(self) -> None:
        sizes = (1 + group.count if i in self.opened else 1 for i, group in enumerate(self.groups))
        self._group_starts = list(accumulate(sizes, initial=len(self._shown_entries)))


def _hidden_in_shown_files(reply: Reply) -> Counter[str]:
    paths = {row.path for row in reply.rows if row.line and not row.score}
    counts: Counter[str] = Counter()
    for group in (reply.groups or ()) if paths else ():
        if group.cause in (Cause.OFFSET, Cause.CAP):
            files = group.files()
            counts.update({path: files[path] for path in paths if path in files})
    return counts


def _offset_in(group: HiddenGroup, wanted: Row, cancel: CancelToken) -> int | None:
    """Return a row's position among a group's rows, or None if the group does not hold it."""
    if not group.holds(wanted.path, wanted.line, cancel):
        return None
    counts = group.files()
    if wanted.path not in counts:
        return None
    start = sum(counts[path] for path in takewhile(lambda path: path != wanted.path, counts))
    for offset, row in enumerate(group.rows(start, counts[wanted.path], cancel), start):
        if row.path == wanted.path and (not wanted.line or row.line in (wanted.line, None)):
            return offset
    return None


def _entries_for(rows: Sequence[Row], code_of: CodeOf) -> Iterator[Entry]:
    for (path, has_lines), group in groupby(rows, lambda r: (r.path, bool(r.line and not r.score))):
        file_rows = list(group)
        if has_lines:
            yield FileHeading(path, sum(not row.context for row in file_rows))
        for row in file_rows:
            yield row
            if row.score:
                yield from code_of(row)
