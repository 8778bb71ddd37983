"""Uses a format to list the sessions in a file, or to read one with its subagents."""

import gc
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.edits import FileEdit, UnknownEdit, edited_paths
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.folders import plain_folder, spelled_like
from grepglass.search.logs.format import LogFormat
from grepglass.search.logs.hooks import unwrap
from grepglass.search.logs.session import (
    Event,
    LoggedCall,
    Session,
    SessionSummary,
    SkipReason,
    stamp_of,
)
from grepglass.search.logs.shells import record_inferred_shell
from grepglass.search.logs.subagents import merged_timeline
from grepglass.search.logs.timelines import reusing
from grepglass.search.logs.tool_names import ToolNames

_MANY_OBJECTS = 50_000


def summarise_sessions(log_format: LogFormat, file: LogFile) -> list[SessionSummary]:
    """List the sessions in a file, including those of subagents."""
    builders = (builder for builder in log_format.list_sessions(file) if builder.id)
    return [SessionSummary(**_summary_fields(log_format, file, each)) for each in builders]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector for work that makes many lasting objects and no cycles."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            if gc.get_count()[0] > _MANY_OBJECTS:
                # This moves the new objects to the oldest generation without examining them.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


class _AgentLog:
    """One agent's log, as far as it has been read."""

    def __init__(self, log_format: LogFormat, file: LogFile, session_id: str) -> None:
        self._format = log_format
        self._parts = [part.path for part in log_format.parts_of(file)]
        self._builder = builder = SessionBuilder(session_id)
        builder.tool_names = log_format.tools
        builder.watch(file)
        self._tail = log_format.read(file, builder)

    def catch_up(self, file: LogFile) -> bool:
        """Read what was appended. False means that the log changed in some other way."""
        if self._parts != [part.path for part in self._format.parts_of(file)]:
            return False
        changed = [path for path, stamp in self._builder.stamps.items() if stamp_of(path) != stamp]
        if not changed:
            return True
        # Until the first call, the files beside a log that describe it may still be missing.
        tail = self._tail if self._builder.calls else None
        return tail is not None and changed == [tail.path] and tail.read_on()

    def snapshot(self) -> SessionBuilder:
        builder = self._builder.snapshot()
        if self._tail and self._tail.ends_in_half_a_record:
            builder.skipped[SkipReason.BROKEN] += 1
        self._format.infer_from_calls(builder)
        return builder


class SessionReader:
    """Reads one session with its subagents. When asked again, it reads only what is new."""

    def __init__(self, log_format: LogFormat, session_id: str) -> None:
        self._format = log_format
        self._id = session_id
        self._logs: dict[tuple[Path, str], _AgentLog] = {}
        self._lock = threading.Lock()

    @collector_paused()
    def read(self, file: LogFile, earlier: Iterable[Event] = ()) -> Session:
        """Give the session as it is now. It shares the `earlier` events that have not changed."""
        with self._lock:
            builder = self._read_log(file, self._id)
            subagents = list(self._read_subagents(file, builder))
        for subagent in subagents:
            builder.skipped += subagent.skipped
            builder.stamps = subagent.stamps | builder.stamps
            builder.updated = max(builder.updated or 0, subagent.updated or 0) or None
        timeline = merged_timeline(builder, subagents)
        _complete_calls(self._format, builder, timeline)
        return Session(
            **_summary_fields(self._format, file, builder),
            timeline=tuple(reusing(earlier, timeline)),
            version=builder.version or None,
            model=builder.model or None,
            commit=builder.commit or None,
            shell=builder.shell,
            assumptions=tuple(builder.assumptions),
            tools=builder.tools,
            roots=builder.roots,
            prefix=builder.prefix,
            variant=builder.variant,
            behaviour=builder.behaviour,
            skipped=dict(builder.skipped),
            stamps=builder.stamps,
        )

    def _read_log(self, file: LogFile, session_id: str) -> SessionBuilder:
        # A log whose reading fails halfway is forgotten.
        log = self._logs.pop((file.path, session_id), None)
        if log is None or not log.catch_up(file):
            log = _AgentLog(self._format, file, session_id)
        self._logs[file.path, session_id] = log
        builder = log.snapshot()
        builder.updated = builder.updated or file.modified
        return builder

    def _read_subagents(self, file: LogFile, builder: SessionBuilder) -> Iterator[SessionBuilder]:
        """Read every session that descends from the builder's."""
        children = defaultdict(list)
        for log in self._format.subagent_logs(file, builder):
            stamp = stamp_of(log.disk_path)
            found = [(listed.parent, listed.id) for listed in self._format.list_sessions(log)]
            for parent, child in found:
                children[parent].append((log, child))
            if not found:
                # A log that was only just created does not say yet whose it is.
                builder.stamps.setdefault(log.disk_path, stamp)
        family, seen = [builder.id], {builder.id}
        for parent in family:
            for log, child in children[parent]:
                if child and child not in seen:
                    seen.add(child)
                    family.append(child)
                    yield self._read_log(log, child)


def _complete_calls(log_format: LogFormat, builder: SessionBuilder, timeline: list[Event]) -> None:
    """Settle each call's folder, wrapper and edits, and the shell that ran the commands."""
    builder.cwd = plain_folder(builder.cwd)
    calls = [event for event in timeline if isinstance(event, LoggedCall)]
    folders = {call.cwd for call in calls if call.cwd}
    respelled = {folder: spelled_like(plain_folder(folder), builder.cwd) for folder in folders}
    for call in calls:
        call.cwd = call.cwd and respelled[call.cwd]
        unwrap(call)
        call.edits = call.edits or _confirmed_edits(call, builder.tool_names)
    if builder.shell is None:
        record_inferred_shell(builder, calls, log_format.default_shells)


def _summary_fields(
    log_format: LogFormat, file: LogFile, builder: SessionBuilder
) -> dict[str, Any]:
    first_time = next((event.time for event in builder.events if event.time), None)
    return {
        "id": builder.id,
        "harness": builder.harness or log_format.name,
        "log_format": log_format.name,
        "path": file.path,
        "cwd": plain_folder(builder.cwd) or None,
        "started": builder.started or first_time,
        "updated": builder.updated or file.modified,
        "title": builder.display_title,
        "branch": builder.branch or None,
        "parent": builder.parent or None,
        "is_secondhand": builder.is_secondhand,
        "is_continuation": builder.is_continuation,
    }


def _confirmed_edits(call: LoggedCall, tool_names: ToolNames) -> tuple[FileEdit, ...]:
    """Give the edits that the call made. One with no reply may or may not have made them."""
    requested = tool_names.requested_edits(call.tool, call.args)
    if not requested or call.is_error or call.exit_code:
        return ()
    if call.text is None:
        return tuple(map(UnknownEdit, edited_paths(requested)))
    return requested
