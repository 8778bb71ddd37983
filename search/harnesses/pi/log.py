"""pi's sessions: one JSONL file of entries, or the HTML page that `pi --export` writes."""

import base64
import re
from collections.abc import Iterable

from grepglass.search.logs.builder import PendingCall, SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    moment,
    names,
    string,
    table,
    tables,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, ToolNames
from grepglass.search.logs.records import parse_table
from grepglass.search.logs.session import SkipReason
from grepglass.search.logs.spills import spill_under, temp_folder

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
    harness = "pi"
    tools = ToolNames(edits={"edit": "path", "write": "path"})

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".pi/agent", "PI_CODING_AGENT_DIR").glob("sessions/*/*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        return has_entries(file) or bool(_page_data(file))

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        if page := _page_data(file):
            entries = draft.sift([table(page, "header"), *tables(page, "entries")])
        else:
            entries = draft.records(file)
        self.add_entries(draft, entries)

    def add_entries(self, draft: SessionBuilder, entries: Iterable[Record]) -> None:
        """Add every branch of the tree of entries, in the order written."""
        api = ""
        for entry in entries:
            kind = entry.get("type")
            if kind == "message":
                message = table(entry, "message")
                api = string(message, "api") or api
                self._add_message(draft, message, moment(entry, "timestamp"), api)
            elif kind == "session":
                draft.id = draft.id or string(entry, "id")
                draft.cwd = string(entry, "cwd")
                draft.started = moment(entry, "timestamp")
            elif kind == "model_change":
                draft.model = string(entry, "modelId")
            elif kind == "session_info":
                draft.title = string(entry, "name")
            elif kind not in _BOOKKEEPING:
                draft.skip(SkipReason.UNKNOWN)

    def add_details(self, call: PendingCall, details: Record) -> None:
        """Note what the log holds about a call besides its reply."""
        cut = table(details, "truncation")
        if cut.get("truncated") or not details.keys().isdisjoint(_LIMITS):
            call.truncated = True
        if call.tool == "bash":
            text = call.text or ""
            code = _EXIT_CODE.search(text, len(text) - 40) if call.is_error else None
            call.exit_code = int(code[1]) if code else None if call.is_error else 0
            call.total = integer(cut, "totalLines")
            path = string(details, "fullOutputPath")
            call.spill = spill_under(temp_folder(), path, r"pi-bash-\w+\.log") if path else None

    def _add_message(
        self, draft: SessionBuilder, message: Record, time: float | None, api: str
    ) -> None:
        role = message.get("role")
        if role == "toolResult":
            self._add_result(draft, message, time, api)
        elif role == "assistant":
            draft.model = draft.model or string(message, "model")
            for part in tables(message, "content"):
                if part.get("type") == "toolCall":
                    draft.call(
                        string(part, "id"), string(part, "name"), part.get("arguments"), time
                    )
                else:
                    draft.words(string(part, "text"), time)
        elif role == "user":
            draft.prompt(joined_text(message.get("content")), time)
        elif role == "system":
            draft.tools += names(message, "toolsAdded")
        elif type(role) is not str:
            draft.skip(SkipReason.MALFORMED)

    def _add_result(
        self, draft: SessionBuilder, message: Record, time: float | None, api: str
    ) -> None:
        call_id, text = string(message, "toolCallId"), joined_text(message.get("content"))
        if call_id not in draft.calls and (tool := string(message, "toolName")):
            draft.call(call_id, tool, None, time)
        if text == "" and api.startswith(("openai", "mistral")):
            text = "(no tool output)"
        if call := draft.answer(call_id, text, flag(message, "isError")):
            self.add_details(call, table(message, "details"))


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
        return parse_table(base64.b64decode(found[1]).decode(errors="replace")) if found else {}
    except ValueError:
        return {}


LOG_FORMAT = PiLog()
