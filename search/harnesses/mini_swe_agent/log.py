"""mini-swe-agent's trajectories: one JSON document a run, in format 1 or 1.1."""

import re
from collections.abc import Iterable

from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.mini_swe_agent.bash import unwrap_json, unwrap_tags
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.chat import add_api_usage, add_chat_message
from grepglass.search.logs.fields import Record, joined_text, mapping, mappings, string, timestamp
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import LoggedCall, VariantHint
from grepglass.search.pipeline.tool import ToolKind

_DEFAULT_COMMAND_BLOCK = re.compile(r"```bash\s*\n(.*?)\n```", re.DOTALL)
_OTHER_COMMAND_BLOCKS = {
    "```mswea_bash_command": re.compile(r"```mswea_bash_command\s*\n(.*?)\n```", re.DOTALL),
    "<mswea_bash_command>": re.compile(r"<mswea_bash_command>(.*?)</mswea_bash_command>", re.S),
    "<bash_code>": re.compile(r"<bash_code>(.*?)</bash_code>", re.DOTALL),
}
# The run's template is read for its numbers. It is never rendered.
_LENGTH_TEST = re.compile(r"output\s*\|\s*length\s*(<=|<|>=|>)\s*(\d{1,9})")
_HEAD = re.compile(r"output\[\s*0?\s*:\s*(\d{1,9})\s*\]")
_TAIL = re.compile(r"output\[\s*-(\d{1,9})\s*:\s*\]")
_TASK = re.compile(r"\{\{\s*task\s*\}\}")
_NO_SETTINGS = "The run's settings are not in the log, so the usual cut is assumed."


class MiniSweAgentLog(LogFormat):
    name = "mini-swe-agent"

    def locate(self, home: Home) -> Iterable[LogFile]:
        if home.environment.get("MSWEA_GLOBAL_CONFIG_DIR"):
            return home.folder("", "MSWEA_GLOBAL_CONFIG_DIR").glob("*.traj.json")
        parents = (
            home.folder(".config", "XDG_CONFIG_HOME"),
            home.folder("Library/Application Support"),
        )
        return [file for parent in parents for file in parent.glob("mini-swe-agent/*.traj.json")]

    def recognises(self, file: LogFile) -> bool:
        return string(file.first, "trajectory_format").startswith("mini-swe-agent")

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        run = file.first
        if not self.recognises(file):
            return
        info, config = mapping(run, "info"), mapping(run, "info", "config")
        builder.id = string(run, "instance_id") or file.stem
        builder.version = string(info, "mini_version")
        builder.model = string(mapping(config, "model"), "model_name")
        builder.cwd = string(mapping(config, "environment"), "cwd")
        record_run_settings(builder, mapping(config, "model"), mapping(config, "agent"))
        messages = mappings(run, "messages")
        if (
            info.get("exit_status") == "Submitted"
            and messages
            and messages[-1].get("role") == "user"
        ):
            # The last message is the submission, which the model was never sent.
            messages.pop()
        _add_messages(builder, messages, mapping(config, "agent"))

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        builder.shell = "bash"
        for call in builder.calls.values():
            output = unwrap_tags(call.text or "") or unwrap_json(call.text or "")
            call.exit_code = output.status if output else None


def record_run_settings(builder: SessionBuilder, model: Record, agent: Record) -> None:
    """Take the wording and the cut of replies from the template in the run's own settings."""
    template = string(model, "observation_template") or string(agent, "action_observation_template")
    if not template:
        builder.assume(_NO_SETTINGS)
        return
    limit = None
    if test := _LENGTH_TEST.search(template):
        limit = int(test[2]) + 1 if test[1] in ("<=", ">") else int(test[2])
    head, tail = (number_in(pattern.search(template)) or 0 for pattern in (_HEAD, _TAIL))
    builder.variant = VariantHint(
        ("mini-swe-agent.json-replies" if "tojson" in template else "mini-swe-agent",),
        "the run's own settings",
    )
    builder.behaviour[ToolKind.SHELL] = {"output_limit": limit, "kept_ends": (head, tail)}


def command_in(text: str, agent: Record) -> str | None:
    """Give the command in a model's message. mini-swe-agent runs it only if there is just one."""
    # The run's own regex is not run, since a log is untrusted. It picks among those that ship.
    own = string(agent, "action_regex") or string(agent, "system_template")
    known = (block for mark, block in _OTHER_COMMAND_BLOCKS.items() if mark in own)
    commands = next(known, _DEFAULT_COMMAND_BLOCK).findall(text)
    return commands[0].strip() if len(commands) == 1 else None


def _add_messages(builder: SessionBuilder, messages: list[Record], agent: Record) -> None:
    previous_role = None
    for message in builder.keep_valid(messages):
        role, text = message.get("role"), joined_text(message.get("content")) or ""
        time, latest = _time_of(message), builder.events[-1] if builder.events else None
        add_api_usage(builder, mapping(message, "extra", "response", "usage"), time)
        if role == "assistant" and not message.get("tool_calls"):
            builder.add_words(text, time)
            if command := _typed_command(message, text, agent):
                builder.add_call(str(len(builder.calls) + 1), "bash", {"command": command}, time)
        elif role != "user":
            add_chat_message(builder, message, time)
        elif isinstance(latest, LoggedCall) and latest.text is None:
            builder.add_reply(latest.id, text)
        elif previous_role != "assistant" and not _is_format_error(message):
            builder.title = builder.title or _task_in(text, agent)
            builder.add_prompt(text, time)
        else:
            builder.add_note(text, time)
        previous_role = role


def _typed_command(message: Record, text: str, agent: Record) -> str | None:
    """Give the command that the model wrote in its text. Format 1.1 also logs it apart."""
    if actions := mappings(mapping(message, "extra"), "actions"):
        return string(actions[0], "command")
    return command_in(text, agent)


def _is_format_error(message: Record) -> bool:
    return mapping(message, "extra").get("interrupt_type") == "FormatError"


def _task_in(prompt: str, agent: Record) -> str:
    """Drop the words that the run's template puts before the task."""
    return prompt.removeprefix(_TASK.split(string(agent, "instance_template"))[0])


def _time_of(message: Record) -> float | None:
    extra = mapping(message, "extra")
    logged = timestamp(message, "timestamp") or timestamp(extra, "timestamp")
    return logged or timestamp(mapping(extra, "response"), "created")


LOG_FORMAT = MiniSweAgentLog()
