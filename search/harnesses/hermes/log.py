"""Hermes Agent's sessions: an SQLite store, or an export with one session a line."""

import os
import re
from collections.abc import Iterable, Iterator

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    mapping,
    mappings,
    string,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.folders import folder_after
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.records import parse_object, parse_value
from grepglass.search.logs.session import Event, LoggedCall, SkipReason
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under, temp_folder
from grepglass.search.logs.tool_names import ToolNames

_SUMMARY = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY")
_SPILL_NOTICE = re.compile(r"^Full output saved to: (.+)", re.MULTILINE)


class HermesLog(LogFormat):
    name = "hermes"
    tools = ToolNames(
        editors=("write_file", "patch"), patchers=("patch",), spawners=("delegate_task",)
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        base = home.folder(".hermes", "HERMES_HOME")
        return base.glob("state.db") + base.glob("profiles/*/state.db")

    def recognises(self, file: LogFile) -> bool:
        return (
            "started_at" in file.tables.get("sessions", ())
            and "tool_calls" in file.tables.get("messages", ())
        ) or any({"id", "started_at", "messages"} <= record.keys() for record in file.head)

    def list_sessions(self, file: LogFile) -> Iterator[SessionBuilder]:
        for session in file.rows("SELECT * FROM sessions") if file.tables else file.records():
            if not isinstance(session, SkipReason):
                builder = SessionBuilder(head_only=True)
                _read_session(file, builder, session)
                yield builder

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        if file.tables:
            sessions = file.rows("SELECT * FROM sessions WHERE id = ?", builder.id)
        else:
            sessions = builder.records(file)
        matching = [session for session in sessions if session.get("id") == builder.id]
        if matching:
            _read_session(file, builder, matching[0])

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterable[LogFile]:
        return (
            [file]
            if any(call.tool in self.tools.spawners for call in builder.calls.values())
            else []
        )


def _read_session(file: LogFile, builder: SessionBuilder, session: Record) -> None:
    builder.id = string(session, "id")
    builder.cwd = string(session, "cwd")
    builder.title = string(session, "title")
    builder.model = string(session, "model")
    builder.branch = string(session, "git_branch")
    builder.started = timestamp(session, "started_at")
    # A session that continues a compacted one has a parent too, but is no subagent.
    if "_delegate_from" in parse_object(session.get("model_config")):
        builder.parent = string(session, "parent_session_id")
    if file.tables:
        query = "SELECT max(timestamp) AS time FROM messages WHERE session_id = ?"
        builder.updated = timestamp(next(file.rows(query, builder.id)), "time") or builder.started
        messages: Iterable[Record] = file.rows(
            "SELECT * FROM messages WHERE session_id = ? ORDER BY id", builder.id
        )
    else:
        messages = mappings(session, "messages")
    _add_messages(builder, builder.keep_valid(messages))


def _add_messages(builder: SessionBuilder, messages: Iterable[Record]) -> None:
    """Compaction marks the old rows. It then writes its summary, and again those that it keeps."""
    compacted: dict[tuple[object, ...], list[Event]] = {}
    kept: list[Event] = []
    summary, time = "", None
    for message in messages:
        role, text = string(message, "role"), joined_text(message.get("content"))
        calls, time = _tool_calls(message), timestamp(message, "timestamp")
        key = (role, text, *(string(call, "id") for call in calls))
        if role == "tool":
            if call := builder.add_reply(string(message, "tool_call_id"), text):
                _add_details(call)
                builder.working_folder = _terminal_folder(call) or builder.working_folder
        elif key in compacted:
            kept += compacted[key]
        elif text and text.startswith(_SUMMARY):
            summary = text
        else:
            if summary:
                builder.compact(time, kept, summary)
            summary, kept, start = "", [], len(builder.events)
            _add_message(builder, role, text or "", calls, time)
            if message.get("compacted"):
                compacted[key] = builder.content(start)
    if summary:
        builder.compact(time, kept, summary)


def _add_message(
    builder: SessionBuilder, role: str, text: str, calls: list[Record], time: float | None
) -> None:
    if role == "user":
        builder.add_prompt(text, time)
    elif role != "system":
        builder.add_words(text, time)
    for request in calls:
        function = mapping(request, "function")
        name, args = string(function, "name"), function.get("arguments")
        builder.add_call(string(request, "id"), name, args, time)


def _tool_calls(message: Record) -> list[Record]:
    calls = message.get("tool_calls")
    return mappings({"calls": parse_value(calls) if type(calls) is str else calls}, "calls")


def _add_details(call: LoggedCall) -> None:
    text = call.text or ""
    # A reply is one line of JSON, which notices may follow.
    if reply := parse_object(text.partition("\n")[0]):
        call.is_error = bool(reply.get("error"))
        call.exit_code = integer(reply, "exit_code")
        call.truncated = flag(reply, "truncated")
    elif path := spill_path_in(text, _SPILL_NOTICE):
        call.spill = spill_under(temp_folder(), path, rf"hermes-results/{NAME}\.txt")
        call.truncated = True


def _terminal_folder(call: LoggedCall) -> str | None:
    """Work out the terminal's folder after a call. Every tool starts there; it is not logged."""
    if call.tool != "terminal":
        return None
    start = os.path.join(call.cwd or "", call.argument("workdir"))
    folder = folder_after(call.argument("command"), start, call.text or "")
    return folder if os.path.isabs(folder) else None


LOG_FORMAT = HermesLog()
