"""Drives a format over a file: lists its sessions, or reads one and folds in its subagents."""

import gc
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from operator import itemgetter
from typing import Any

from grepglass.search.logs.builder import DraftEvent, PendingCall, SessionBuilder
from grepglass.search.logs.edits import FileEdit, UnknownEdit, edited_paths
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import LogFormat
from grepglass.search.logs.session import (
    Event,
    LoggedCall,
    Message,
    Session,
    SessionSummary,
)

_SHORT_ID = 16
_MANY_OBJECTS = 50_000


def summarise(log_format: LogFormat, file: LogFile) -> list[SessionSummary]:
    """The sessions in a file, subagents' included."""
    heads = (head for head in log_format.heads(file) if head.id)
    return [SessionSummary(**_summary_fields(log_format, file, head)) for head in heads]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading makes many lasting objects and no cycles, so collecting would only cost time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            if gc.get_count()[0] > _MANY_OBJECTS:  # Straight to the oldest generation, unexamined.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


@collector_paused()
def read_session(log_format: LogFormat, file: LogFile, session_id: str) -> Session:
    draft = _read(log_format, file, session_id)
    events = draft.events
    if subagents := list(_subagents(log_format, file, draft)):
        strands = [_timed_late(draft.events), *map(_timed, _own_events(draft, subagents))]
        events = [event for _, event in heapq.merge(*strands, key=itemgetter(0))]
    for subagent in subagents:
        draft.skipped += subagent.skipped
        draft.stamps = subagent.stamps | draft.stamps
    return Session(
        **_summary_fields(log_format, file, draft),
        timeline=tuple([_frozen(log_format, event) for event in events]),
        version=draft.version or None,
        model=draft.model or None,
        commit=draft.commit or None,
        branch=draft.branch or None,
        shell=draft.shell,
        assumptions=tuple(draft.assumptions),
        tools=draft.tools,
        roots=draft.roots,
        prefix=draft.prefix,
        variant=draft.variant,
        skipped=dict(draft.skipped),
        stamps=draft.stamps,
    )


def _read(log_format: LogFormat, file: LogFile, session_id: str) -> SessionBuilder:
    draft = SessionBuilder(session_id)
    draft.watch(file)
    log_format.read(file, draft)
    return draft


def _summary_fields(log_format: LogFormat, file: LogFile, draft: SessionBuilder) -> dict[str, Any]:
    return {
        "id": draft.id,
        "harness": log_format.harness,
        "path": file.path,
        "cwd": draft.cwd or None,
        "started": draft.started or next((e.time for e in draft.events if e.time), None),
        "updated": draft.updated or file.modified,
        "title": draft.heading,
        "parent": draft.parent or None,
    }


def _subagents(
    log_format: LogFormat, file: LogFile, draft: SessionBuilder
) -> Iterator[SessionBuilder]:
    """Every session that descends from `draft`, read in full."""
    children = defaultdict(list)
    for relative in log_format.relatives(file, draft):
        for head in log_format.heads(relative):
            children[head.parent].append((relative, head.id))
    family, seen = [draft.id], {draft.id}
    for parent in family:
        for relative, child in children[parent]:
            if child and child not in seen:
                seen.add(child)
                family.append(child)
                yield _read(log_format, relative, child)


def _own_events(
    parent: SessionBuilder, subagents: list[SessionBuilder]
) -> Iterator[list[DraftEvent]]:
    """Each subagent's events under its name, less the history that a fork copies."""
    count: Counter[str] = Counter()
    for subagent in subagents:
        role = subagent.role or "subagent"
        count[role] += 1
        name = role if count[role] == 1 else f"{role} #{count[role]}"
        events: list[DraftEvent] = []
        for event in subagent.events:
            if isinstance(event, PendingCall) and _is_copy(event, parent):
                events.clear()
            else:
                events.append(replace(event, subagent=name))
        yield events


def _is_copy(call: PendingCall, parent: SessionBuilder) -> bool:
    first = parent.calls.get(call.id)
    if first is None or (first.tool, first.args, first.text) != (call.tool, call.args, call.text):
        return False
    # Some providers count ids from zero in each conversation, so a short id proves nothing.
    return first.time == call.time or len(call.id) > _SHORT_ID


def _timed(events: list[DraftEvent]) -> Iterator[tuple[float, DraftEvent]]:
    """Each event with its time, or that of the one before. With no times at all, they go last."""
    time = next((event.time for event in events if event.time), math.inf)
    for event in events:
        time = event.time or time
        yield time, event


def _timed_late(events: list[DraftEvent]) -> Iterator[tuple[float, DraftEvent]]:
    """Each event with its time, or that of the one after: a parent waits for its subagents."""
    times = accumulate(reversed(events), lambda time, event: event.time or time, initial=math.inf)
    return zip(reversed(list(times)), events, strict=False)


def _frozen(log_format: LogFormat, event: DraftEvent) -> Event:
    if isinstance(event, Message):
        return event
    tool, args = event.tool, event.args
    return LoggedCall(
        id=event.id,
        tool=tool,
        args=args,
        text=event.text,
        replay=log_format.replay(tool, args) if event.replay is None else event.replay,
        is_error=event.is_error,
        exit_code=event.exit_code,
        time=event.time,
        cwd=event.cwd or None,
        subagent=event.subagent,
        notice=event.notice,
        total=event.total,
        truncated=event.truncated,
        spill=event.spill,
        rows=event.rows,
        is_reworded=event.is_reworded,
        edits=_edits_made(log_format, event),
        originals=event.originals,
        branch=event.branch,
    )


def _edits_made(log_format: LogFormat, call: PendingCall) -> tuple[FileEdit, ...]:
    """The edits that the log confirms. A call with no reply may or may not have made its own."""
    if call.edits:
        return call.edits
    asked = log_format.requested_edits(call.tool, call.args)
    if not asked or call.is_error or call.exit_code:
        return ()
    return asked if call.text is not None else tuple(map(UnknownEdit, edited_paths(asked)))
