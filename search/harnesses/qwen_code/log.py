"""Qwen Code's chats: one JSONL file a session, and its JSON and JSONL exports."""

import re
from collections.abc import Iterable

from grepglass.search.logs.builder import PendingCall, SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    integer,
    joined_text,
    moment,
    string,
    table,
    tables,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, ToolNames
from grepglass.search.logs.session import SkipReason, VariantHint
from grepglass.search.logs.spills import NAME, named_path, spill_under

_SYSTEM_LINE = re.compile(
    r'\{"uuid":"[^"]*","parentUuid":"[^"]*","sessionId":"[^"]*","timestamp":"[^"]*","type":"system"'
)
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
    harness = "qwen-code"
    tools = ToolNames(
        edits=dict.fromkeys(("edit", "replace", "write_file"), "file_path"),
        renamed={"search_file_content": "grep_search"},
        renamed_arguments={
            "grep_search": {"include": "glob"},
            "read_file": {"absolute_path": "file_path"},
        },
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".qwen", "QWEN_HOME").glob("projects/*/chats/*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        records = tables(file.first, "messages") if "sessionId" in file.first else []
        return any(
            record.get("type") in _TURNS and "parts" in table(record, "message")
            for record in records or file.head
        )

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        for record in draft.records(file, _SYSTEM_LINE):
            if "messages" in record:
                _identify(draft, {**table(record, "metadata"), **record}, file)
            for entry in tables(record, "messages") or [record]:
                _add(draft, entry, file)
        draft.variant = _variant(draft)

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterable[LogFile]:
        folder = file.parent.parent / "subagents"
        draft.watch(folder / file.stem)
        return (folder / file.stem).glob("agent-*.jsonl") + folder.glob("agent-*.jsonl")


def _add(draft: SessionBuilder, record: Record, file: LogFile) -> None:
    kind, time = record.get("type"), moment(record, "timestamp")
    if kind == "system":
        return
    if kind not in (*_TURNS, "tool_call", "session_metadata"):
        draft.skip(SkipReason.UNKNOWN)
        return
    if draft.started is None:
        _identify(draft, record, file)
    draft.working_folder = string(record, "cwd")
    draft.model = draft.model or string(record, "model")
    if kind == "tool_call":
        _add_exported_call(draft, table(record, "toolCall"), time, file)
    for part in tables(table(record, "message"), "parts"):
        if request := table(part, "functionCall"):
            draft.call(
                string(request, "id"), string(request, "name"), request.get("args", {}), time
            )
        elif result := table(part, "functionResponse"):
            _add_result(draft, result, table(record, "toolCallResult"), file)
        elif kind == "user":
            draft.prompt(string(part, "text"), time)
        elif kind == "assistant" and not part.get("thought"):
            draft.words(string(part, "text"), time)


def _identify(draft: SessionBuilder, record: Record, file: LogFile) -> None:
    session = string(record, "sessionId")
    if record.get("isSidechain") or record.get("agentId"):
        draft.id, draft.parent, draft.role = file.stem, session, string(record, "agentName")
    else:
        draft.id = session or draft.id
    draft.cwd = string(record, "cwd")
    draft.model = string(record, "model")
    draft.version = string(record, "version")
    draft.branch = string(record, "gitBranch")
    draft.started = moment(record, "startTime") or moment(record, "timestamp")


def _add_result(draft: SessionBuilder, result: Record, outcome: Record, file: LogFile) -> None:
    response = table(result, "response")
    text = joined_text(response.get("output", response.get("error")))
    if call := draft.answer(string(result, "id"), text, "error" in response):
        _add_details(call, table(outcome, "resultDisplay"), file)


def _add_exported_call(
    draft: SessionBuilder, exported: Record, time: float | None, file: LogFile
) -> None:
    title = string(exported, "title").partition(":")[0]
    tool = _TOOLS_BY_TITLE.get(title, title)
    call = draft.call(string(exported, "toolCallId"), tool, exported.get("rawInput"), time)
    parts = [table(part, "content") for part in tables(exported, "content")]
    if call and any(parts):
        draft.answer(call.id, joined_text(parts), exported.get("status") == "failed")
        _add_details(call, table(exported, "rawOutput"), file)


def _add_details(call: PendingCall, display: Record, file: LogFile) -> None:
    call.exit_code = integer(display, "exitCode")
    if path := named_path(call.text, _SPILL_NOTICE):
        folder = file.parent
        while folder.path.name != "projects" and folder.path != folder.parent.path:
            folder = folder.parent
        call.spill = spill_under(folder.parent, path, rf"tmp/[0-9a-f]{{64}}/{NAME}\.output")
        call.truncated = True


def _variant(draft: SessionBuilder) -> VariantHint | None:
    for call in draft.calls.values():
        if call.tool == "grep_search" and (hit := _FIRST_HIT.match(call.text or "")):
            if hit[1]:
                return VariantHint(_FALLBACKS, "grep laid out its hits as it does without ripgrep")
            return VariantHint(("qwen-code",), "grep laid out its hits as it does with ripgrep")
    return None


LOG_FORMAT = QwenCodeLog()
