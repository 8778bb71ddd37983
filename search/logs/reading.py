"""Uses a format to list the sessions in a file, or to read one with its subagents."""

import gc
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.edits import FileEdit, UnknownEdit, edited_paths
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.folders import plain_folder, spelled_like
from grepglass.search.logs.format import LogFormat
from grepglass.search.logs.session import LoggedCall, Session, SessionSummary
from grepglass.search.logs.shells import record_inferred_shell
from grepglass.search.logs.subagents import merged_timeline
from grepglass.search.logs.timelines import relinked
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


@collector_paused()
def read_session(log_format: LogFormat, file: LogFile, session_id: str) -> Session:
    """Read one session in full, with its subagents merged into its timeline."""
    builder = _read(log_format, file, session_id)
    subagents = list(_read_subagents(log_format, file, builder))
    for subagent in subagents:
        builder.skipped += subagent.skipped
        builder.stamps = subagent.stamps | builder.stamps
    timeline = tuple(relinked(merged_timeline(builder, subagents), lambda event: (event,)))
    builder.cwd = plain_folder(builder.cwd)
    calls = [event for event in timeline if isinstance(event, LoggedCall)]
    for call in calls:
        call.cwd = call.cwd and spelled_like(plain_folder(call.cwd), builder.cwd)
        call.edits = call.edits or _confirmed_edits(call, builder.tool_names)
    if builder.shell is None:
        record_inferred_shell(builder, calls, log_format.default_shells)
    return Session(
        **_summary_fields(log_format, file, builder),
        timeline=timeline,
        version=builder.version or None,
        model=builder.model or None,
        commit=builder.commit or None,
        shell=builder.shell,
        assumptions=tuple(builder.assumptions),
        tools=builder.tools,
        roots=builder.roots,
        prefix=builder.prefix,
        variant=builder.variant,
        skipped=dict(builder.skipped),
        stamps=builder.stamps,
    )


def _read(log_format: LogFormat, file: LogFile, session_id: str) -> SessionBuilder:
    builder = SessionBuilder(session_id)
    builder.tool_names = log_format.tools
    builder.watch(file)
    log_format.read(file, builder)
    builder = builder.snapshot()
    log_format.infer_from_calls(builder)
    return builder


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


def _read_subagents(
    log_format: LogFormat, file: LogFile, builder: SessionBuilder
) -> Iterator[SessionBuilder]:
    """Read in full every session that descends from the builder's."""
    children = defaultdict(list)
    for log in log_format.subagent_logs(file, builder):
        for listed in log_format.list_sessions(log):
            children[listed.parent].append((log, listed.id))
    family, seen = [builder.id], {builder.id}
    for parent in family:
        for log, child in children[parent]:
            if child and child not in seen:
                seen.add(child)
                family.append(child)
                yield _read(log_format, log, child)


def _confirmed_edits(call: LoggedCall, tool_names: ToolNames) -> tuple[FileEdit, ...]:
    """Give the edits that the call made. One with no reply may or may not have made them."""
    requested = tool_names.requested_edits(call.tool, call.args)
    if not requested or call.is_error or call.exit_code:
        return ()
    if call.text is None:
        return tuple(map(UnknownEdit, edited_paths(requested)))
    return requested
