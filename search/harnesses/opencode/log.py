"""opencode's sessions: an SQLite store, an export, or the JSON files of older releases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import ClassVar

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    moment,
    string,
    table,
    tables,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, ToolNames
from grepglass.search.logs.records import parse_table
from grepglass.search.logs.session import SkipReason
from grepglass.search.logs.spills import NAME, spill_under

_Message = tuple[Record, list[Record]]

_QUIET_PARTS = (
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
    harness = "opencode"
    tools = ToolNames(
        edits=dict.fromkeys(("edit", "multiedit", "write"), "filePath"),
        patches=dict.fromkeys(("apply_patch", "patch"), "patchText"),
    )
    total_field: ClassVar[str] = ""
    """The field of a result's metadata that counts past the cap. opencode's own do not."""

    def locate(self, home: Home) -> Iterable[LogFile]:
        base = home.folder(".local/share", "XDG_DATA_HOME") / "opencode"
        return base.glob("opencode*.db") + base.glob("storage/session/*/*.json")

    def recognises(self, file: LogFile) -> bool:
        first = file.first
        return (
            {"session", "message", "part"} <= file.tables.keys()
            or ("id" in table(first, "info") and "messages" in first)
            or ({"id", "projectID", "time"} <= first.keys() and string(first, "id")[:4] == "ses_")
        )

    def heads(self, file: LogFile) -> Iterator[SessionBuilder]:
        for info in _infos(file):
            draft = SessionBuilder(head_only=True)
            _identify(draft, info)
            yield draft

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        if file.tables:
            info = next(_stored_infos(file, "WHERE id = ?", draft.id), {})
            messages, folder = _stored_messages(file, draft), file.parent
        elif "messages" in file.first:
            info, folder = table(file.first, "info"), file.parent
            messages = (
                (table(m, "info"), tables(m, "parts")) for m in tables(file.first, "messages")
            )
        else:
            info, storage = file.first, file.parent.parent.parent
            messages, folder = _filed_messages(storage, file.stem, draft), storage.parent
        _identify(draft, info)
        for message, parts in messages:
            self._add_message(draft, message, parts, folder)

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterable[LogFile]:
        return [file] if file.tables else file.parent.glob("ses_*.json")

    def _add_message(
        self, draft: SessionBuilder, message: Record, parts: list[Record], folder: LogFile
    ) -> None:
        agent = string(message, "agentID")
        draft.subagent = agent if agent and agent != _MAIN_AGENT else None
        draft.working_folder = string(table(message, "path"), "cwd")
        draft.model = draft.model or string(message, "modelID")
        time = moment(table(message, "time"), "created")
        for part in parts:
            kind = part.get("type")
            if kind == "tool":
                self._add_call(draft, part, time, folder)
            elif kind != "text":
                if kind not in _QUIET_PARTS:
                    draft.skip(SkipReason.UNKNOWN if part else SkipReason.BROKEN)
            elif message.get("role") != "user":
                draft.words(string(part, "text"), time)
            elif not part.get("synthetic"):
                draft.prompt(string(part, "text"), time)

    def _add_call(
        self, draft: SessionBuilder, part: Record, time: float | None, folder: LogFile
    ) -> None:
        state, metadata = table(part, "state"), table(part, "state", "metadata")
        time = moment(table(state, "time"), "start") or time
        call = draft.call(string(part, "callID"), string(part, "tool"), state.get("input"), time)
        status = state.get("status")
        if call is None or status not in ("completed", "error"):
            return
        text = state.get("output" if status == "completed" else "error")
        if metadata.get("interrupted"):
            text = metadata.get("output", text)
        draft.answer(call.id, text if type(text) is str else None, status == "error")
        call.exit_code = integer(metadata, "exit")
        call.truncated = flag(metadata, "truncated")
        call.total = integer(metadata, self.total_field)
        diff = table(metadata, "filediff")
        if (path := string(diff, "file")) and (original := string(diff, "before")):
            call.originals = {path: original}
        for change in tables(metadata, "files"):
            if (path := string(change, "filePath")) and (original := string(change, "before")):
                call.originals[path] = original
        call.spill = spill_under(folder, string(metadata, "outputPath"), f"tool-output/{NAME}")


def _identify(draft: SessionBuilder, info: Record) -> None:
    draft.id = string(info, "id")
    draft.parent = string(info, "parentID")
    draft.role = string(info, "agent")
    draft.cwd = string(info, "directory")
    draft.title = string(info, "title")
    draft.version = string(info, "version")
    draft.started = moment(table(info, "time"), "created")
    draft.updated = moment(table(info, "time"), "updated")


def _infos(file: LogFile) -> Iterable[Record]:
    return _stored_infos(file) if file.tables else [table(file.first, "info") or file.first]


def _stored_infos(file: LogFile, condition: str = "", *parameters: str) -> Iterator[Record]:
    """Rows of `session`, in the shape that an export gives them."""
    for row in file.rows(f"SELECT * FROM session {condition}", *parameters):
        time = {"created": row.get("time_created"), "updated": row.get("time_updated")}
        yield {**row, "parentID": row.get("parent_id"), "time": time}


def _stored_messages(file: LogFile, draft: SessionBuilder) -> Iterator[_Message]:
    parts = defaultdict(list)
    query = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"
    for row in file.rows(query, draft.id):
        parts[row["message_id"]].append(parse_table(row["data"]))
    query = "SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id"
    for row in file.rows(query, draft.id):
        message = parse_table(row.get("data"))
        if not message:
            draft.skip(SkipReason.BROKEN)
        yield {"agentID": row.get("agent_id"), **message}, parts[row.get("id")]


def _filed_messages(storage: LogFile, session: str, draft: SessionBuilder) -> Iterator[_Message]:
    folder = storage / "message" / session
    draft.watch(folder)
    for message in folder.glob("*.json"):
        parts = storage / "part" / message.stem
        draft.watch(parts)
        yield message.first, [part.first for part in parts.glob("*.json")]


LOG_FORMAT = OpencodeLog()
