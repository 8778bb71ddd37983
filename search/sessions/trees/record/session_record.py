"""Everything that a log says about files and git, in order."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from grepglass.search.backends.runner import Runner
from grepglass.search.cancel import CancelToken
from grepglass.search.logs.session import LoggedCall, Message, Session, Speaker
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.scope.roots import Roots
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.record.events import (
    FileChange,
    HeadMoved,
    Observed,
    ProgramRan,
    Prompted,
    RecordEvent,
    Writing,
    changes_of_edit,
)
from grepglass.search.sessions.trees.record.observations import WholeText, observations_in_reply
from grepglass.search.sessions.trees.record.shell_changes import LineReader


class RecordEntry(NamedTuple):
    """One thing that happened, or was seen, in a call."""

    call: int
    event: RecordEvent
    is_reply: bool = False
    """It comes from a reply that is itself replayed."""


class _CallEvents(NamedTuple):
    """What one call did and showed, which no later call can alter."""

    entries: list[RecordEntry]
    changes_come_first: bool


class SessionRecord:
    """Calls are given by their numbers, from 1."""

    def __init__(
        self,
        session: Session,
        calls: Sequence[AuditedCall],
        lines: LineReader,
        earlier: "SessionRecord | None" = None,
    ) -> None:
        """`earlier` is the record from before the log grew. Its calls are not read again."""
        self._lines, self.folder = lines, lines.folder
        self._times = _times_of(session, calls)
        self._turn_starts = _turn_starts(session)
        self._by_call: dict[AuditedCall, _CallEvents] = {}
        self.entries = list(self._entries(calls, earlier._by_call if earlier else {}))
        programs = [(e.call, e.event) for e in self.entries if isinstance(e.event, ProgramRan)]
        self._programs = [call for call, _ in programs]
        self._writers = [call for call, ran in programs if ran.writing >= Writing.LIKELY]

    def changes_come_first(self, call: AuditedCall) -> bool:
        """Whether the call's line changes files, and then searches or reads them."""
        return call in self._by_call and self._by_call[call].changes_come_first

    def may_have_moved_refs_since(self, earlier: "SessionRecord") -> bool:
        """Whether the user has had a turn since then, or a new call ran a command."""
        new = (call for call in self._by_call if call not in earlier._by_call)
        return self._turn_starts != earlier._turn_starts or any("git" in c.command for c in new)

    def moment(self, before: int | None) -> int:
        """The call that `before` names. One past the last stands for the session's end."""
        return min(max(before, 1), len(self._times)) if before is not None else len(self._times)

    def time_of(self, call: int) -> float | None:
        """A call past the last has the time of the session's end."""
        return self._times[min(max(call, 1), len(self._times)) - 1]

    @property
    def start(self) -> float | None:
        return self._times[0]

    @property
    def end(self) -> float | None:
        return self._times[-1]

    def turn_start(self, call: int) -> int:
        """The first call after the prompt that this call answers."""
        return self._turn_starts[bisect_right(self._turn_starts, call) - 1]

    def last_writer_before(self, call: int) -> int | None:
        """The latest earlier call that ran a program which is likely to have written files."""
        place = bisect_left(self._writers, call)
        return self._writers[place - 1] if place else None

    def had_chance_to_change(self, earlier: int, later: int) -> bool:
        """Whether a program ran, or the user had a turn, between the starts of two calls."""
        has_program = bisect_left(self._programs, earlier) < bisect_left(self._programs, later)
        return has_program or self.turn_start(later) > max(earlier, 1)

    def _entries(
        self, calls: Sequence[AuditedCall], known: Mapping[AuditedCall, _CallEvents]
    ) -> Iterator[RecordEntry]:
        branches: dict[str, str] = {}
        for call in calls:
            logged, number = call.logged, call.number
            if logged.branch and not logged.subagent:
                folder = self.folder.absolute(".", logged.cwd)
                if branches.setdefault(folder, logged.branch) != logged.branch:
                    yield RecordEntry(number - 1, HeadMoved(folder, branch=logged.branch))
                branches[folder] = logged.branch
            if number == 1 or self.turn_start(number) == number:
                yield RecordEntry(number, Prompted())
            self._by_call[call] = known.get(call) or self._read(call)
            for entry in self._by_call[call].entries:
                self._lines.remember(entry.event)
                yield entry
                if isinstance(entry.event, HeadMoved) and entry.event.branch:
                    branches[entry.event.path] = entry.event.branch

    def _read(self, call: AuditedCall) -> _CallEvents:
        logged, number = call.logged, call.number
        locate = partial(self.folder.absolute, cwd=logged.cwd)
        in_line = list(self._lines.events(call)) if call.command and not logged.edits else []
        changes = [event for edit in logged.edits for event in changes_of_edit(edit, locate)]
        events = [*changes, *(event for event, _ in in_line)]
        entries = []
        if call.kind and all(isinstance(event, ProgramRan) for event in events):
            for path, observation in observations_in_reply(call):
                entries.append(RecordEntry(number, Observed(locate(path), observation), True))
        for path, text in logged.originals.items():
            entries.append(RecordEntry(number, Observed(locate(path), WholeText(text))))
        for event in events:
            entries.append(
                RecordEntry(number, event, bool(call.kind) and isinstance(event, Observed))
            )
        before_a_search = (event for event, is_first in in_line if is_first)
        return _CallEvents(
            entries, any(isinstance(event, FileChange | HeadMoved) for event in before_a_search)
        )


def record_of(
    session: Session,
    calls: Sequence[AuditedCall],
    roots: Roots,
    inner: str,
    earlier: SessionRecord | None,
) -> SessionRecord:
    """`inner` is the path from the repository's top to the session's folder."""
    folder = LogFolder(session.cwd or roots.cwd)
    dialect = ShellDialect(session.shell or ShellDialect.BASH)
    lines = LineReader(folder, inner, dialect, Runner(roots, CancelToken(), memo={}))
    return SessionRecord(session, calls, lines, earlier)


def _times_of(session: Session, calls: Sequence[AuditedCall]) -> list[float | None]:
    """Each call's time, or else the one before it; and last, the time of the session's end."""
    times: list[float | None] = []
    time = session.started
    for call in calls:
        times.append(time := call.logged.time or time)
    ends = (event.time for event in session.timeline if event.time)
    return [*times, max(ends, default=time or session.updated)]


def _turn_starts(session: Session) -> list[int]:
    starts, number = [0], 1
    for event in session.timeline:
        if isinstance(event, LoggedCall):
            number += 1
        elif isinstance(event, Message) and event.speaker is Speaker.USER and not event.subagent:
            starts.append(number)
    return starts
