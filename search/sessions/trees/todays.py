"""The files of a session whose past is not rebuilt: those that its folder holds now."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Cause
from grepglass.search.scope.text import read_whole
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.files import CommitUsed, FilesAtCall, for_reading
from grepglass.search.sessions.trees.record.events import (
    Copied,
    Edited,
    FileChange,
    RecordEvent,
    Seen,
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

    def paths(self, before: int | None) -> Sequence[str]:
        named = {path for path in self._events if self.text_of(path, before) is not None}
        return sorted(self._listed - self._events.keys() | named)

    def doubt_about(self, path: str, before: int | None) -> str:
        return self.files_at(before, CancelToken()).doubt_about(path)

    def changed_by(self, call: int) -> Sequence[str]:
        return self._changed.get(call, ())

    def files_at(self, before: int | None, cancel: CancelToken) -> FilesAtCall:
        return FilesAtCall(self.engine, self.record.time_of(self.record.moment(before)))

    def files_for(
        self, call: AuditedCall, cancel: CancelToken, *, is_lasting: bool, with_hindsight: bool
    ) -> FilesAtCall:
        return self.files_at(call.number, cancel)

    @cached_property
    def _events(self) -> dict[str, list[tuple[int, RecordEvent]]]:
        """For each file, the changes to it and the whole texts that editing tools logged."""
        events: dict[str, list[tuple[int, RecordEvent]]] = {}
        for call, event, is_reply in self.record.entries:
            if isinstance(event, FileChange) or (isinstance(event, Seen) and not is_reply):
                moved = [event.source] if isinstance(event, Copied) and event.is_move else []
                for path in (event.path, *moved):
                    if inside := self.folder.split(path):
                        events.setdefault(inside[1], []).append((call, event))
        return events

    @cached_property
    def _changed(self) -> dict[int, list[str]]:
        changed: dict[int, list[str]] = {}
        for path, events in sorted(self._events.items()):
            for call in {call for call, event in events if isinstance(event, FileChange)}:
                changed.setdefault(call, []).append(path)
        return changed

    @cached_property
    def _listed(self) -> set[str]:
        reply = self.engine.find()
        groups = (group for group in reply.groups or () if group.cause not in _UNLISTED)
        shown = {row.path for row in reply.results if not row.folder}
        return shown.union(*(group.files() for group in groups))


def _undone(event: RecordEvent, text: str | None) -> str | None:
    """The text before an event. An edit that cannot be undone leaves the text as it is."""
    match event:
        case Seen(_, WholeText(whole)):
            return whole
        case Edited(_, edit) if text is not None:
            earlier = edit.undo(text)
            return text if earlier is None else earlier
        case Written():
            return None
    return text
