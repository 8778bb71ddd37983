"""Reads the records of a Codex rollout, of any release, into a session."""

import json
import math
import re

from grepglass.search.harnesses.codex.log_tools import command_line, recorded_edits, shell_call
from grepglass.search.harnesses.codex.rollout_context import ThreadContext
from grepglass.search.harnesses.codex.scripts import LoggedScript, ScriptStep, calls_made_by
from grepglass.search.harnesses.codex.wrapper import ALLOWANCE, fit_parts
from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    first_string,
    integer,
    joined_text,
    mapping,
    mappings,
    string,
    strings,
    text_parts,
    timestamp,
)
from grepglass.search.logs.folders import plain_folder
from grepglass.search.logs.hooks import note_rewrite
from grepglass.search.logs.session import AttachmentKind, LoggedCall, SkipReason
from grepglass.search.logs.shells import shell_named
from grepglass.search.model import BYTES_PER_TOKEN
from grepglass.search.pipeline.tool import ToolKind

SCRIPT_TOOL = "exec"

_BOOKKEEPING = ("token_usage_record", "inter_agent_communication_metadata")
_BOOKKEEPING_ITEMS = ("reasoning", "ghost_snapshot", "additional_tools", "compaction")
_USEFUL_EVENTS = (
    "item_completed",
    "exec_command_end",
    "patch_apply_end",
    "token_count",
    "thread_rolled_back",
)
BOOKKEEPING_LINE = re.compile(
    r'\{"timestamp": ?"[^"]*", ?(?:"ordinal": ?\d+, ?)?"type": ?"(?:'
    rf'(?:{"|".join(_BOOKKEEPING)})"'
    rf'|event_msg", ?"payload": ?\{{"type": ?"(?!{"|".join(_USEFUL_EVENTS)})'
    rf'|response_item", ?"payload": ?\{{"type": ?"(?:{"|".join(_BOOKKEEPING_ITEMS)})")'
)
"""Matches the start of a line that need not be parsed."""

_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_JSON_EXIT_CODE = re.compile(r'"metadata": ?\{"exit_code": ?(-?\d{1,9})')


class RolloutReader:
    """Adds a thread's records to a builder, in order. Call `finish` after the last."""

    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self._is_identified = False
        self._context = ThreadContext(builder)
        self._scripts: dict[str, LoggedScript] = {}
        self._changed_scripts: dict[int, LoggedScript] = {}
        self._latest_script: LoggedScript | None = None

    def add(self, record: Record) -> None:
        builder, kind, payload = self._builder, record.get("type"), mapping(record, "payload")
        time = timestamp(record, "timestamp")
        self._context.note_time(time)
        if kind == "response_item":
            self._add_item(payload, record)
        elif kind == "event_msg":
            self._add_event(payload, time)
        elif kind == "compacted":
            self._context.add_compaction(payload, time)
        elif kind == "turn_context":
            builder.working_folder = string(payload, "cwd")
            builder.cwd = builder.cwd or builder.working_folder
            builder.model = string(payload, "model") or builder.model
            policy = mapping(payload, "truncation_policy")
            unit = BYTES_PER_TOKEN if policy.get("mode") == "tokens" else 1
            self._note_output_limit((integer(policy, "limit") or 0) * unit)
        elif kind == "world_state":
            local = mapping(payload, "state", "environments", "environments", "local")
            builder.shell = builder.shell or shell_named(string(local, "shell"))
        elif kind == "session_meta":
            self._identify(payload, time)
        elif kind is None:
            self._add_early_record(record)
        elif kind not in _BOOKKEEPING:
            self._add_item(record, record)

    def finish(self) -> None:
        """Replace each script by the calls that it made. More records may be added after this."""
        for script in self._changed_scripts.values():
            self._builder.replace_event(script.call, calls_made_by(script))
        self._changed_scripts.clear()

    def _note_output_limit(self, size: int) -> None:
        if size > 0:
            self._builder.behaviour[ToolKind.SHELL] = {"output_limit": size}

    def _add_event(self, event: Record, time: float | None) -> None:
        kind = event.get("type")
        if kind == "token_count":
            self._context.add_token_count(mapping(event, "info"), time)
        elif kind == "thread_rolled_back":
            self._context.turns.undo(integer(event, "num_turns") or 0, time)
        else:
            self._add_step(mapping(event, "item") if kind == "item_completed" else event)

    def _add_early_record(self, record: Record) -> None:
        """The first releases wrote a bare header and bare items, or one JSON document."""
        if "session" in record:
            self._identify(mapping(record, "session"))
            for item in mappings(record, "items"):
                self._add_item(item, item)
        elif "id" in record:
            self._identify(record)
        elif "record_type" not in record:
            self._builder.skip(SkipReason.UNKNOWN)

    def _identify(self, meta: Record, time: float | None = None) -> None:
        builder, git = self._builder, mapping(meta, "git")
        # A fork repeats its source's header after its own, and a resumed thread its own.
        if self._is_identified:
            if meta.get("id") == builder.id:
                builder.current_branch = string(git, "branch") or builder.current_branch
            else:
                self._context.begin_copy(time)
            return
        self._is_identified = True
        builder.id = string(meta, "id") or builder.id
        builder.is_continuation = bool(meta.get("history_base"))
        builder.cwd = string(meta, "cwd")
        builder.version = string(meta, "cli_version")
        builder.started = timestamp(meta, "timestamp")
        builder.commit = string(git, "commit_hash")
        builder.branch = string(git, "branch")
        if "subagent" in mapping(meta, "source"):
            spawn = mapping(meta, "source", "subagent", "thread_spawn")
            builder.parent = string(meta, "parent_thread_id") or string(spawn, "parent_thread_id")
            builder.role = string(meta, "agent_role") or string(spawn, "agent_role")

    def _add_item(self, item: Record, record: Record) -> None:
        builder, kind, time = self._builder, item.get("type"), timestamp(record, "timestamp")
        if kind in _OUTPUTS:
            limit = integer(mapping(record, "metadata"), "fallback_token_limit_override")
            if limit:
                # The logged limit is for a whole reply. The limit on the command's output is a
                # little lower.
                self._note_output_limit(math.floor(limit / ALLOWANCE + 1e-6) * BYTES_PER_TOKEN)
            self._add_output(item, limit)
        elif kind in _CALLS:
            self._add_call(item, time)
        elif kind == "message":
            self._context.add_message(item, time)
        elif kind == "agent_message" and builder.parent:
            builder.add_prompt(joined_text(item.get("content")), time)
        elif kind == "agent_message":
            builder.add_attachment(
                AttachmentKind.LATE_OUTPUT, joined_text(item.get("content")), time
            )
        elif kind == "web_search_call":
            # The provider runs it, and its results never reach the log.
            self._context.note_answer(time)
            builder.add_call(string(item, "id"), "web_search", item.get("action"), time)
        elif kind == "tool_search_output":
            builder.add_reply(string(item, "call_id"), json.dumps(item.get("tools")))
        elif kind not in _BOOKKEEPING_ITEMS:
            builder.skip(SkipReason.UNKNOWN)

    def _add_call(self, item: Record, time: float | None) -> None:
        call_id = string(item, "call_id") or string(item, "id")
        tool = string(item, "name") or string(item, "type").removesuffix("_call")
        args = item.get("arguments", item.get("input", item.get("action")))
        self._context.note_answer(time)
        call = self._builder.add_call(call_id, tool, args, time)
        if call and tool == SCRIPT_TOOL:
            self._latest_script = self._scripts[call_id] = LoggedScript(call)
            self._changed_scripts[id(call)] = self._latest_script

    def _add_output(self, item: Record, token_limit: int | None) -> None:
        output = item.get("output")
        if type(output) is dict:
            output = output.get("content")
        logged = text_parts(output)
        parts = [part for part in logged or () if part]
        # Codex cuts a script's reply once more after logging it, so we make that cut here.
        sent = fit_parts(parts, token_limit) if token_limit and type(output) is list else parts
        text = None if logged is None else "\n".join(sent)
        call = self._builder.add_reply(string(item, "call_id"), text)
        if call is None or text is None:
            return
        if (script := self._scripts.get(call.id)) and script.call is call:
            self._changed_scripts[id(call)] = script
            script.parts = logged if logged and sent == parts else sent
            call.is_error = text.startswith("Script failed")
        elif call.tool == "apply_patch":
            call.is_error = "Success." not in text[:200]
        elif call.exit_code is None:
            call.exit_code = _exit_code(text)

    def _add_step(self, step: Record) -> None:
        """Note a command that ran, or a patch that was applied.

        A step whose id is not that of a call was taken by the latest script.
        """
        builder, kind, script = self._builder, step.get("type"), self._latest_script
        direct = builder.calls.get(string(step, "call_id") or string(step, "id"))
        is_scripted = direct is None
        if kind in ("CommandExecution", "exec_command_end") and step.get("source") != "user_shell":
            argv = strings(step, "command")
            builder.shell = builder.shell or shell_named(argv[0] if argv else "")
            if direct and argv and kind == "CommandExecution":
                self._note_command(direct, command_line(argv))
            elif script and is_scripted and argv:
                folder = plain_folder(string(step, "cwd"))
                call = shell_call(command_line(argv), "" if folder == script.call.cwd else folder)
                output = first_string(step, "aggregated_output")
                self._changed_scripts[id(script.call)] = script
                script.commands.append(
                    ScriptStep(call.tool, call.args, output, integer(step, "exit_code"))
                )
        elif script and is_scripted and _is_applied_patch(step):
            self._changed_scripts[id(script.call)] = script
            script.edits += recorded_edits(mapping(step, "changes"))

    def _note_command(self, call: LoggedCall, line: str) -> None:
        """Note a hook's rewrite, if the line that ran is not the one that the model wrote."""
        typed = call.argument("cmd")
        # Codex itself puts a line before a PowerShell command.
        if typed and not line.endswith(f"\n{typed}") and not isinstance(call.args, str):
            note_rewrite(self._builder, call, {**call.args, "cmd": line})


def _is_applied_patch(step: Record) -> bool:
    has_succeeded = step.get("status") == "completed" or step.get("success") is True
    return has_succeeded and step.get("type") in ("FileChange", "patch_apply_end")


def _exit_code(text: str) -> int | None:
    if text.startswith('{"output"'):
        found = _JSON_EXIT_CODE.search(text, len(text) - 100)
    else:
        found = _EXIT_CODE.search(text, 0, max(text.find("\nOutput:"), 0))
    return number_in(found)
