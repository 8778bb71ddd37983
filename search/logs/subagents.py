"""Merges the events of subagents that have logs of their own into their parent's timeline."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.session import Event, LoggedCall

_SHORT_ID = 16

_TimedEvent = tuple[float, Event]


def merged_timeline(parent: SessionBuilder, subagents: Sequence[SessionBuilder]) -> list[Event]:
    """Give the events of a session and its subagents in order of time, each once."""
    if not subagents:
        return parent.events
    by_name = {parent.name_subagent(each.id, each.role): each for each in subagents}
    own = [event for event in parent.events if not _is_in_own_log(event, by_name)]
    strands = [_timed_by_next(own)]
    for name, subagent in by_name.items():
        strands.append(_timed_by_previous(_events_of(subagent, name, parent)))
    return [event for _, event in heapq.merge(*strands, key=itemgetter(0))]


def _is_in_own_log(event: Event, subagents: dict[str, SessionBuilder]) -> bool:
    """Whether the parent's log only echoes an event that a subagent's own log holds in full."""
    if event.subagent is None:
        return False
    if not isinstance(event, LoggedCall):
        return event.subagent in subagents
    return any(_is_same_call(event, each.calls.get(event.id)) for each in subagents.values())


def _events_of(subagent: SessionBuilder, name: str, parent: SessionBuilder) -> list[Event]:
    """Give a subagent's events under its name, less the history that a fork copies."""
    events: list[Event] = []
    for event in subagent.events:
        if isinstance(event, LoggedCall) and _is_inherited(event, parent):
            events.clear()
        elif isinstance(event, LoggedCall) and subagent.harness != parent.harness:
            # An earlier harness ran it, so it cannot be replayed under its parent's profile.
            events.append(replace(event, subagent=name, replay=()))
        else:
            events.append(replace(event, subagent=name))
    return events


def _is_inherited(call: LoggedCall, parent: SessionBuilder) -> bool:
    original = parent.calls.get(call.id)
    if original is None or original.subagent or original.text != call.text:
        return False
    # Some providers count ids from zero in each conversation, so a short id proves nothing.
    is_unique = original.time == call.time or len(call.id) > _SHORT_ID
    return is_unique and _is_same_call(call, original)


def _is_same_call(call: LoggedCall, other: LoggedCall | None) -> bool:
    return other is not None and (call.tool, call.args) == (other.tool, other.args)


def _timed_by_previous(events: list[Event]) -> Iterator[_TimedEvent]:
    """Pair each event with its time, or that of the one before. With no times, they go last."""
    time = next((event.time for event in events if event.time), math.inf)
    for event in events:
        time = event.time or time
        yield time, event


def _timed_by_next(events: list[Event]) -> Iterator[_TimedEvent]:
    """Pair each event with its time, or that of the one after: a parent waits for its subagents."""
    timed, time = [], math.inf
    for event in reversed(events):
        time = event.time or time
        timed.append((time, event))
    return reversed(timed)
