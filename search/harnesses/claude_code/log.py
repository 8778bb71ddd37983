"""Claude Code's logs: a JSONL file for each session and subagent, or the stream printed in CI."""

import re
from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.claude_code.log_reader import BOOKKEEPING, ClaudeCodeReader
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import mapping, string
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import VariantHint
from grepglass.search.logs.shells import DefaultShells
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames
from grepglass.search.model import Call

_BOOKKEEPING_LINE = re.compile(rf'\{{"type": ?"(?:{"|".join(BOOKKEEPING)})"')
_DEEPEST_SUBAGENT_FOLDER = 2


class ClaudeCodeLog(LogFormat):
    name = "claude-code"
    tools = ToolNames(
        editors=("Edit", "MultiEdit", "Write", "NotebookEdit"),
        spawners=("Task", "Agent", "Workflow"),
        renamed={"View": "Read", "GrepTool": "Grep", "GlobTool": "Glob"},
        renamed_arguments={"Grep": {"include": "glob"}},
    )
    default_shells = DefaultShells(mac="zsh", windows="bash")

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".claude", "CLAUDE_CONFIG_DIR").glob("projects/*/*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        return any(
            string(record, "type") in ("user", "assistant")
            and "content" in mapping(record, "message")
            for record in file.head
        )

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail:
        tail = Tail(file, builder, ClaudeCodeReader(file, builder).add, _BOOKKEEPING_LINE)
        if builder.parent:
            builder.role = string((file.parent / f"{file.stem}.meta.json").first, "agentType")
        return tail

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        builder.variant = _variant(builder)
        _route_powershell_calls(builder)

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterator[LogFile]:
        folders = [file.parent / file.stem / "subagents"]
        for _ in range(_DEEPEST_SUBAGENT_FOLDER + 1):
            for folder in folders:
                builder.watch(folder)
                yield from folder.glob("agent-*.jsonl")
            folders = [each for folder in folders for each in folder.children() if each.is_folder()]
        # Before 2.1, the subagents of all a project's sessions lay beside them.
        if any(call.tool == "Task" for call in builder.calls.values()):
            yield from file.parent.glob("agent-*.jsonl")


def _variant(builder: SessionBuilder) -> VariantHint | None:
    if builder.tools and "Grep" not in builder.tools:
        return VariantHint(("claude-code.shell-search",), "the model was offered no Grep tool")
    answered = (call.tool for call in builder.calls.values() if not call.is_error)
    if builder.tools or not {"Grep", "Glob"}.isdisjoint(answered):
        return VariantHint(("claude-code",), "the model had the Grep and Glob tools")
    return None


def _route_powershell_calls(builder: SessionBuilder) -> None:
    """Treat the PowerShell tool as the session's shell, unless Bash was used as well."""
    calls = [call for call in builder.calls.values() if call.tool == "PowerShell"]
    if not calls:
        return
    if any(call.tool == "Bash" for call in builder.calls.values()):
        builder.assume("The agent used both Bash and PowerShell. Only its Bash calls are checked.")
        return
    builder.shell = "powershell"
    for call in calls:
        call.replay = tuple(Call("Bash", each.args) for each in call.replay)


LOG_FORMAT = ClaudeCodeLog()
