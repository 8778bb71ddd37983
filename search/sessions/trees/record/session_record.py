"""Everything that a log says about files and git, in order."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from grepglass.search.backends.runner import Runner
from grepglass.search.logs.session import LoggedCall, Message, Session, Speaker
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.record.events import (
    FileChange,
    HeadMoved,
    ProgramRan,
    Prompted,
    RecordEvent,
    Seen,
    changes_of_edit,
)
from grepglass.search.sessions.trees.record.observations import WholeText, observations_in_reply
from grepglass.search.sessions.trees.record.shell_changes import LineReader

_CHANGE_BY_A_FORMATTER_COST = 1.5
_CHANGE_BY_THE_USER_COST = 2.0
_CHANGE_BY_A_PROGRAM_COST = 2.5
_CHANGE_FROM_NOWHERE_COST = 4.0
_TIE_BREAK = 1e-7


class RecordEntry(NamedTuple):
    """One thing that happened, or was seen, in a call."""

    call: int
    event: RecordEvent
    is_reply: bool = False
    """It comes from a reply that is itself replayed."""


class SessionRecord:
    """Calls are given by their numbers, from 1."""

    def __init__(self, session: Session, calls: Sequence[AuditedCall], lines: LineReader) -> None:
        self._lines, self._folder = lines, lines.folder
        self.ignores_case = lines.folder.ignores_case
        self.changes_come_first: set[int] = set()
        """The calls whose lines change files and then search or read them."""
        self._times = _times_of(session, calls)
        self._turn_starts = _turn_starts(session)
        self.entries = list(self._entries(calls))
        programs = [(e.call, e.event) for e in self.entries if isinstance(e.event, ProgramRan)]
        self._programs = [call for call, _ in programs]
        self._writers = [call for call, program in programs if program.is_likely_to_write]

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

    def change_cost(self, earlier: int, later: int) -> float:
        """How unlikely it is that a file changed unseen between the starts of two calls.

        Of two equal chances the first wins, since a formatter's second run changes nothing.
        """
        if _has_any(self._writers, earlier, later):
            cost = _CHANGE_BY_A_FORMATTER_COST
        elif self.turn_start(later) > max(earlier, 1):
            cost = _CHANGE_BY_THE_USER_COST
        elif _has_any(self._programs, earlier, later):
            cost = _CHANGE_BY_A_PROGRAM_COST
        else:
            cost = _CHANGE_FROM_NOWHERE_COST
        return cost + _TIE_BREAK * earlier

    def _entries(self, calls: Sequence[AuditedCall]) -> Iterator[RecordEntry]:
        branches: dict[str, str] = {}
        for call in calls:
            logged, number = call.logged, call.number
            locate = partial(self._folder.absolute, cwd=logged.cwd)
            if logged.branch and not logged.subagent:
                folder = locate(".")
                if branches.setdefault(folder, logged.branch) != logged.branch:
                    yield RecordEntry(number - 1, HeadMoved(folder, branch=logged.branch))
                branches[folder] = logged.branch
            if number == 1 or self.turn_start(number) == number:
                yield RecordEntry(number, Prompted())
            changes: list[RecordEvent] = [
                event for edit in logged.edits for event in changes_of_edit(edit, locate)
            ]
            if call.command and not logged.edits:
                changes = self._events_in_line(call)
            if call.kind and all(isinstance(event, ProgramRan) for event in changes):
                for path, observation in observations_in_reply(call):
                    yield RecordEntry(number, Seen(locate(path), observation), is_reply=True)
            for path, text in logged.originals.items():
                yield RecordEntry(number, Seen(locate(path), WholeText(text)))
            for event in changes:
                self._lines.remember(event)
                yield RecordEntry(number, event, call.kind is not None and isinstance(event, Seen))
                if isinstance(event, HeadMoved) and event.branch:
                    branches[event.path] = event.branch

    def _events_in_line(self, call: AuditedCall) -> list[RecordEvent]:
        found = list(self._lines.events(call))
        if any(is_first and isinstance(event, FileChange | HeadMoved) for event, is_first in found):
            self.changes_come_first.add(call.number)
        return [event for event, _ in found]


def record_of(
    session: Session, calls: Sequence[AuditedCall], inner: str, runner: Runner
) -> SessionRecord:
    """`inner` is the path from the repository's top to the session's folder."""
    folder = LogFolder(session.cwd or runner.roots.cwd)
    dialect = ShellDialect(session.shell or ShellDialect.BASH)
    return SessionRecord(session, calls, LineReader(folder, inner, dialect, runner))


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


def _has_any(calls: Sequence[int], earlier: int, later: int) -> bool:
    return bisect_left(calls, earlier) < bisect_left(calls, later)
