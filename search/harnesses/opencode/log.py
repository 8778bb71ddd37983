"""opencode's sessions: an SQLite store, an export, or the JSON files of older releases."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import ClassVar

from grepglass.search.harnesses.opencode.log_context import MessageContext
from grepglass.search.harnesses.opencode.log_edits import record_changes, texts_before_turn
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, flag, integer, mapping, mappings, string, timestamp
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.records import parse_object
from grepglass.search.logs.session import LoggedCall, SkipReason
from grepglass.search.logs.shells import DefaultShells
from grepglass.search.logs.spills import NAME, spill_under
from grepglass.search.logs.tool_names import ToolNames

_Message = tuple[Record, list[Record]]

_OTHER_PARTS = (
    "step-start",
    "step-finish",
    "reasoning",
    "patch",
    "snapshot",
    "file",
    "agent",
    "subtask",
    "retry",
    "compaction",
)
_MAIN_AGENT = "main"


class OpencodeLog(LogFormat):
    name = "opencode"
    tools = ToolNames(
        editors=("edit", "multiedit", "write"),
        patchers=("apply_patch", "patch"),
        spawners=("task", "subagent"),
    )
    default_shells = DefaultShells(mac="zsh")
    total_field: ClassVar[str] = ""
    """The field of a result's metadata that counts results past the cap. opencode has none."""

    def locate(self, home: Home) -> Iterable[LogFile]:
        base = home.folder(".local/share", "XDG_DATA_HOME") / "opencode"
        return base.glob("opencode*.db") + base.glob("storage/session/*/*.json")

    def recognises(self, file: LogFile) -> bool:
        first = file.first
        return (
            {"session", "message", "part"} <= file.tables.keys()
            or ("id" in mapping(first, "info") and "messages" in first)
            or ({"id", "projectID", "time"} <= first.keys() and string(first, "id")[:4] == "ses_")
        )

    def list_sessions(self, file: LogFile) -> Iterator[SessionBuilder]:
        for info in _infos(file):
            builder = SessionBuilder(head_only=True)
            identify(builder, info)
            yield builder

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        if file.tables:
            info = next(stored_infos(file, "session", builder.id), {})
            messages, folder = _stored_messages(file, builder), file.parent
        elif "messages" in file.first:
            info, folder = mapping(file.first, "info"), file.parent
            messages = (
                (mapping(m, "info"), mappings(m, "parts")) for m in mappings(file.first, "messages")
            )
        else:
            info, storage = file.first, file.parent.parent.parent
            messages, folder = _filed_messages(storage, file.stem, builder), storage.parent
        identify(builder, info)
        before_turn: dict[str, str] = {}
        context = MessageContext(builder)
        for message, parts in messages:
            # Only the agent's messages name the repository's top folder.
            if message.get("role") == "user":
                before_turn, builder.next_originals = texts_before_turn(message), {}
            elif top := string(mapping(message, "path"), "root"):
                builder.next_originals |= {
                    f"{top}/{path}": before_turn[path] for path in before_turn
                }
                before_turn = {}
            self._add_message(builder, context, (message, parts), folder)
        context.prune(math.inf)

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterable[LogFile]:
        return [file] if file.tables else file.parent.glob("ses_*.json")

    def _add_message(
        self, builder: SessionBuilder, context: MessageContext, logged: _Message, folder: LogFile
    ) -> None:
        message, parts = logged
        agent = string(message, "agentID")
        builder.subagent = agent if agent and agent != _MAIN_AGENT else None
        builder.working_folder = string(mapping(message, "path"), "cwd")
        builder.model = builder.model or string(message, "modelID")
        time = timestamp(mapping(message, "time"), "created")
        context.begin_message(message, time)
        if message.get("summary") is True:
            texts = [string(part, "text") for part in parts if part.get("type") == "text"]
            if any(texts) and not message.get("error"):
                context.add_summary("\n".join(texts), time)
            return
        for part in parts:
            kind, text = part.get("type"), string(part, "text")
            if kind == "tool":
                if call := self._add_call(builder, part, time, folder):
                    context.note_call(call, mapping(part, "state"))
            elif kind in _OTHER_PARTS:
                context.add_part(part, time)
            elif kind != "text":
                builder.skip(SkipReason.UNKNOWN if part else SkipReason.BROKEN)
            elif message.get("role") != "user":
                builder.add_words(text, time)
            elif part.get("synthetic"):
                context.add_synthetic_text(text, time)
            else:
                builder.add_prompt(text, time)

    def _add_call(
        self, builder: SessionBuilder, part: Record, time: float | None, folder: LogFile
    ) -> LoggedCall | None:
        state, metadata = mapping(part, "state"), mapping(part, "state", "metadata")
        time = timestamp(mapping(state, "time"), "start") or time
        call = builder.add_call(
            string(part, "callID"), string(part, "tool"), state.get("input"), time
        )
        status = state.get("status")
        if call is None or status not in ("completed", "error"):
            return None
        text = state.get("output" if status == "completed" else "error")
        if metadata.get("interrupted"):
            text = metadata.get("output", text)
        builder.add_reply(call.id, text if type(text) is str else None, status == "error")
        call.exit_code = integer(metadata, "exit")
        call.truncated = flag(metadata, "truncated")
        call.total = integer(metadata, self.total_field)
        record_changes(call, metadata)
        call.spill = spill_under(folder, string(metadata, "outputPath"), f"tool-output/{NAME}")
        return call


def identify(builder: SessionBuilder, info: Record) -> None:
    """Note what a session's own record says about it."""
    builder.id = string(info, "id")
    builder.parent = string(info, "parentID")
    builder.role = string(info, "agent")
    builder.cwd = string(mapping(info, "location") or info, "directory")
    builder.title = string(info, "title")
    builder.version = string(info, "version")
    builder.started = timestamp(mapping(info, "time"), "created")
    builder.updated = timestamp(mapping(info, "time"), "updated")


def _infos(file: LogFile) -> Iterable[Record]:
    if not file.tables:
        return [mapping(file.first, "info") or file.first]
    # A store that only opencode 2 has used need not have this table.
    return stored_infos(file, "session") if "session" in file.tables else ()


def stored_infos(file: LogFile, table: str, session_id: str | None = None) -> Iterator[Record]:
    """Yield every row of a table of sessions, or just one, in the shape that an export gives."""
    query = f"SELECT * FROM {table}"
    rows = (
        file.rows(query) if session_id is None else file.rows(f"{query} WHERE id = ?", session_id)
    )
    for row in rows:
        time = {"created": row.get("time_created"), "updated": row.get("time_updated")}
        yield {**row, "parentID": row.get("parent_id"), "time": time}


def _stored_messages(file: LogFile, builder: SessionBuilder) -> Iterator[_Message]:
    parts = defaultdict(list)
    query = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"
    for row in file.rows(query, builder.id):
        parts[row["message_id"]].append(parse_object(row["data"]))
    query = "SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id"
    for row in file.rows(query, builder.id):
        message = parse_object(row.get("data"))
        if not message:
            builder.skip(SkipReason.BROKEN)
        yield {"id": row.get("id"), "agentID": row.get("agent_id"), **message}, parts[row.get("id")]


def _filed_messages(storage: LogFile, session: str, builder: SessionBuilder) -> Iterator[_Message]:
    folder = storage / "message" / session
    builder.watch(folder)
    for message in folder.glob("*.json"):
        parts = storage / "part" / message.stem
        builder.watch(parts)
        yield message.first, [part.first for part in parts.glob("*.json")]


LOG_FORMAT = OpencodeLog()
