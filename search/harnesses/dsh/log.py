"""dsh's sessions: one file of zstd frames each, subagents too. An export is a ZIP of them."""

import re
from collections.abc import Iterable

from grepglass.search.logs.builder import SessionBuilder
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
from grepglass.search.logs.session import SkipReason
from grepglass.search.logs.spills import NAME, named_path, spill_under, temp_folder

_LOG = "session.jsonl*"
_BOOKKEEPING = re.compile(
    r"(?:agent|approval|assistant|compaction|permission|request|sandbox|session|step|subagent"
    r"|todo|turn)/|[a-z-]+-chunks"
)
_BOOKKEEPING_LINE = re.compile(r'\{"type":"(?:assistant/chunk|step/|agent/|[a-z-]+-chunks)')
_SPILL_NOTICE = re.compile(r"result stored at: (.+?\.txt)\. ")
_EXIT_CODE = re.compile(r"\[exit code: (\d{1,3})\]\Z")
_SPILL = rf"dsh-spill-\w+/session-[0-9a-f]+/{NAME}\.txt"


class DshLog(LogFormat):
    harness = "dsh"
    tools = ToolNames(
        edits={"edit": "file_path", "write": "file_path", "str_replace_editor": "path"}
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".dsh", "DSH_HOME").glob(f"sessions/*/*/{_LOG}")

    def recognises(self, file: LogFile) -> bool:
        return any(
            (record.get("type") == "session" and "createdAt" in record)
            or (record.get("type") in ("user/message", "tool/call") and "seq" in record)
            for record in file.head
        )

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        for record in draft.records(file, _BOOKKEEPING_LINE):
            kind = string(record, "type")
            if kind == "session":
                _identify(draft, record)
            else:
                _add(draft, kind, table(record, "data"), moment(record, "time"))

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterable[LogFile]:
        spawning = ("subagent", "workflow", "ralph")
        if not any(call.tool.startswith(spawning) for call in draft.calls.values()):
            return []
        project = file.parent.parent
        draft.watch(project)
        return project.glob(f"*/{_LOG}") + file.parent.glob(f"subagents/*/{_LOG}")


def _identify(draft: SessionBuilder, header: Record) -> None:
    draft.id = string(header, "id") or draft.id
    draft.cwd = string(header, "cwd")
    draft.started = moment(header, "createdAt")
    if header.get("origin") == "subagent":
        draft.parent = string(header, "parentSession")


def _add(draft: SessionBuilder, kind: str, data: Record, time: float | None) -> None:
    if kind == "tool/call":
        draft.call(string(data, "callId"), string(data, "name"), data.get("arguments"), time)
    elif kind == "tool/result":
        _add_results(draft, data)
    elif kind == "assistant/message":
        for part in tables(table(data, "message"), "content"):
            draft.words(string(part, "text") if part.get("type") == "text" else "", time)
    elif kind == "user/message":
        if table(data, "source").get("kind", "user") == "user":
            draft.prompt(joined_text(data.get("content")), time)
    elif not _BOOKKEEPING.match(kind):
        draft.skip(SkipReason.UNKNOWN)
    else:
        _add_setting(draft, kind, data)


def _add_setting(draft: SessionBuilder, kind: str, data: Record) -> None:
    if kind == "session/title":
        draft.title = string(data, "title")
    elif kind == "request/context":
        draft.model = string(data, "model")
    elif kind == "request/header":
        draft.tools = names(table(data, "header"), "tools")
    elif kind == "subagent/descriptor":
        draft.role = string(data, "label")


def _add_results(draft: SessionBuilder, data: Record) -> None:
    meta = table(data, "meta")
    for result in tables(table(data, "message"), "content"):
        text = joined_text(result.get("content"))
        if call := draft.answer(string(result, "toolCallId"), text, flag(result, "isError")):
            call.total = integer(meta, "total", "totalLines")
            call.truncated = flag(meta, "truncated")
            if code := _EXIT_CODE.search(text[-30:] if text and call.tool == "bash" else ""):
                call.exit_code = int(code[1])
            if path := named_path(text, _SPILL_NOTICE):
                call.spill, call.truncated = spill_under(temp_folder(), path, _SPILL), True


LOG_FORMAT = DshLog()
