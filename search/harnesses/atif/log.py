"""ATIF, the Harbor framework's trajectory format, to which any agent's log may be converted."""

import re
from dataclasses import replace

from grepglass.search.harnesses.claude_code.log_reader import add_details
from grepglass.search.harnesses.codex.rollout import SCRIPT_TOOL
from grepglass.search.harnesses.codex.scripts import LoggedScript, calls_made_by
from grepglass.search.harnesses.log_registry import log_formats, tool_names_of
from grepglass.search.harnesses.mini_swe_agent.log import command_in, record_run_settings
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.chat import add_api_usage
from grepglass.search.logs.fields import (
    Record,
    joined_text,
    mapping,
    mappings,
    string,
    strings,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import LogFormat
from grepglass.search.logs.session import LoggedCall

# Harbor calls every other harness by the name that we do.
_HARNESS_NAMES = {
    "mimo": "mimo-code",
    "opencode-v2": "opencode-2",
    "openhands-sdk": "openhands",
    "qwen-coder": "qwen-code",
}
_SCRIPT_HEADER = re.compile(r"(?<=\nOutput:\n)\n")
_ADDED_TO_COPILOT_REPLY = re.compile(r'\n\{"(?:detailedContent|code)": .*\}\Z')
_DEEPEST_SUBAGENT = 8
_CONVERTED = (
    "This is an ATIF trajectory, converted from the agent's own log. Each observation is taken to"
    " be what the model was sent."
)
_OTHER_FILES = "Part of this run is in other trajectory files, which are audited on their own."


class AtifLog(LogFormat):
    name = "atif"
    is_generic = True

    def recognises(self, file: LogFile) -> bool:
        return string(file.first, "schema_version").startswith("ATIF-") and "steps" in file.first

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        trajectory = file.first
        builder.id = string(trajectory, "trajectory_id") or string(trajectory, "session_id")
        builder.id = builder.id or file.stem
        _identify_agent(builder, mapping(trajectory, "agent"))
        builder.is_secondhand = True
        builder.assume(_CONVERTED)
        _add_trajectory(builder, trajectory, depth=0)

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        own_format = log_formats().get(builder.harness)
        if own_format and not own_format.is_generic:
            own_format.infer_from_calls(builder)


def _identify_agent(builder: SessionBuilder, agent: Record) -> None:
    name, extra = string(agent, "name").lower(), mapping(agent, "extra")
    builder.harness = _HARNESS_NAMES.get(name, name)
    builder.tool_names = tool_names_of(builder.harness)
    builder.version = string(agent, "version").removeprefix("unknown")
    builder.model = string(agent, "model_name")
    builder.cwd = string(extra, "cwd") or min(strings(extra, "cwds"), key=len, default="")
    builder.commit = string(mapping(extra, "git"), "commit_hash")
    branches = [string(mapping(extra, "git"), "branch"), *strings(extra, "git_branches")]
    builder.branch = next(filter(None, branches), "")
    if builder.harness == "mini-swe-agent":
        record_run_settings(builder, {}, mapping(extra, "agent_config"))


def _add_trajectory(builder: SessionBuilder, trajectory: Record, depth: int) -> None:
    """Add the steps. An embedded subagent's follow the step that refers to it."""
    embedded = mappings(trajectory, "subagent_trajectories") if depth < _DEEPEST_SUBAGENT else []
    waiting = {string(each, "trajectory_id"): each for each in embedded}
    settings, speaker = mapping(trajectory, "agent", "extra", "agent_config"), builder.subagent

    def add_subagent(subagent_id: str) -> None:
        subagent = waiting.pop(subagent_id)
        role = string(mapping(subagent, "agent"), "name")
        builder.subagent = builder.name_subagent(f"{depth}/{subagent_id}", role)
        _add_trajectory(builder, subagent, depth + 1)

    for step in builder.keep_valid(mappings(trajectory, "steps")):
        builder.subagent = speaker
        if mapping(step, "extra").get("is_sidechain"):
            # Such steps do not say which subagent took them, so none can be found missing.
            builder.subagent = "subagent"
            builder.tool_names = replace(builder.tool_names, spawners=())
        if not step.get("is_copied_context"):
            _add_step(builder, step, settings)
        for result in mappings(mapping(step, "observation"), "results"):
            for reference in mappings(result, "subagent_trajectory_ref"):
                if (subagent_id := string(reference, "trajectory_id")) in waiting:
                    add_subagent(subagent_id)
                elif reference.get("trajectory_path"):
                    builder.assume(_OTHER_FILES)
    for subagent_id in list(waiting):
        add_subagent(subagent_id)
    if trajectory.get("continued_trajectory_ref"):
        builder.assume(_OTHER_FILES)


def _add_step(builder: SessionBuilder, step: Record, settings: Record) -> None:
    text, time = joined_text(step.get("message")) or "", timestamp(step, "timestamp")
    if step.get("source") != "agent":
        add = builder.add_prompt if step.get("source") == "user" else builder.add_note
        add(text, time)
        return
    add_api_usage(builder, mapping(step, "metrics"), time)
    builder.add_words(text, time)
    builder.working_folder = string(mapping(step, "extra"), "cwd")
    requests = [
        (
            string(request, "tool_call_id"),
            string(request, "function_name"),
            request.get("arguments"),
        )
        for request in mappings(step, "tool_calls")
    ]
    types_commands = builder.harness == "mini-swe-agent" and not requests
    if types_commands and (command := command_in(text, settings)):
        requests = [(str(len(builder.calls) + 1), "bash", {"command": command})]
    calls = [call for request in requests if (call := builder.add_call(*request, time))]
    _add_results(builder, calls, mappings(mapping(step, "observation"), "results"))
    if builder.harness == "codex":
        for call in calls:
            builder.replace_event(call, _unscripted(call))


def _add_results(builder: SessionBuilder, calls: list[LoggedCall], results: list[Record]) -> None:
    for place, result in enumerate(results):
        call_id = string(result, "source_call_id")
        # A result that names no call is paired by its place, if every call has one.
        if not call_id and len(results) == len(calls):
            call_id = calls[place].id
        # Harbor adds to Claude Code's replies, and keeps each as it was sent beside that.
        kept = mapping(result, "extra", "tool_result_metadata")
        sent = mapping(kept, "raw_tool_result")
        text = joined_text((sent or result).get("content"))
        failed = sent.get("is_error") is True or mapping(result, "extra").get("success") is False
        if not call_id or text is None:
            continue
        if builder.harness == "copilot-cli":
            text = _ADDED_TO_COPILOT_REPLY.sub("", text)
        if (call := builder.add_reply(call_id, text, failed)) and sent:
            add_details(call, mapping(kept, "tool_use_result"))


def _unscripted(call: LoggedCall) -> list[LoggedCall]:
    """Give the calls that one of Codex's scripts made, or any other call as it is."""
    if call.tool != SCRIPT_TOOL:
        return [call]
    call.args = call.argument("input") or call.args
    return calls_made_by(LoggedScript(call, _SCRIPT_HEADER.split(call.text or "", 1)))


LOG_FORMAT = AtifLog()
