"""Claude Code's logs: a JSONL file for each session and subagent, or the stream printed in CI."""

import re
from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.claude_code.log_reader import BOOKKEEPING, ClaudeCodeReader
from grepglass.search.harnesses.claude_code.tokens import CHARACTERS_A_TOKEN
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import mapping, string
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, folder_named
from grepglass.search.logs.session import VariantHint
from grepglass.search.logs.shells import DefaultShells
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames
from grepglass.search.model import Call
from grepglass.search.pipeline.tool import ToolKind

_BOOKKEEPING_LINE = re.compile(rf'\{{"type": ?"(?:{"|".join(BOOKKEEPING)})"')
_READ_LIMIT = re.compile(r"exceeds maximum allowed tokens \(([1-9]\d{0,8})\)")
_SUBAGENT_LOG = "agent-*.jsonl"
_DEEPEST_SUBAGENT_FOLDER = 2
_BETWEEN_FOLDERS = re.compile("[,:]")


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
        return [log for folder in _homes(home) for log in folder.glob("projects/*/*.jsonl")]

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
        _note_read_limit(builder)
        _route_powershell_calls(builder)

    def unlisted_logs(self, file: LogFile) -> Iterable[LogFile]:
        return [log for folder in _subagent_folders(file) for log in folder.glob(_SUBAGENT_LOG)]

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterator[LogFile]:
        for folder in _subagent_folders(file):
            builder.watch(folder)
            yield from folder.glob(_SUBAGENT_LOG)
        # Before 2.1, the subagents of all a project's sessions lay beside them.
        if any(call.tool == "Task" for call in builder.calls.values()):
            yield from file.parent.glob(_SUBAGENT_LOG)


def _subagent_folders(file: LogFile) -> Iterator[LogFile]:
    """Yield the folder of a session's subagents, and those of its workflows under that."""
    folders = [file.parent / file.stem / "subagents"]
    for _ in range(_DEEPEST_SUBAGENT_FOLDER + 1):
        yield from folders
        folders = [each for folder in folders for each in folder.children() if each.is_folder()]


def _homes(home: Home) -> Iterator[LogFile]:
    """Yield each folder that may be a `~/.claude`. The desktop app makes one for each session."""
    top, settings = home.folder(""), home.folder(".config", "XDG_CONFIG_HOME")
    if named := home.environment.get("CLAUDE_CONFIG_DIR"):
        # One folder's own name may hold a separator.
        paths = dict.fromkeys([named, *map(str.strip, _BETWEEN_FOLDERS.split(named))])
        yield from map(folder_named, filter(None, paths))
    else:
        yield from (top / ".claude", *top.children(".claude[-_]*"), settings / "claude")
    for parent in (settings, home.folder("Library/Application Support")):
        yield from (parent / "Claude/local-agent-mode-sessions").matches("*/*/*/.claude")


def _variant(builder: SessionBuilder) -> VariantHint | None:
    if builder.tools and "Grep" not in builder.tools:
        return VariantHint(("claude-code.shell-search",), "the model was offered no Grep tool")
    answered = (call.tool for call in builder.calls.values() if not call.is_error)
    if builder.tools or not {"Grep", "Glob"}.isdisjoint(answered):
        return VariantHint(("claude-code",), "the model had the Grep and Glob tools")
    return None


def _note_read_limit(builder: SessionBuilder) -> None:
    """Read's limit differs between accounts, and a refusal states it."""
    for call in builder.calls.values():
        is_refused = call.is_error and call.tool == "Read"
        if is_refused and (limit := _READ_LIMIT.search(call.text or "")):
            builder.behaviour[ToolKind.READ] = {"output_limit": int(limit[1]) * CHARACTERS_A_TOKEN}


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
