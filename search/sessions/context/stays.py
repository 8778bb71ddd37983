"""When each text entered an agent's context, and when it left.

A moment is given by the call that comes next, so a reply enters just before the following call.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from more_itertools import partition

from grepglass.search.logs.session import Attachment, Clearing, Compaction, Gap, Message, Usage
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.entries import Entry, entries_of

AuditedEvent = AuditedCall | Message | Usage | Attachment | Compaction | Clearing | Gap


class PointInTime(NamedTuple):
    """The number of the next call, and the index of the agent's next request."""

    call: int
    request: int


@dataclass(slots=True)
class Absence:
    left: PointInTime
    back: PointInTime | None = None


@dataclass(slots=True, eq=False)
class Stay:
    """An entry's time in one agent's context. Nothing changes it once its `Window` is made."""

    entry: Entry
    entered: int
    """It is there before this call."""
    first_request: int
    """The index of the first of the agent's requests that held it."""
    absences: list[Absence] = field(default_factory=list)
    """Each time that it left. It can leave again only if a return to its branch brought it back."""

    def forgotten_at(self, moment: int) -> int | None:
        """The call before which the entry left, or None if the agent has it at that moment."""
        for absence in self.absences:
            if absence.left.call <= moment and not (absence.back and absence.back.call <= moment):
                return absence.left.call
        return None

    @property
    def moments(self) -> list[int]:
        """The calls before which it entered, left or came back."""
        return [self.entered, *(point.call for point in self._changes)]

    @property
    def request_spans(self) -> list[tuple[int, int | None]]:
        """The index of the first request that held it and of the first that did not, each time."""
        bounds = [self.first_request, *(point.request for point in self._changes)]
        return list(zip_longest(bounds[::2], bounds[1::2]))

    @property
    def _changes(self) -> list[PointInTime]:
        return [point for each in self.absences for point in (each.left, each.back) if point]


@dataclass(frozen=True, slots=True)
class Step:
    """One request of an agent, and what had entered its context since the one before."""

    before_call: int
    usage: Usage | None
    added: Sequence[Stay]
    follows_a_loss: bool


@dataclass(slots=True)
class Window:
    """The context of one agent, over the whole session."""

    stays: list[Stay] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    compactions: list[int] = field(default_factory=list)
    """The call that follows each."""


@dataclass(frozen=True, slots=True)
class Windows:
    """The contexts of a session's agents."""

    by_agent: dict[str | None, Window]
    """The main agent's is under None."""
    stays: Sequence[Stay]
    """Those of all the agents, in the order in which they entered."""
    gaps: Sequence[tuple[int, Gap]]
    """Each with the call that follows it."""
    end: int
    """The moment after the last call."""


def windows_of(timeline: Sequence[AuditedEvent], earlier: Windows | None = None) -> Windows:
    """Entries are taken over from `earlier`, with all that has been worked out about them."""
    known: dict[int, list[Entry]] = {}
    for stay in earlier.stays if earlier else ():
        known.setdefault(id(stay.entry.source), []).append(stay.entry)
    metered = {event.subagent for event in timeline if isinstance(event, Usage)}
    fillers: dict[str | None, _WindowFiller] = {None: _WindowFiller(None in metered)}
    stays: list[Stay] = []
    gaps, next_call = [], 1
    for event in timeline:
        agent = event.logged.subagent if isinstance(event, AuditedCall) else event.subagent
        if not (filler := fillers.get(agent)):
            filler = fillers[agent] = _WindowFiller(agent in metered)
        if isinstance(event, Gap):
            gaps.append((next_call, event))
        elif isinstance(event, Usage):
            filler.request(next_call, event)
        elif isinstance(event, Compaction):
            filler.compact(event, next_call)
        elif isinstance(event, Clearing):
            filler.clear(event, next_call)
        else:
            before, next_call = next_call, next_call + isinstance(event, AuditedCall)
            stays += filler.add(known.get(id(event)) or entries_of(event), before, next_call)
    windows = {agent: filler.window for agent, filler in fillers.items()}
    return Windows(windows, stays, gaps, next_call)


class _WindowFiller:
    def __init__(self, logs_usage: bool) -> None:
        self.window, self._logs_usage = Window(), logs_usage
        self._present: list[Stay] = []
        self._restorable: list[Stay] = []
        self._added: list[Stay] = []
        self._has_lost = False

    def add(self, entries: Sequence[Entry], before_call: int, entered: int) -> list[Stay]:
        # With no usage in the log, a request is assumed wherever the model answers something.
        is_waiting = not self._added or not self._added[-1].entry.is_own
        if entries[0].is_own and is_waiting and not self._logs_usage:
            self.request(before_call, None)
        stays = [Stay(entry, entered, len(self.window.steps)) for entry in entries]
        for holder in (self.window.stays, self._present, self._added):
            holder += stays
        return stays

    def request(self, before_call: int, usage: Usage | None) -> None:
        self.window.steps.append(Step(before_call, usage, self._added, self._has_lost))
        self._added, self._has_lost = [], False

    def compact(self, compaction: Compaction, before_call: int) -> None:
        kept = set(map(id, compaction.kept))
        self.window.compactions.append(before_call)
        self._restorable += self._remove(lambda stay: _event_id(stay) not in kept, before_call)

    def clear(self, clearing: Clearing, before_call: int) -> None:
        ids = set(map(id, clearing.cleared))
        if clearing.replies_only:
            self._remove(lambda stay: _event_id(stay) in ids and not stay.entry.is_own, before_call)
        else:
            self._restorable += self._remove(lambda stay: _event_id(stay) in ids, before_call)
        if clearing.restored:
            self._restore(set(map(id, clearing.restored)), before_call)

    def _remove(self, leaves: Callable[[Stay], bool], before_call: int) -> list[Stay]:
        self._present, removed = map(list, partition(leaves, self._present))
        for stay in removed:
            stay.absences.append(Absence(PointInTime(before_call, len(self.window.steps))))
        self._has_lost = True
        return removed

    def _restore(self, ids: set[int], before_call: int) -> None:
        self._restorable, restored = map(
            list, partition(lambda stay: _event_id(stay) in ids, self._restorable)
        )
        for stay in restored:
            stay.absences[-1].back = PointInTime(before_call, len(self.window.steps))
        self._present += restored


def _event_id(stay: Stay) -> int:
    source = stay.entry.source
    return id(source.logged if isinstance(source, AuditedCall) else source)
