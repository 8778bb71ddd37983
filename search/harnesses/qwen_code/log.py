"""Qwen Code's chats: one JSONL file a session, and its JSON and JSONL exports."""

import re
from collections.abc import Iterable
from functools import partial

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    integer,
    joined_text,
    mapping,
    mappings,
    string,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.history import compact_to
from grepglass.search.logs.session import AttachmentKind, LoggedCall, SkipReason, VariantHint
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames

_TURNS = ("user", "assistant", "tool_result")
# An export drops a call's name, and keeps the title that the screen showed.
_TOOLS_BY_TITLE = {
    "Grep": "grep_search",
    "Glob": "glob",
    "FindFiles": "glob",
    "ReadFile": "read_file",
    "ListFiles": "list_directory",
    "Shell": "run_shell_command",
    "Edit": "edit",
    "WriteFile": "write_file",
}
_SPILL_NOTICE = re.compile(r"The full output has been saved to: (.+)")
_FIRST_HIT = re.compile(r"Found \d+ match.*\n---\n(File: .+\nL\d+:)?")
_FALLBACKS = ("qwen-code.git-grep", "qwen-code.grep", "qwen-code.javascript")


class QwenCodeLog(LogFormat):
    name = "qwen-code"
    tools = ToolNames(
        editors=("edit", "replace", "write_file"),
        spawners=("task", "agent"),
        renamed={"search_file_content": "grep_search"},
        renamed_arguments={
            "grep_search": {"include": "glob"},
            "read_file": {"absolute_path": "file_path"},
        },
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".qwen", "QWEN_HOME").glob("projects/*/chats/*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        records = mappings(file.first, "messages") if "sessionId" in file.first else []
        return any(
            record.get("type") in _TURNS and "parts" in mapping(record, "message")
            for record in records or file.head
        )

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail:
        return Tail(file, builder, partial(_add_record, builder, file))

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        builder.variant = _variant(builder)

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterable[LogFile]:
        folder = file.parent.parent / "subagents"
        builder.watch(folder / file.stem)
        return (folder / file.stem).glob("agent-*.jsonl") + folder.glob("agent-*.jsonl")


def _add_record(builder: SessionBuilder, file: LogFile, record: Record) -> None:
    """Add a line of a chat, or a whole export."""
    if "messages" in record:
        _identify(builder, {**mapping(record, "metadata"), **record}, file)
    for entry in mappings(record, "messages") or [record]:
        _add(builder, entry, file)


def _add(builder: SessionBuilder, record: Record, file: LogFile) -> None:
    kind, time = record.get("type"), timestamp(record, "timestamp")
    if kind == "system":
        if record.get("subtype") == "chat_compression":
            _add_compaction(
                builder, mappings(mapping(record, "systemPayload"), "compressedHistory"), time
            )
        return
    if kind not in (*_TURNS, "tool_call", "session_metadata"):
        builder.skip(SkipReason.UNKNOWN)
        return
    if builder.started is None:
        _identify(builder, record, file)
    builder.working_folder = string(record, "cwd")
    builder.model = builder.model or string(record, "model")
    if usage := mapping(record, "usageMetadata"):
        sent = integer(usage, "promptTokenCount") or 0
        builder.add_request(None, time, sent, integer(usage, "candidatesTokenCount"))
    if kind == "tool_call":
        _add_exported_call(builder, mapping(record, "toolCall"), time, file)
    for part in mappings(mapping(record, "message"), "parts"):
        if request := mapping(part, "functionCall"):
            builder.add_call(
                string(request, "id"), string(request, "name"), request.get("args", {}), time
            )
        elif result := mapping(part, "functionResponse"):
            _add_result(builder, result, mapping(record, "toolCallResult"), file)
        elif kind == "user":
            builder.add_prompt(string(part, "text"), time)
        elif kind == "assistant" and not part.get("thought"):
            builder.add_words(string(part, "text"), time)


def _add_compaction(builder: SessionBuilder, history: list[Record], time: float | None) -> None:
    parts = [part for message in history for part in mappings(message, "parts")]
    call_ids = {string(mapping(part, "functionResponse"), "id") for part in parts} - {""}
    new = compact_to(builder, time, (string(part, "text") for part in parts), call_ids)
    builder.add_attachment(AttachmentKind.SUMMARY, "\n".join(filter(None, new)), time)


def _identify(builder: SessionBuilder, record: Record, file: LogFile) -> None:
    session = string(record, "sessionId")
    if record.get("isSidechain") or record.get("agentId"):
        builder.id, builder.parent, builder.role = file.stem, session, string(record, "agentName")
    else:
        builder.id = session or builder.id
    builder.cwd = string(record, "cwd")
    builder.model = string(record, "model")
    builder.version = string(record, "version")
    builder.branch = string(record, "gitBranch")
    builder.started = timestamp(record, "startTime") or timestamp(record, "timestamp")


def _add_result(builder: SessionBuilder, result: Record, outcome: Record, file: LogFile) -> None:
    response = mapping(result, "response")
    text = joined_text(response.get("output", response.get("error")))
    if call := builder.add_reply(string(result, "id"), text, "error" in response):
        _add_details(call, mapping(outcome, "resultDisplay"), file)


def _add_exported_call(
    builder: SessionBuilder, exported: Record, time: float | None, file: LogFile
) -> None:
    title = string(exported, "title").partition(":")[0]
    tool = _TOOLS_BY_TITLE.get(title, title)
    call = builder.add_call(string(exported, "toolCallId"), tool, exported.get("rawInput"), time)
    parts = [mapping(part, "content") for part in mappings(exported, "content")]
    if call and any(parts):
        builder.add_reply(call.id, joined_text(parts), exported.get("status") == "failed")
        _add_details(call, mapping(exported, "rawOutput"), file)


def _add_details(call: LoggedCall, display: Record, file: LogFile) -> None:
    call.exit_code = integer(display, "exitCode")
    if original := string(display, "originalContent"):
        call.originals[call.argument("file_path")] = original
    if path := spill_path_in(call.text, _SPILL_NOTICE):
        folder = file.parent
        while folder.path.name != "projects" and folder.path != folder.parent.path:
            folder = folder.parent
        call.spill = spill_under(folder.parent, path, rf"tmp/[0-9a-f]{{64}}/{NAME}\.output")
        call.truncated = True


def _variant(builder: SessionBuilder) -> VariantHint | None:
    for call in builder.calls.values():
        if call.tool == "grep_search" and (hit := _FIRST_HIT.match(call.text or "")):
            if hit[1]:
                return VariantHint(_FALLBACKS, "grep laid out its hits as it does without ripgrep")
            return VariantHint(("qwen-code",), "grep laid out its hits as it does with ripgrep")
    return None


LOG_FORMAT = QwenCodeLog()
