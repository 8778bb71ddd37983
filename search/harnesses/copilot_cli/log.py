"""GitHub Copilot CLI's sessions: a JSONL file of events for each."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    first_string,
    integer,
    mapping,
    mappings,
    string,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import (
    Arguments,
    AttachmentKind,
    LoggedCall,
    SkipReason,
    VariantHint,
)
from grepglass.search.logs.shells import DefaultShells
from grepglass.search.logs.spills import spill_path_in, spill_under, temp_folder
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames
from grepglass.search.model import Call

_BOOKKEEPING = re.compile(
    r"(?:assistant|external_tool|hook|permission|session|skill|subagent|system|tool)\.|abort"
)
_BOOKKEEPING_LINE = re.compile(r'\{"type":"(?:hook\.|system\.message|assistant\.turn_)')
_WORKSPACE_FOLDER = re.compile(r"^cwd: (.+)", re.MULTILINE)
_SPILL_NOTICE = re.compile(r"\AOutput too large to read at once .*Saved to: (.+)")
_EXIT_CODE = re.compile(r"with exit code (\d{1,3})>\Z")
_OWN_REQUESTS = (None, "conversation-agent", "conversation-subagent", "conversation-user")
_GREP_TOOLS = ("grep", "rg")
_FAILURES_REBUILT = (
    "Copilot CLI logs only a label for a failed search or view, so those replies are put back in"
    " the words of today's release."
)


class CopilotToolNames(ToolNames):
    """Also translates `str_replace_editor`, which older releases had in place of `view`."""

    def calls_to_replay(self, tool: str, args: Arguments) -> tuple[Call, ...]:
        if (
            tool == "str_replace_editor"
            and not isinstance(args, str)
            and args.get("command") == "view"
        ):
            return (Call("view", {name: args[name] for name in args if name != "command"}),)
        return super().calls_to_replay(tool, args)


class CopilotCliLog(LogFormat):
    name = "copilot-cli"
    tools = CopilotToolNames(
        editors=("edit", "create", "str_replace", "insert", "str_replace_editor"),
        patchers=("apply_patch",),
        spawners=("task",),
        renamed={"powershell": "bash"},
        renamed_arguments={tool: {"path": "paths"} for tool in (*_GREP_TOOLS, "glob")},
    )
    default_shells = DefaultShells(mac="bash", windows="powershell")

    def locate(self, home: Home) -> Iterable[LogFile]:
        sessions = home.folder(".copilot", "COPILOT_HOME") / "session-state"
        return sessions.glob("*/events.jsonl") + sessions.glob("*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        kinds = ("session.start", "tool.execution_start")
        return any(r.get("type") in kinds and mapping(r, "data") for r in file.head)

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail:
        if folder := _WORKSPACE_FOLDER.search((file.parent / "workspace.yaml").text() or ""):
            builder.cwd = folder[1].strip().strip("'\"")
        return Tail(file, builder, partial(_add, builder), _BOOKKEEPING_LINE)

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        for call in builder.calls.values():
            if call.is_error and call.text and (sent := _failure_as_sent(call, call.text)):
                call.text = sent
                builder.assume(_FAILURES_REBUILT)
        _settle_tool_set(builder)


def _add(builder: SessionBuilder, event: Record) -> None:
    kind, data, time = string(event, "type"), mapping(event, "data"), timestamp(event, "timestamp")
    builder.subagent = _subagent_of(builder, event)
    if kind == "user.message":
        typed = string(data, "content")
        builder.add_prompt(typed, time)
        builder.add_note(string(data, "transformedContent").replace(typed, "", 1), time)
    elif kind == "assistant.message":
        builder.model = builder.model or string(data, "model")
        builder.add_words(string(data, "content"), time)
        for request in mappings(data, "toolRequests"):
            _add_call(builder, request, time)
    elif kind == "tool.execution_start":
        if string(data, "toolCallId") not in builder.calls:
            _add_call(builder, data, time)
    elif kind == "tool.execution_complete":
        _add_result(builder, data)
    elif kind == "session.start":
        _identify(builder, data)
    elif kind in ("session.resume", "session.context_changed"):
        context = mapping(data, "context") or data
        builder.working_folder = string(context, "cwd") or builder.working_folder
        builder.current_branch = string(context, "branch") or builder.current_branch
    elif _BOOKKEEPING.match(kind):
        _add_context(builder, kind, data, time)
    else:
        builder.skip(SkipReason.UNKNOWN)


def _add_context(builder: SessionBuilder, kind: str, data: Record, time: float | None) -> None:
    if kind == "session.usage_record":
        usage = mapping(data, "usage")
        if usage.get("interactionType") in _OWN_REQUESTS:
            sent = integer(usage, "inputTokens") or 0
            builder.add_request(None, time, sent, integer(usage, "outputTokens"))
    elif kind == "session.compaction_complete" and data.get("success") is not False:
        builder.compact(time, summary=string(data, "summaryContent"))
    elif kind == "system.notification":
        builder.add_attachment(AttachmentKind.LATE_OUTPUT, string(data, "content"), time)
    elif kind == "skill.invoked":
        builder.add_attachment(
            AttachmentKind.FILE, string(data, "content"), time, string(data, "path")
        )


def _identify(builder: SessionBuilder, start: Record) -> None:
    context = mapping(start, "context")
    builder.id = string(start, "sessionId")
    builder.version = string(start, "copilotVersion")
    builder.model = string(start, "selectedModel")
    builder.started = timestamp(start, "startTime")
    builder.cwd = string(context, "cwd") or builder.cwd
    builder.branch = string(context, "branch")
    builder.commit = string(context, "headCommit")


def _subagent_of(builder: SessionBuilder, event: Record) -> str | None:
    task_id = string(mapping(event, "data"), "parentToolCallId") or string(event, "agentId")
    if not task_id or string(event, "type").startswith("subagent."):
        return None
    task = builder.calls.get(task_id)
    return builder.name_subagent(task_id, task.argument("agent_type") if task else "")


def _add_call(builder: SessionBuilder, request: Record, time: float | None) -> None:
    tool = first_string(request, "name", "toolName") or ""
    builder.add_call(string(request, "toolCallId"), tool, request.get("arguments"), time)


def _add_result(builder: SessionBuilder, outcome: Record) -> None:
    result, failed = mapping(outcome, "result"), outcome.get("success") is False
    text = string(mapping(outcome, "error"), "message") if failed else string(result, "content")
    call = builder.add_reply(string(outcome, "toolCallId"), text, failed)
    if call is None:
        return
    # For an empty view, the log has the diff that was drawn on the screen.
    if call.tool == "view" and text.startswith("\ndiff --git ") and _is_only_for_screen(result):
        call.text = ""
    call.exit_code = integer(mapping(outcome, "shellExecution"), "exitCode")
    if call.exit_code is None and (code := _EXIT_CODE.search(text[-40:])):
        call.exit_code = int(code[1])
    if path := spill_path_in(text, _SPILL_NOTICE):
        tail = r"\d+-copilot-tool-output-[\w-]+\.txt"
        call.spill, call.truncated = spill_under(temp_folder(), path, tail), True


def _is_only_for_screen(result: Record) -> bool:
    return result.get("detailedContent") in (None, result.get("content"))


def _failure_as_sent(call: LoggedCall, label: str) -> str | None:
    """Rebuild the words that the model got, if the log has only a label for them."""
    if call.tool not in (*_GREP_TOOLS, "glob", "view"):
        return None
    if label.startswith('"'):
        return f"Invalid input: {label}"
    if call.tool != "view":
        return f"Error: {label}"
    lines = None if isinstance(call.args, str) else call.args.get("view_range")
    match label, lines:
        case "Path does not exist", _:
            return f"Path {call.argument('path')} does not exist. Please provide a valid path."
        case "view_range out of bounds", [int(start), *_]:
            # The model was also told the file's length, which the log does not have.
            return f"Invalid view_range: start line ({start}) is beyond the end of the file."
        case "Invalid view_range", [int(start), *_] if start < 1:
            return f"{label}: start line ({start}) must be greater than or equal to 1."
        case "Invalid view_range", [int(start), int(end)]:
            return (
                f"{label}: end line ({end}) must be greater than or equal to start line ({start})."
            )
    return None


def _settle_tool_set(builder: SessionBuilder) -> None:
    """Choose the profile by the tools' names. A change of model can bring both names for grep."""
    used = {call.tool for call in builder.calls.values()}
    if "powershell" in used:
        builder.shell = "powershell"
    elif "bash" in used:
        builder.shell = "bash"
    if "grep" in used:
        builder.variant = VariantHint(("copilot-cli",), "the model's search tool was called grep")
        for call in builder.calls.values():
            if call.tool == "rg":
                call.replay = tuple(replace(each, tool="grep") for each in call.replay)
    elif not used.isdisjoint(("rg", "apply_patch")):
        builder.variant = VariantHint(("copilot-cli.gpt",), "the model had the tools of GPT models")


LOG_FORMAT = CopilotCliLog()
