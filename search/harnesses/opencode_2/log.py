"""opencode 2's sessions: new tables in opencode's SQLite store, or an export.

An upgrade copies every older session into the new tables and leaves the old rows in place. Those
turns are read from the old tables, as opencode 1's, because that is what ran them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.kit.wording import compact_json
from grepglass.search.harnesses.opencode.log import OpencodeLog, identify, stored_infos
from grepglass.search.harnesses.opencode.log_context import add_tokens
from grepglass.search.harnesses.opencode.log_edits import record_changes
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
from grepglass.search.logs.format import Home
from grepglass.search.logs.records import parse_object
from grepglass.search.logs.session import AttachmentKind, SkipReason
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under

_SESSIONS = "session_v2"
_NOT_COPIED = "AND id NOT IN (SELECT id FROM message WHERE session_id = ?1)"
_SPILL_NOTICE = re.compile(r"full output saved to ([^\n\]]+)")
_SPILL = rf"shell/{NAME}/{NAME}\.out"
_BEGUN_BEFORE_UPGRADE = (
    "This session began under opencode 1, whose tools differ. Its calls from before the upgrade"
    " are listed and left unchecked."
)


class Opencode2Log(OpencodeLog):
    name = "opencode-2"
    supersedes = OpencodeLog.name

    def locate(self, home: Home) -> Iterable[LogFile]:
        base = home.folder(".local/share", "XDG_DATA_HOME") / "opencode"
        chosen = home.environment.get("OPENCODE_DB")
        return [base / chosen] if chosen else base.glob("opencode*.db")

    def recognises(self, file: LogFile) -> bool:
        is_export = "location" in mapping(file.first, "info") and "messages" in file.first
        return is_export or _SESSIONS in file.tables

    def list_sessions(self, file: LogFile) -> Iterator[SessionBuilder]:
        if not self.recognises(file):
            return
        if not file.tables:
            yield from super().list_sessions(file)
            return
        old, new = _infos_by_id(file, "session"), _infos_by_id(file, _SESSIONS)
        for session_id, info in (old | new).items():
            builder = SessionBuilder(head_only=True)
            identify(builder, info)
            builder.updated = max(_updated(info), _updated(old.get(session_id, {}))) or None
            if session_id in old and not _has_new_turns(file, session_id):
                builder.harness = OpencodeLog.name
            yield builder

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        if not file.tables:
            identify(builder, mapping(file.first, "info"))
            _add_messages(builder, mappings(file.first, "messages"), file.parent)
            return
        is_old = "session" in file.tables and any(stored_infos(file, "session", builder.id))
        if is_old:
            super().read(file, builder)
            if not _has_new_turns(file, builder.id):
                builder.harness = OpencodeLog.name
                return
            builder.assume(_BEGUN_BEFORE_UPGRADE)
            for call in builder.calls.values():
                call.replay = ()
        for info in stored_infos(file, _SESSIONS, builder.id):
            identify(builder, info)
        condition = _NOT_COPIED if is_old else ""
        _add_messages(builder, _stored_messages(file, builder.id, condition), file.parent)


def _infos_by_id(file: LogFile, table: str) -> dict[str, Record]:
    infos = stored_infos(file, table) if table in file.tables else ()
    return {string(info, "id"): info for info in infos}


def _updated(info: Record) -> float:
    return timestamp(mapping(info, "time"), "updated") or 0


def _has_new_turns(file: LogFile, session_id: str) -> bool:
    query = "SELECT id FROM session_message WHERE session_id = ?1 AND type = 'assistant'"
    return any(file.rows(f"{query} {_NOT_COPIED} LIMIT 1", session_id))


def _stored_messages(file: LogFile, session_id: str, condition: str) -> Iterator[Record]:
    """Yield a session's messages in the shape that an export gives them."""
    parts = defaultdict(list)
    if "session_part" in file.tables:
        query = (
            "SELECT message_id, data FROM session_part WHERE message_id IN"
            " (SELECT id FROM session_message WHERE session_id = ?) ORDER BY ordinal"
        )
        for row in file.rows(query, session_id):
            parts[row["message_id"]].append(parse_object(row["data"]))
    query = f"SELECT * FROM session_message WHERE session_id = ?1 {condition} ORDER BY seq"
    for row in file.rows(query, session_id):
        message = {**parse_object(row.get("data")), "type": row.get("type")}
        yield message | {"content": parts[row["id"]]} if row.get("id") in parts else message


def _add_messages(builder: SessionBuilder, messages: Iterable[Record], folder: LogFile) -> None:
    for message in messages:
        kind, time = string(message, "type"), timestamp(mapping(message, "time"), "created")
        if message.keys() <= {"type"}:
            builder.skip(SkipReason.BROKEN)
        elif kind == "user":
            builder.add_prompt(string(message, "text"), time)
        elif kind == "assistant":
            builder.model = builder.model or string(mapping(message, "model"), "id")
            add_tokens(builder, None, mapping(message, "tokens"), time)
            for part in mappings(message, "content"):
                if part.get("type") == "tool":
                    _add_call(builder, part, time, folder)
                elif part.get("type") == "text":
                    builder.add_words(string(part, "text"), time)
        elif kind == "location-switched":
            builder.working_folder = string(mapping(message, "location"), "directory")
        else:
            _add_context(builder, message, time)


def _add_context(builder: SessionBuilder, message: Record, time: float | None) -> None:
    kind = string(message, "type")
    if kind in ("synthetic", "system", "skill"):
        builder.add_note(string(message, "text"), time)
    elif kind == "shell":
        output = string(message, "output") or string(mapping(message, "output"), "output")
        builder.add_attachment(AttachmentKind.COMMAND, output, time, string(message, "command"))
    elif kind == "compaction":
        if summary := string(message, "summary"):
            builder.compact(time, summary=f"{summary}\n{string(message, 'recent')}".strip())
    elif kind != "idle" and not kind.endswith("-switched"):
        builder.skip(SkipReason.UNKNOWN)


def _add_call(builder: SessionBuilder, part: Record, time: float | None, folder: LogFile) -> None:
    state, metadata = mapping(part, "state"), mapping(part, "state", "metadata")
    time = timestamp(mapping(part, "time"), "created") or time
    call = builder.add_call(string(part, "id"), string(part, "name"), state.get("input"), time)
    if call is None or state.get("status") not in ("completed", "error"):
        return
    if state["status"] == "error":
        failure = {"error": state.get("error"), "content": state.get("content") or []}
        text = compact_json(failure)
    else:
        text = joined_text(state.get("content")) or ""
    builder.add_reply(call.id, text, state["status"] == "error")
    call.exit_code = integer(metadata, "exit")
    call.truncated = flag(metadata, "truncated")
    record_changes(call, metadata)
    if call.truncated:
        call.spill = spill_under(folder, spill_path_in(text, _SPILL_NOTICE), _SPILL)


LOG_FORMAT = Opencode2Log()
