"""The files of a session whose past is not rebuilt: those that its folder holds now."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Cause
from grepglass.search.scope.roots import Roots
from grepglass.search.scope.text import read_whole
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.change_times import ChangeTimes
from grepglass.search.sessions.trees.files import CommitUsed, FilesAtCall, for_reading, is_ignored
from grepglass.search.sessions.trees.history.doubts import MAY_BE_IGNORED, NEWER
from grepglass.search.sessions.trees.record.events import (
    ChangedUnseen,
    Copied,
    Edited,
    FileChange,
    Observed,
    RecordEvent,
    Written,
)
from grepglass.search.sessions.trees.record.observations import WholeText, as_text
from grepglass.search.sessions.trees.record.session_record import SessionRecord

_UNLISTED = (Cause.IGNORED, Cause.EXCLUDED)


@dataclass(frozen=True)
class TodaysTree:
    """Every call is replayed on the folder as it is now."""

    engine: Engine
    folder: LogFolder
    description: str
    record: SessionRecord
    times: ChangeTimes
    problem: str = ""
    commits: tuple[CommitUsed, ...] = ()

    def text_of(self, path: str, before: int | None) -> str | None:
        """Today's text, with the edits that the session made since then undone."""
        try:
            text: str | None = as_text(read_whole(self.engine.roots.resolve(path), path))
        except GrepglassError:
            text = None
        for call, event in reversed(self._events.get(path, ())):
            if before is None or call < before:
                break
            text = _undone(event, text)
        return for_reading(text)

    def load(self, paths: Iterable[str], before: int | None) -> None:
        pass

    def paths(self, before: int | None) -> Sequence[str]:
        named = {path for path in self._events if self.text_of(path, before) is not None}
        return sorted(self._listed - self._events.keys() | named)

    def doubt_about(self, path: str, before: int | None, line: str = "") -> str:
        return self.files_at(before, CancelToken()).doubt_about(path, line)

    def changed_by(self, call: int) -> Sequence[str]:
        return self._changed.get(call, ())

    def files_at(
        self, before: int | None, cancel: CancelToken, *, is_lasting: bool = True
    ) -> FilesAtCall:
        time = self.record.time_of(self.record.moment(before))
        return FilesAtCall(self.engine, _TodaysDoubts(self.engine.roots, self.times, time or inf))

    def files_for(
        self, call: AuditedCall, cancel: CancelToken, *, is_lasting: bool, with_hindsight: bool
    ) -> FilesAtCall:
        return self.files_at(call.number, cancel)

    def files_without_dependencies(self, call: AuditedCall, cancel: CancelToken) -> None:
        return None

    def commit_for(self, call: AuditedCall) -> None:
        return None

    def changes_for(self, call: AuditedCall) -> int:
        return 0

    @cached_property
    def _events(self) -> dict[str, list[tuple[int, RecordEvent]]]:
        """For each file, the changes to it and the whole texts that editing tools logged."""
        events: dict[str, list[tuple[int, RecordEvent]]] = {}
        for call, event, is_reply in self.record.entries:
            if isinstance(event, FileChange) or (isinstance(event, Observed) and not is_reply):
                moved = [event.source] if isinstance(event, Copied) and event.is_move else []
                for path in (event.path, *moved):
                    if inside := self.folder.split(path):
                        events.setdefault(inside[1], []).append((call, event))
        return events

    @cached_property
    def _changed(self) -> dict[int, list[str]]:
        changed: dict[int, list[str]] = {}
        for path, events in sorted(self._events.items()):
            for call in {call for call, event in events if _is_a_sure_change(event)}:
                changed.setdefault(call, []).append(path)
        return changed

    @cached_property
    def _listed(self) -> set[str]:
        reply = self.engine.find()
        groups = (group for group in reply.groups or () if group.cause not in _UNLISTED)
        shown = {row.path for row in reply.results if not row.folder}
        return shown.union(*(group.files() for group in groups))


@dataclass(frozen=True, slots=True)
class _TodaysDoubts:
    """Today's files are those of a call if they have not changed since."""

    roots: Roots
    times: ChangeTimes
    time: float

    def about(self, path: str, line: str = "") -> str:
        if self.is_newer(path):
            return NEWER
        is_absent = not os.path.lexists(os.path.join(self.roots.cwd, path))
        return MAY_BE_IGNORED if is_absent and is_ignored(self.roots, path) else ""

    def is_newer(self, path: str) -> bool:
        full = os.path.join(self.roots.cwd, path)
        return self.roots.covers(os.path.normpath(full)) and self.times.of(full) > self.time

    def allow_exact_count(self, places: Sequence[str], hidden: Collection[str]) -> bool:
        paths = (os.path.normpath(os.path.join(self.roots.cwd, place)) for place in places)
        return all(
            self.roots.covers(path) and self.times.under(path) <= self.time for path in paths
        )


def _undone(event: RecordEvent, text: str | None) -> str | None:
    """The text before an event. An edit that cannot be undone leaves the text as it is."""
    match event:
        case Observed(_, WholeText(whole)):
            return whole
        case Edited(_, edit) if text is not None:
            earlier = edit.undo(text)
            return text if earlier is None else earlier
        case Written():
            return None
    return text


def _is_a_sure_change(event: RecordEvent) -> bool:
    is_suspected = isinstance(event, ChangedUnseen) and event.may_be_only_read
    return isinstance(event, FileChange) and not is_suspected
