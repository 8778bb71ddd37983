"""Hermes Agent's sessions: an SQLite store, or an export with one session a line."""

import os
import re
from collections.abc import Iterable, Iterator

from grepglass.search.logs.builder import PendingCall, SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    moment,
    string,
    table,
    tables,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, ToolNames
from grepglass.search.logs.records import parse_table, parse_value
from grepglass.search.logs.session import SkipReason
from grepglass.search.logs.spills import NAME, named_path, spill_under, temp_folder

_SPILL_NOTICE = re.compile(r"^Full output saved to: (.+)", re.MULTILINE)
_MOVE = re.compile(r"""(?:\A|&& |; )cd (?:([\w./][\w./-]*)|"([^"$]+)"|'([^']+)')(?= &&|;|\s*\Z)""")


class HermesLog(LogFormat):
    harness = "hermes"
    tools = ToolNames(edits={"write_file": "path", "patch": "path"}, patches={"patch": "patch"})

    def locate(self, home: Home) -> Iterable[LogFile]:
        base = home.folder(".hermes", "HERMES_HOME")
        return base.glob("state.db") + base.glob("profiles/*/state.db")

    def recognises(self, file: LogFile) -> bool:
        return (
            "started_at" in file.tables.get("sessions", ())
            and "tool_calls" in file.tables.get("messages", ())
        ) or any({"id", "started_at", "messages"} <= record.keys() for record in file.head)

    def heads(self, file: LogFile) -> Iterator[SessionBuilder]:
        for session in file.rows("SELECT * FROM sessions") if file.tables else file.records():
            if not isinstance(session, SkipReason):
                draft = SessionBuilder(head_only=True)
                _read_session(file, draft, session)
                yield draft

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        if file.tables:
            sessions = file.rows("SELECT * FROM sessions WHERE id = ?", draft.id)
        else:
            sessions = draft.records(file)
        for session in [session for session in sessions if session.get("id") == draft.id][:1]:
            _read_session(file, draft, session)

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterable[LogFile]:
        return [file] if any(call.tool == "delegate_task" for call in draft.calls.values()) else []


def _read_session(file: LogFile, draft: SessionBuilder, session: Record) -> None:
    draft.id = string(session, "id")
    draft.cwd = string(session, "cwd")
    draft.title = string(session, "title")
    draft.model = string(session, "model")
    draft.branch = string(session, "git_branch")
    draft.started = moment(session, "started_at")
    # A session that continues a compacted one has a parent too, but is no subagent.
    if "_delegate_from" in parse_table(session.get("model_config")):
        draft.parent = string(session, "parent_session_id")
    if file.tables:
        query = "SELECT max(timestamp) AS time FROM messages WHERE session_id = ?"
        draft.updated = moment(next(file.rows(query, draft.id)), "time") or draft.started
        messages: Iterable[Record] = file.rows(
            "SELECT * FROM messages WHERE session_id = ? ORDER BY id", draft.id
        )
    else:
        messages = tables(session, "messages")
    _add_messages(draft, draft.sift(messages))


def _add_messages(draft: SessionBuilder, messages: Iterable[Record]) -> None:
    # Compaction marks the old rows, and writes those that it keeps a second time.
    compacted: set[tuple[object, ...]] = set()
    for message in messages:
        role, text = string(message, "role"), joined_text(message.get("content"))
        calls, time = _tool_calls(message), moment(message, "timestamp")
        key = (role, text, *(string(call, "id") for call in calls))
        if role == "tool":
            if call := draft.answer(string(message, "tool_call_id"), text):
                _add_details(call)
                draft.working_folder = _folder_after(call) or draft.working_folder
        elif key not in compacted:
            (draft.prompt if role == "user" else draft.words)(
                text if role != "system" else "", time
            )
            for request in calls:
                function = table(request, "function")
                name, args = string(function, "name"), function.get("arguments")
                draft.call(string(request, "id"), name, args, time)
            if message.get("compacted"):
                compacted.add(key)


def _tool_calls(message: Record) -> list[Record]:
    calls = message.get("tool_calls")
    return tables({"calls": parse_value(calls) if type(calls) is str else calls}, "calls")


def _add_details(call: PendingCall) -> None:
    text = call.text or ""
    # A reply is one line of JSON, which notices may follow.
    if reply := parse_table(text.partition("\n")[0]):
        call.is_error = bool(reply.get("error"))
        call.exit_code = integer(reply, "exit_code")
        call.truncated = flag(reply, "truncated")
    elif path := named_path(text, _SPILL_NOTICE):
        call.spill = spill_under(temp_folder(), path, rf"hermes-results/{NAME}\.txt")
        call.truncated = True


def _folder_after(call: PendingCall) -> str | None:
    """The log does not say where the terminal is, though every tool starts from there."""
    if call.tool != "terminal" or isinstance(call.args, str) or "cd: " in (call.text or ""):
        return None
    command = string(call.args, "command")
    folder = os.path.join(call.cwd, string(call.args, "workdir"))
    for move in _MOVE.finditer(command):
        folder = os.path.join(folder, move[1] or move[2] or move[3])
    return os.path.normpath(folder) if os.path.isabs(folder) else None


LOG_FORMAT = HermesLog()
