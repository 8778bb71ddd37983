"""Merges the events of subagents that have logs of their own into their parent's timeline."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.session import Event, Gap, LoggedCall
from grepglass.search.logs.timelines import relinked

_SHORT_ID = 16
_ROLE = "subagent_type"
_MISSING_LOG = "A subagent's log is missing, so what it saw is not known."

_TimedEvent = tuple[float, Event]


def merged_timeline(parent: SessionBuilder, subagents: Sequence[SessionBuilder]) -> list[Event]:
    """Give the events of a session and its subagents in order of time, each once."""
    # A subagent that starts later does not change the names of those before it.
    in_order = sorted(subagents, key=lambda each: each.started or math.inf)
    roles = {
        c.started_subagent: c.argument(_ROLE) for c in parent.calls.values() if c.started_subagent
    }
    by_name = {
        parent.name_subagent(each.id, each.role or roles.get(each.id, "")): each
        for each in in_order
    }
    timeline = parent.events
    if subagents:
        own = [event for event in timeline if not _is_in_own_log(event, by_name)]
        strands = [_timed_by_next(own)]
        for name, subagent in by_name.items():
            strands.append(_timed_by_previous(_events_of(subagent, name, parent)))
        timeline = [event for _, event in heapq.merge(*strands, key=itemgetter(0))]
    return _with_missing_subagents(timeline, parent)


def _with_missing_subagents(timeline: list[Event], parent: SessionBuilder) -> list[Event]:
    """Put a gap after each call that started a subagent of which no log holds anything."""
    starts = [
        event
        for event in timeline
        if isinstance(event, LoggedCall) and parent.tool_names.starts_a_subagent(event)
    ]
    known = set(parent.subagent_ids)
    # A call may not say which subagent it started. It is then paired with one that no call names.
    unnamed = len(known - {call.started_subagent for call in starts})
    gaps: dict[int, Gap] = {}
    for call in starts:
        if not call.started_subagent and unnamed:
            unnamed -= 1
        elif (subagent := call.started_subagent or call.id) not in known:
            known.add(subagent)
            name = parent.name_subagent(subagent, call.argument(_ROLE))
            gaps[id(call)] = Gap(_MISSING_LOG, call.time, name)
    if not gaps:
        return timeline
    return [each for event in timeline for each in (event, gaps.get(id(event))) if each]


def _is_in_own_log(event: Event, subagents: dict[str, SessionBuilder]) -> bool:
    """Whether the parent's log only echoes an event that a subagent's own log holds in full."""
    if event.subagent is None:
        return False
    if not isinstance(event, LoggedCall):
        return event.subagent in subagents
    return any(_is_same_call(event, each.calls.get(event.id)) for each in subagents.values())


def _events_of(subagent: SessionBuilder, name: str, parent: SessionBuilder) -> list[Event]:
    """Give a subagent's events under its name, less the history that a fork copies."""
    start = 0
    for place, event in enumerate(subagent.events, 1):
        if isinstance(event, LoggedCall) and _is_inherited(event, parent):
            start = place

    def renamed(event: Event) -> list[Event]:
        if isinstance(event, LoggedCall) and subagent.harness != parent.harness:
            # An earlier harness ran it, so it cannot be replayed under its parent's profile.
            return [replace(event, subagent=name, replay=())]
        return [replace(event, subagent=name)]

    return relinked(subagent.events[start:], renamed)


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
