"""A repository as a tree, with what the agent had of each file and folder at any call.

The tree is the same at every call. It has the files that the session left, and any others that a
model was shown or a search matched. To count a folder, only the files that the log names are read.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.sessions.context.file_use import FileUse
from grepglass.search.sessions.context.mentions import is_absolute
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.states import FileStates, Seen

ROOT = ""
"""The session's own folder. Any other folder's path ends with a slash."""

_Standing = Seen | Literal["hidden", "absent"]


@dataclass(frozen=True, eq=False)
class MappedFile:
    """A file's place on the map. It holds until the next call that touches the file."""

    states: FileStates
    reads: int = 0
    tokens: int = 0
    """What those reads cost."""
    edits: int = 0
    is_absent: bool = False
    """The tree has the file at another call, but not now, and nothing showed it."""


class FolderTotals(NamedTuple):
    """The files at any depth in a folder, each counted once."""

    by_state: Mapping[Seen, int]
    """Each file has the best state of its lines."""
    hidden: int
    """The files that no model was shown, although a search matched some of their lines."""

    @property
    def files(self) -> int:
        return sum(self.by_state.values()) + self.hidden

    @property
    def shown(self) -> int:
        return sum(count for state, count in self.by_state.items() if state.was_shown)


class FileMap:
    """Making one, `file` and `at` may read files, so in an app they belong in a worker."""

    def __init__(self, paths: Iterable[str], seen: SeenIndex, uses: Iterable[FileUse]) -> None:
        self._seen = seen
        self._uses = {use.path: use for use in uses}
        self._first_hidden_by = {
            path: call
            for path, matches in seen.hidden_matches.items()
            if (call := next((match.call for match in matches if match.hidden.line), None))
            and not is_absolute(path)
        }
        self._touched = sorted({*self._uses, *self._first_hidden_by})
        self._opened = sorted(path for path, use in self._uses.items() if use.reads or use.edits)
        self._paths = sorted(dict.fromkeys([*paths, *self._touched]))
        self._named = {*self._uses, *seen.named_among(self._paths)}
        self._counted = sorted({*self._named, *self._touched})
        self._moments: dict[str, Sequence[int]] = {}
        self._files: dict[tuple[str, int], MappedFile] = {}
        self._last: MapAtCall | None = None

    def entries_of(self, folder: str) -> list[str]:
        """The paths of a folder's own folders, and then of its own files."""
        folders: list[str] = []
        files: list[str] = []
        index, stop = _span_of(folder, self._paths)
        while index < stop:
            name, slash, _ = self._paths[index][len(folder) :].partition("/")
            (folders if slash else files).append(folder + name + slash)
            index = _span_of(folders[-1], self._paths)[1] if slash else index + 1
        return folders + files

    def files_in(self, entry: str) -> Sequence[str]:
        """The files at any depth in a folder, or the one file."""
        return self._paths[slice(*_span_of(entry, self._paths))]

    def touched_in(self, entry: str) -> Sequence[str]:
        """Those that the session ever showed, changed, or matched and hid."""
        return self._touched[slice(*_span_of(entry, self._touched))]

    def was_opened(self, entry: str) -> bool:
        """Whether the session ever read or changed the file, or one in the folder."""
        return bool(range(*_span_of(entry, self._opened)))

    def file(self, path: str, before: int | None) -> MappedFile:
        """It is the same object until a call bears on the file."""
        moments = self._moments_of(path)
        moment = moments[bisect_right(moments, before) - 1 if before else -1]
        if (path, moment) not in self._files:
            self._files[path, moment] = self._mapped(path, moment)
        return self._files[path, moment]

    def at(self, before: int | None, cancel: CancelToken) -> "MapAtCall":
        """Only the files that a call has touched since the last map are looked at again."""
        rest, last = self._seen.rest(before).seen, self._last
        standings: list[_Standing] = [rest] * len(self._counted)
        stale: Iterable[int] = range(len(standings))
        if last and last.rest is rest:
            standings, stale = list(last.standings), self._changed_between(last.before, before)
        for index in stale:
            cancel.check()
            standings[index] = self._standing(self._counted[index], before, rest)
        self._last = totals = MapAtCall(before, self._paths, self._counted, standings, rest)
        return totals

    def _changed_between(self, *calls: int | None) -> set[int]:
        ends = sorted(bisect_left(self._changes, ((call or inf) + 1,)) for call in calls)
        return {index for _, index in self._changes[slice(*ends)]}

    @cached_property
    def _changes(self) -> list[tuple[float, int]]:
        """Each moment at which a counted file's standing may change, with that file's index."""
        changes: list[tuple[float, int]] = []
        for index, path in enumerate(self._counted):
            if path in self._named:
                changes += ((moment, index) for moment in self._moments_of(path))
            if hidden_by := self._first_hidden_by.get(path):
                changes.append((hidden_by + 1, index))
        return sorted(changes)

    def _standing(self, path: str, before: int | None, rest: Seen) -> _Standing:
        file = self.file(path, before) if path in self._named else None
        state = file.states.state.seen if file else rest
        hidden_by = self._first_hidden_by.get(path)
        if hidden_by and (before is None or hidden_by < before) and not state.was_shown:
            return "hidden"
        return "absent" if file and file.is_absent else state

    def _moments_of(self, path: str) -> Sequence[int]:
        if path not in self._moments:
            moments = {1, *self._seen.moments_of(path)}
            if use := self._uses.get(path):
                moments.update(read.stay.entered for read in use.reads)
                moments.update(call + 1 for call in use.edits)
            self._moments[path] = sorted(moments)
        return self._moments[path]

    def _mapped(self, path: str, moment: int) -> MappedFile:
        states = self._seen.of(path, moment)
        versions = (self._seen.of(path, other) for other in (*self._moments_of(path), None))
        is_absent = not (states.is_whole or states.lines) and any(v.is_whole for v in versions)
        if not (use := self._uses.get(path)):
            return MappedFile(states, is_absent=is_absent)
        reads = [read for read in use.reads if read.stay.entered <= moment]
        edits = sum(call < moment for call in use.edits)
        return MappedFile(states, len(reads), sum(read.tokens for read in reads), edits, is_absent)


@dataclass(frozen=True, slots=True)
class MapAtCall:
    """The folders' totals at one moment. It reads no file."""

    before: int | None
    _paths: Sequence[str]
    _counted: Sequence[str]
    standings: Sequence[_Standing]
    rest: Seen
    """The state of the files that the log does not name."""

    def totals_of(self, entry: str, without: Iterable[str] = ()) -> FolderTotals:
        """Count the files of a folder, less those of some of its entries."""
        counts = self._counts_of(entry)
        for other in without:
            counts.subtract(self._counts_of(other))
        return FolderTotals({state: counts[state] for state in Seen}, counts["hidden"])

    def _counts_of(self, entry: str) -> Counter[_Standing]:
        counts = Counter(standings := self.standings[slice(*_span_of(entry, self._counted))])
        counts[self.rest] += len(range(*_span_of(entry, self._paths))) - len(standings)
        return counts


def is_folder(entry: str) -> bool:
    return entry == ROOT or entry.endswith("/")


def _span_of(entry: str, paths: Sequence[str]) -> tuple[int, int]:
    """Where a file, or all that is in a folder, stands among some sorted paths."""
    if entry == ROOT:
        return 0, len(paths)
    after = entry[:-1] + chr(ord("/") + 1) if is_folder(entry) else entry + "\0"
    return bisect_left(paths, entry), bisect_left(paths, after)
