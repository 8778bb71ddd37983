"""Kimi Code's sessions: a folder with a `wire.jsonl` for each agent. An export is its ZIP."""

import re
from collections.abc import Iterable
from functools import partial

from grepglass.search.harnesses.kimi_code.wrapper import wrap
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    integer,
    joined_text,
    mapping,
    string,
    strings,
    timestamp,
    total,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.history import Turns, prompts_in
from grepglass.search.logs.session import AttachmentKind, SkipReason
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames

_MAIN_WIRE = "agents/main/wire.jsonl"
_BOOKKEEPING = re.compile(
    r"(?:agent|config|context|llm|permission|plugin|prompt|runtime|subagent|token_counting|tools"
    r"|turn|usage|full_compaction)\."
)
# Each turn ends with a second copy of all its messages.
_BOOKKEEPING_LINE = re.compile(r'\{"message":\{"message":|\{"type":"(?:usage|token_counting)\.')
_SPILL_NOTICE = re.compile(r"^output_path: (.+)", re.MULTILINE)
_SPILL = rf"agents/{NAME}/(?:tool-results/{NAME}|tasks/{NAME}/output\.log)"
_EXIT_CODE = re.compile(r"Command failed with exit code: (\d{1,3})\.\Z")


class KimiCodeLog(LogFormat):
    name = "kimi-code"
    tools = ToolNames(editors=("Edit", "Write"), spawners=("Agent", "AgentSwarm"))

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".kimi-code", "KIMI_CODE_HOME").glob(f"sessions/*/*/{_MAIN_WIRE}")

    def recognises(self, file: LogFile) -> bool:
        kinds = ("turn.prompt", "context.append_loop_event")
        return _is_state(file) or any(record.get("type") in kinds for record in file.head)

    def log_for(self, file: LogFile) -> LogFile:
        return file.parent / _MAIN_WIRE if _is_state(file) else file

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail:
        folder, agent = _session_folder(file), file.parent.path.name
        state = (folder / "state.json").first
        builder.id = string(state, "id") or builder.id
        builder.cwd = string(state, "cwd")
        builder.version = string((folder / "manifest.json").first, "kimiCodeVersion")
        if mapping(state, "agents", agent).get("type") == "sub":
            builder.id, builder.parent = f"{string(state, 'id')}/{agent}", string(state, "id")
        else:
            builder.title = string(state, "title")
        return Tail(
            file, builder, partial(_add, builder, folder, Turns(builder)), _BOOKKEEPING_LINE
        )

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterable[LogFile]:
        agents = _session_folder(file) / "agents"
        builder.watch(agents)
        return agents.glob("*/wire.jsonl")


def _is_state(file: LogFile) -> bool:
    return "main" in mapping(file.first, "agents") and (file.parent / _MAIN_WIRE).is_file()


def _session_folder(wire: LogFile) -> LogFile:
    agents = wire.parent.parent
    return agents.parent if agents.path.name == "agents" else wire.parent


def _add(builder: SessionBuilder, folder: LogFile, turns: Turns, record: Record) -> None:
    kind, time = string(record, "type"), timestamp(record, "time")
    if kind == "context.append_loop_event":
        _add_event(builder, mapping(record, "event"), time, folder)
    elif kind in ("turn.prompt", "turn.steer"):
        if mapping(record, "origin").get("kind", "user") == "user" or builder.parent:
            turns.begin()
            builder.add_prompt(joined_text(record.get("input")), time)
    elif kind == "context.append_message":
        _add_harness_message(builder, mapping(record, "message"), time)
    elif kind == "context.apply_compaction":
        kept = prompts_in(builder)[::-1][: integer(record, "keptUserMessageCount") or 0]
        builder.compact(time, kept, string(record, "summary"))
    elif kind == "context.clear":
        builder.clear(builder.content(), time)
    elif kind == "context.undo":
        turns.undo(integer(record, "count") or 0, time)
    elif kind == "llm.request":
        builder.model = builder.model or string(record, "model")
    elif kind == "profile.bind":
        builder.cwd = builder.cwd or string(mapping(record, "environmentDisclosure"), "cwd")
        builder.role = string(record, "profileName")
        builder.tools = tuple(strings(record, "activeToolNames"))
    elif kind == "metadata":
        builder.started = timestamp(record, "created_at")
    elif not _BOOKKEEPING.match(kind):
        builder.skip(SkipReason.UNKNOWN)


def _add_harness_message(builder: SessionBuilder, message: Record, time: float | None) -> None:
    """Add a message unless the user wrote it, in which case it was logged as a prompt too."""
    origin, text = string(mapping(message, "origin"), "kind"), joined_text(message.get("content"))
    if origin == "background_task":
        builder.add_attachment(AttachmentKind.LATE_OUTPUT, text, time)
    elif origin not in ("", "user"):
        builder.add_note(text, time)


def _add_event(builder: SessionBuilder, event: Record, time: float | None, folder: LogFile) -> None:
    kind = event.get("type")
    if kind == "tool.call":
        builder.add_call(
            string(event, "toolCallId"), string(event, "name"), event.get("args"), time
        )
    elif kind == "tool.result":
        _add_result(builder, string(event, "toolCallId"), mapping(event, "result"), folder)
    elif kind in ("step.begin", "step.end"):
        step, usage = f"{event.get('turnId')}/{event.get('step')}", mapping(event, "usage")
        sent = total(usage, "inputOther", "inputCacheRead", "inputCacheCreation")
        builder.add_request(step, time, sent, integer(usage, "output"))
    elif kind == "content.part":
        builder.add_words(string(mapping(event, "part"), "text"), time)


def _add_result(builder: SessionBuilder, call_id: str, result: Record, folder: LogFile) -> None:
    output, failed = joined_text(result.get("output")), result.get("isError") is True
    call = builder.add_reply(call_id, output, failed)
    if call is None or output is None:
        return
    duration = integer(result, "durationMs")
    seconds = None if duration is None else duration / 1000
    call.text = wrap(call.tool, output, failed=failed, seconds=seconds, note=string(result, "note"))
    if failed and (code := _EXIT_CODE.search(output, len(output) - 50)):
        call.exit_code = int(code[1])
    if path := spill_path_in(output, _SPILL_NOTICE):
        call.spill, call.truncated = spill_under(folder, path, _SPILL), True


LOG_FORMAT = KimiCodeLog()
