"""pi's sessions: one JSONL file of entries, or the HTML page that `pi --export` writes."""

import base64
import re
from collections.abc import Iterable

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    mapping,
    mappings,
    names,
    string,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.records import parse_object
from grepglass.search.logs.session import LoggedCall, SkipReason
from grepglass.search.logs.spills import spill_under, temp_folder
from grepglass.search.logs.tool_names import ToolNames

_BOOKKEEPING = (
    "thinking_level_change",
    "compaction",
    "context_edit",
    "branch_summary",
    "custom",
    "custom_message",
    "label",
)
_PAGE_DATA = re.compile(r"<script id=\"session-data\"[^<>]{0,100}>([^<]*)")
_LIMITS = ("matchLimitReached", "resultLimitReached", "entryLimitReached")
_EXIT_CODE = re.compile(r"Command exited with code (\d{1,3})\Z")


class PiLog(LogFormat):
    name = "pi"
    tools = ToolNames(editors=("edit", "write"))

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".pi/agent", "PI_CODING_AGENT_DIR").glob("sessions/*/*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        return has_entries(file) or bool(_page_data(file))

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        if page := _page_data(file):
            entries = builder.keep_valid([mapping(page, "header"), *mappings(page, "entries")])
        else:
            entries = builder.records(file)
        self.add_entries(builder, entries)

    def add_entries(self, builder: SessionBuilder, entries: Iterable[Record]) -> None:
        """Add every branch of the tree of entries, in the order written."""
        api = ""
        for entry in entries:
            kind = entry.get("type")
            if kind == "message":
                message = mapping(entry, "message")
                api = string(message, "api") or api
                self._add_message(builder, message, timestamp(entry, "timestamp"), api)
            elif kind == "session":
                builder.id = builder.id or string(entry, "id")
                builder.cwd = string(entry, "cwd")
                builder.started = timestamp(entry, "timestamp")
            elif kind == "model_change":
                builder.model = string(entry, "modelId")
            elif kind == "session_info":
                builder.title = string(entry, "name")
            elif kind not in _BOOKKEEPING:
                builder.skip(SkipReason.UNKNOWN)

    def add_details(self, call: LoggedCall, details: Record) -> None:
        """Note what the log holds about a call besides its reply."""
        cut = mapping(details, "truncation")
        if cut.get("truncated") or not details.keys().isdisjoint(_LIMITS):
            call.truncated = True
        if call.tool == "bash":
            text = call.text or ""
            code = _EXIT_CODE.search(text, len(text) - 40) if call.is_error else None
            if code or not call.is_error:
                call.exit_code = int(code[1]) if code else 0
            call.total = integer(cut, "totalLines")
            path = string(details, "fullOutputPath")
            call.spill = spill_under(temp_folder(), path, r"pi-bash-\w+\.log") if path else None

    def _add_message(
        self, builder: SessionBuilder, message: Record, time: float | None, api: str
    ) -> None:
        role = message.get("role")
        if role == "toolResult":
            self._add_result(builder, message, time, api)
        elif role == "assistant":
            builder.model = builder.model or string(message, "model")
            for part in mappings(message, "content"):
                if part.get("type") == "toolCall":
                    builder.add_call(
                        string(part, "id"), string(part, "name"), part.get("arguments"), time
                    )
                else:
                    builder.add_words(string(part, "text"), time)
        elif role == "user":
            builder.add_prompt(joined_text(message.get("content")), time)
        elif role == "system":
            builder.tools += names(message, "toolsAdded")
        elif type(role) is not str:
            builder.skip(SkipReason.MALFORMED)

    def _add_result(
        self, builder: SessionBuilder, message: Record, time: float | None, api: str
    ) -> None:
        call_id, text = string(message, "toolCallId"), joined_text(message.get("content"))
        if call_id not in builder.calls and (tool := string(message, "toolName")):
            builder.add_call(call_id, tool, None, time)
        if text == "" and api.startswith(("openai", "mistral")):
            text = "(no tool output)"
        if call := builder.add_reply(call_id, text, flag(message, "isError")):
            self.add_details(call, mapping(message, "details"))


def has_entries(file: LogFile) -> bool:
    """Whether the file is a JSONL log of entries."""
    return any(
        (entry.get("type") == "session" and {"cwd", "timestamp"} <= entry.keys())
        or (entry.get("type") == "message" and "parentId" in entry and "message" in entry)
        for entry in file.head
    )


def _page_data(file: LogFile) -> Record:
    if not file.opening.lstrip().lower().startswith(("<!doctype html", "<html")):
        return {}
    found = _PAGE_DATA.search(file.text() or "")
    try:
        return parse_object(base64.b64decode(found[1]).decode(errors="replace")) if found else {}
    except ValueError:
        return {}


LOG_FORMAT = PiLog()
