"""dsh's sessions: one file of zstd frames each, subagents too. An export is a ZIP of them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from grepglass.search.harnesses.dsh.wording import EXIT_CODE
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
    total,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.history import compact_away
from grepglass.search.logs.session import Event, LoggedCall, SkipReason
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under, temp_folder
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames

_LOG = "session.jsonl*"
_BOOKKEEPING = re.compile(
    r"(?:agent|approval|assistant|compaction|permission|request|sandbox|session|step|subagent"
    r"|todo|turn)/|[a-z-]+-chunks"
)
_BOOKKEEPING_LINE = re.compile(r'\{"type":"(?:assistant/chunk|step/|agent/|[a-z-]+-chunks)')
_SPILL_NOTICE = re.compile(r"result stored at: (.+?\.txt)\. ")
_SPILL = rf"dsh-spill-\w+/session-[0-9a-f]+/{NAME}\.txt"


class DshLog(LogFormat):
    name = "dsh"
    tools = ToolNames(
        editors=("edit", "write", "str_replace_editor"),
        spawners=("subagent", "subagent_fork", "workflow", "ralph"),
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".dsh", "DSH_HOME").glob(f"sessions/*/*/{_LOG}")

    def recognises(self, file: LogFile) -> bool:
        return any(
            (record.get("type") == "session" and "createdAt" in record)
            or (record.get("type") in ("user/message", "tool/call") and "seq" in record)
            for record in file.head
        )

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail:
        return Tail(file, builder, _EventReader(builder).add, _BOOKKEEPING_LINE)

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterable[LogFile]:
        if not any(call.tool.startswith(self.tools.spawners) for call in builder.calls.values()):
            return []
        project = file.parent.parent
        builder.watch(project)
        return project.glob(f"*/{_LOG}") + file.parent.glob(f"subagents/*/{_LOG}")


def _identify(builder: SessionBuilder, header: Record) -> None:
    builder.id = string(header, "id") or builder.id
    builder.cwd = string(header, "cwd")
    builder.started = timestamp(header, "createdAt")
    if header.get("origin") == "subagent":
        builder.parent = string(header, "parentSession")


class _EventReader:
    """Adds events to a builder. One whose `surfaceOp` is an object replaces earlier ones."""

    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self._by_number: dict[int | None, Sequence[Event]] = {}

    def add(self, record: Record) -> None:
        builder, start = self._builder, len(self._builder.events)
        kind = string(record, "type")
        data = mapping(record, "data")
        time = timestamp(record, "time")
        answered: Sequence[Event] = ()
        if mapping(record, "surfaceOp"):
            self._replace(record, time)
        elif kind == "tool/result":
            answered = list(_add_results(builder, data))
        elif kind == "session":
            _identify(builder, record)
        else:
            _add(builder, kind, data, time)
        self._by_number[integer(record, "seq")] = answered or builder.content(start)

    def _replace(self, record: Record, time: float | None) -> None:
        builder = self._builder
        data = mapping(record, "data")
        sources = record.get("sourceEventSeqs")
        numbers = [each for each in sources if type(each) is int] if type(sources) is list else []
        if record.get("type") == "user/message":
            removed = (event for number in numbers for event in self._by_number.get(number, ()))
            compact_away(builder, time, removed, joined_text(data.get("content")) or "")
        for result in mappings(mapping(data, "message"), "content"):
            if call := builder.calls.get(string(result, "toolCallId")):
                builder.clear([call], time, replies_only=True)
                builder.add_note(joined_text(result.get("content")), time)


def _add(builder: SessionBuilder, kind: str, data: Record, time: float | None) -> None:
    if kind == "tool/call":
        builder.add_call(string(data, "callId"), string(data, "name"), data.get("arguments"), time)
    elif kind == "assistant/message":
        usage = mapping(data, "usage")
        sent = total(usage, "inputTokens", "cacheReadTokens", "cacheWriteTokens")
        builder.add_request(None, time, sent, integer(usage, "outputTokens"))
        for part in mappings(mapping(data, "message"), "content"):
            builder.add_words(string(part, "text") if part.get("type") == "text" else "", time)
    elif kind == "user/message":
        is_typed = mapping(data, "source").get("kind", "user") == "user"
        add = builder.add_prompt if is_typed else builder.add_note
        add(joined_text(data.get("content")), time)
    elif not _BOOKKEEPING.match(kind):
        builder.skip(SkipReason.UNKNOWN)
    else:
        _add_setting(builder, kind, data)


def _add_setting(builder: SessionBuilder, kind: str, data: Record) -> None:
    if kind == "session/title":
        builder.title = string(data, "title")
    elif kind == "request/context":
        builder.model = string(data, "model")
    elif kind == "request/header":
        builder.tools = names(mapping(data, "header"), "tools")
    elif kind == "subagent/descriptor":
        builder.role = string(data, "label")


def _add_results(builder: SessionBuilder, data: Record) -> Iterator[LoggedCall]:
    """Add replies, and yield the calls that they answer."""
    meta = mapping(data, "meta")
    for result in mappings(mapping(data, "message"), "content"):
        text = joined_text(result.get("content"))
        if call := builder.add_reply(string(result, "toolCallId"), text, flag(result, "isError")):
            call.total = integer(meta, "total", "totalLines")
            call.truncated = flag(meta, "truncated")
            if code := EXIT_CODE.search(text[-30:] if text and call.tool == "bash" else ""):
                call.exit_code = int(code[1])
            if path := spill_path_in(text, _SPILL_NOTICE):
                call.spill, call.truncated = spill_under(temp_folder(), path, _SPILL), True
            yield call


LOG_FORMAT = DshLog()
