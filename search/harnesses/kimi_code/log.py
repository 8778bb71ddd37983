"""Kimi Code's sessions: a folder with a `wire.jsonl` for each agent. An export is its ZIP."""

import re
from collections.abc import Iterable

from grepglass.search.harnesses.kimi_code.wrapper import wrap
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    integer,
    joined_text,
    moment,
    string,
    strings,
    table,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, ToolNames
from grepglass.search.logs.session import SkipReason
from grepglass.search.logs.spills import NAME, named_path, spill_under

_MAIN_WIRE = "agents/main/wire.jsonl"
_BOOKKEEPING = re.compile(
    r"(?:agent|config|context|llm|permission|plugin|prompt|runtime|subagent|token_counting|tools"
    r"|turn|usage)\."
)
# Each turn ends with a second copy of all its messages.
_BOOKKEEPING_LINE = re.compile(r'\{"message":\{"message":|\{"type":"(?:usage|token_counting)\.')
_SPILL_NOTICE = re.compile(r"^output_path: (.+)", re.MULTILINE)
_SPILL = rf"agents/{NAME}/(?:tool-results/{NAME}|tasks/{NAME}/output\.log)"
_EXIT_CODE = re.compile(r"Command failed with exit code: (\d{1,3})\.\Z")


class KimiCodeLog(LogFormat):
    harness = "kimi-code"
    tools = ToolNames(edits={"Edit": "path", "Write": "path"})

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".kimi-code", "KIMI_CODE_HOME").glob(f"sessions/*/*/{_MAIN_WIRE}")

    def recognises(self, file: LogFile) -> bool:
        kinds = ("turn.prompt", "context.append_loop_event")
        return _is_state(file) or any(record.get("type") in kinds for record in file.head)

    def log_for(self, file: LogFile) -> LogFile:
        return file.parent / _MAIN_WIRE if _is_state(file) else file

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        folder, agent = _session_folder(file), file.parent.path.name
        state = (folder / "state.json").first
        draft.id = string(state, "id") or draft.id
        draft.cwd = string(state, "cwd")
        draft.version = string((folder / "manifest.json").first, "kimiCodeVersion")
        if table(state, "agents", agent).get("type") == "sub":
            draft.id, draft.parent = f"{string(state, 'id')}/{agent}", string(state, "id")
        else:
            draft.title = string(state, "title")
        for record in draft.records(file, _BOOKKEEPING_LINE):
            _add(draft, record, folder)

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterable[LogFile]:
        agents = _session_folder(file) / "agents"
        draft.watch(agents)
        return agents.glob("*/wire.jsonl")


def _is_state(file: LogFile) -> bool:
    return "main" in table(file.first, "agents") and (file.parent / _MAIN_WIRE).is_file()


def _session_folder(wire: LogFile) -> LogFile:
    agents = wire.parent.parent
    return agents.parent if agents.path.name == "agents" else wire.parent


def _add(draft: SessionBuilder, record: Record, folder: LogFile) -> None:
    kind, time = string(record, "type"), moment(record, "time")
    if kind == "context.append_loop_event":
        _add_event(draft, table(record, "event"), time, folder)
    elif kind in ("turn.prompt", "turn.steer"):
        draft.prompt(joined_text(record.get("input")), time)
    elif kind == "llm.request":
        draft.model = draft.model or string(record, "model")
    elif kind == "profile.bind":
        draft.cwd = draft.cwd or string(table(record, "environmentDisclosure"), "cwd")
        draft.role = string(record, "profileName")
        draft.tools = tuple(strings(record, "activeToolNames"))
    elif kind == "metadata":
        draft.started = moment(record, "created_at")
    elif not _BOOKKEEPING.match(kind):
        draft.skip(SkipReason.UNKNOWN)


def _add_event(draft: SessionBuilder, event: Record, time: float | None, folder: LogFile) -> None:
    kind = event.get("type")
    if kind == "tool.call":
        draft.call(string(event, "toolCallId"), string(event, "name"), event.get("args"), time)
    elif kind == "tool.result":
        _add_result(draft, string(event, "toolCallId"), table(event, "result"), folder)
    elif kind == "content.part":
        draft.words(string(table(event, "part"), "text"), time)


def _add_result(draft: SessionBuilder, call_id: str, result: Record, folder: LogFile) -> None:
    output, failed = joined_text(result.get("output")), result.get("isError") is True
    call = draft.answer(call_id, output, failed)
    if call is None or output is None:
        return
    duration = integer(result, "durationMs")
    seconds = None if duration is None else duration / 1000
    call.text = wrap(call.tool, output, failed=failed, seconds=seconds, note=string(result, "note"))
    if failed and (code := _EXIT_CODE.search(output, len(output) - 50)):
        call.exit_code = int(code[1])
    if path := named_path(output, _SPILL_NOTICE):
        call.spill, call.truncated = spill_under(folder, path, _SPILL), True


LOG_FORMAT = KimiCodeLog()
