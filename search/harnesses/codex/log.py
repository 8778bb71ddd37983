"""Codex's rollouts: one JSONL file a thread, filed by date."""

import re
import shlex
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import PurePosixPath
from urllib.parse import unquote

from grepglass.search.harnesses.codex.wrapper import fit_parts
from grepglass.search.logs.builder import PendingCall, SessionBuilder
from grepglass.search.logs.edits import ApplyPatch, FileEdit, UnknownEdit
from grepglass.search.logs.fields import (
    Record,
    integer,
    joined_text,
    moment,
    string,
    strings,
    table,
    tables,
    text_parts,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, ToolNames
from grepglass.search.logs.session import Arguments, SkipReason, VariantHint
from grepglass.search.model import Call

_ROLLOUT = "rollout-*.json*"
_BOOKKEEPING = ("world_state", "token_usage_record", "compacted")
_QUIET_ITEMS = (
    "reasoning",
    "ghost_snapshot",
    "additional_tools",
    "compaction",
    "web_search_call",
    "tool_search_call",
    "tool_search_output",
)
_BOOKKEEPING_LINE = re.compile(
    r'\{"timestamp": ?"[^"]*", ?(?:"ordinal": ?\d+, ?)?"type": ?"(?:'
    rf'(?:{"|".join(_BOOKKEEPING)})"'
    r'|event_msg", ?"payload": ?\{"type": ?"(?!item_completed")'
    rf'|response_item", ?"payload": ?\{{"type": ?"(?:{"|".join(_QUIET_ITEMS)})")'
)
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = tuple(f"{kind}_output" for kind in _CALLS)
_SHELL_TOOLS = ("shell", "shell_command", "local_shell", "container.exec")
_SHELLS = ("sh", "bash", "zsh", "dash")
_SCRIPT_TOOL = "exec"
_PRINTS_ONE_RESULT = re.compile(r"(?:(?!\btext\().)*text\(\w+(?:\.output)?\);?\s*", re.DOTALL)
# The harness's own context travels as user messages.
_CONTEXT = re.compile(r"\s*(?:<([a-z]+_[a-z_]+)>|# AGENTS\.md instructions)")
_CONTEXT_CWD = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: (.+)")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_JSON_EXIT_CODE = re.compile(r'"metadata": ?\{"exit_code": ?(-?\d{1,9})')
_OPENAI_MODEL = re.compile(r"(?:.*/)?(?:gpt-(?!oss)|codex|o\d)")
_SHELL_PATCH = re.compile(
    r"(?:\w*sh\n-l?c\n)?\s*apply_patch\b[^\n]*?\n?(\*\*\* Begin Patch.*?\n\*\*\* End Patch)",
    re.DOTALL,
)
_DAYS_OF_SUBAGENTS = 60


class CodexLog(LogFormat):
    harness = "codex"
    tools = ToolNames(patches={"apply_patch": "input"})

    def locate(self, home: Home) -> Iterable[LogFile]:
        base = home.folder(".codex", "CODEX_HOME")
        folders = ("sessions/*/*/*", "sessions", "archived_sessions")
        return [file for folder in folders for file in base.glob(f"{folder}/{_ROLLOUT}")]

    def recognises(self, file: LogFile) -> bool:
        first = file.first
        return (
            any(r.get("type") in ("session_meta", "response_item") for r in file.head)
            or {"id", "timestamp", "instructions"} <= first.keys()
            or ("id" in table(first, "session") and "items" in first)
        )

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        reader = _Reader(draft)
        for record in draft.records(file, _BOOKKEEPING_LINE):
            reader.add(record)
        draft.variant = _variant(draft)

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterator[LogFile]:
        for folder in _folders_in_use(file, draft):
            draft.watch(folder)
            yield from (other for other in folder.glob(_ROLLOUT) if "subagent" in other.opening)

    def replay(self, tool: str, args: Arguments) -> tuple[Call, ...]:
        if tool not in _SHELL_TOOLS or isinstance(args, str):
            return super().replay(tool, args)
        command = string(args, "command") or _command_line(strings(args, "command"))
        return _exec_command(command, string(args, "workdir") or string(args, "working_directory"))

    def requested_edits(self, tool: str, args: Arguments) -> tuple[FileEdit, ...]:
        if tool in (*_SHELL_TOOLS, "exec_command") and not isinstance(args, str):
            # Models also hand patches to the shell, where Codex picks them up.
            line = string(args, "cmd") or string(args, "command")
            found = _SHELL_PATCH.match(line or "\n".join(strings(args, "command")))
            return (ApplyPatch(found[1]),) if found else ()
        return super().requested_edits(tool, args)


class _Reader:
    def __init__(self, draft: SessionBuilder) -> None:
        self._draft = draft
        self._identified = False
        self._script: PendingCall | None = None

    def add(self, record: Record) -> None:
        draft, kind, payload = self._draft, record.get("type"), table(record, "payload")
        if kind == "response_item":
            self._add_item(payload, record)
        elif kind == "event_msg":
            self._add_step(table(payload, "item"))
        elif kind == "turn_context":
            draft.working_folder = string(payload, "cwd")
            draft.cwd = draft.cwd or draft.working_folder
            draft.model = string(payload, "model") or draft.model
        elif kind == "session_meta":
            self._identify(payload)
        elif kind is None:
            self._add_early_record(record)
        elif kind not in _BOOKKEEPING:
            self._add_item(record, record)

    def _add_early_record(self, record: Record) -> None:
        """The first releases wrote a bare header and bare items, or one JSON document."""
        if "session" in record:
            self._identify(table(record, "session"))
            for item in tables(record, "items"):
                self._add_item(item, item)
        elif "id" in record:
            self._identify(record)
        elif "record_type" not in record:
            self._draft.skip(SkipReason.UNKNOWN)

    def _identify(self, meta: Record) -> None:
        # A fork repeats its source's header after its own.
        if self._identified:
            return
        draft, self._identified = self._draft, True
        draft.id = string(meta, "id") or draft.id
        draft.cwd = string(meta, "cwd")
        draft.version = string(meta, "cli_version")
        draft.started = moment(meta, "timestamp")
        draft.commit = string(table(meta, "git"), "commit_hash")
        draft.branch = string(table(meta, "git"), "branch")
        if "subagent" in table(meta, "source"):
            spawn = table(meta, "source", "subagent", "thread_spawn")
            draft.parent = string(meta, "parent_thread_id") or string(spawn, "parent_thread_id")
            draft.role = string(meta, "agent_role") or string(spawn, "agent_role")

    def _add_item(self, item: Record, record: Record) -> None:
        kind = item.get("type")
        if kind in _OUTPUTS:
            self._add_output(
                item, integer(table(record, "metadata"), "fallback_token_limit_override")
            )
        elif kind in _CALLS:
            self._add_call(item, moment(record, "timestamp"))
        elif kind == "message":
            self._add_message(item, moment(record, "timestamp"))
        elif kind not in _QUIET_ITEMS:
            self._draft.skip(SkipReason.UNKNOWN)

    def _add_call(self, item: Record, time: float | None) -> None:
        call_id, tool = string(item, "call_id") or string(item, "id"), string(item, "name")
        if item["type"] == "local_shell_call":
            tool, args = "local_shell", item.get("action")
        else:
            args = item.get("arguments", item.get("input"))
        call = self._draft.call(call_id, tool, args, time)
        if call and tool == _SCRIPT_TOOL:
            call.replay, self._script = (), call
            call.is_reworded = not _PRINTS_ONE_RESULT.fullmatch(str(args))

    def _add_output(self, item: Record, token_limit: int | None) -> None:
        output = item.get("output")
        if type(output) is dict:
            output = output.get("content")
        text = joined_text(output)
        if type(output) is list:
            parts = [part for part in text_parts(output) or () if part]
            # The log has the reply from before its last cut.
            text = "\n".join(fit_parts(parts, token_limit) if token_limit else parts)
        call = self._draft.answer(string(item, "call_id"), text)
        if call is None or text is None:
            return
        if call.tool == _SCRIPT_TOOL:
            call.is_error = text.startswith("Script failed")
        elif call.tool == "apply_patch":
            call.is_error = "Success." not in text[:200]
        elif call.exit_code is None:
            call.exit_code = _exit_code(text)

    def _add_message(self, item: Record, time: float | None) -> None:
        draft, role = self._draft, item.get("role")
        for text in text_parts(item.get("content")) or ():
            if role == "assistant":
                draft.words(text, time)
            elif role == "user" and not _CONTEXT.match(text):
                draft.prompt(text, time)
            elif not draft.cwd and (cwd := _CONTEXT_CWD.search(text)):
                draft.cwd = cwd[1] or cwd[2]

    def _add_step(self, item: Record) -> None:
        """What a script did. Its steps have ids of their own, so they belong to the last script."""
        script, kind = self._script, item.get("type")
        if script is None or string(item, "id") in self._draft.calls:
            return
        if kind == "CommandExecution" and item.get("source") != "user_shell":
            folder = _folder_of(string(item, "cwd"))
            command = _command_line(strings(item, "command"))
            earlier = script.replay or ()
            script.replay = earlier + _exec_command(command, "" if folder == script.cwd else folder)
            script.exit_code = None if earlier else integer(item, "exit_code")
        elif kind == "FileChange" and item.get("status") == "completed":
            script.edits += tuple(map(UnknownEdit, table(item, "changes")))


def _exec_command(command: str, workdir: str) -> tuple[Call, ...]:
    args = {"cmd": command, "workdir": workdir} if workdir else {"cmd": command}
    return (Call("exec_command", args),) if command else ()


def _command_line(argv: list[str]) -> str:
    if len(argv) == 3 and PurePosixPath(argv[0]).name in _SHELLS and argv[1] in ("-c", "-lc"):
        return argv[2]
    return shlex.join(argv)


def _folder_of(url: str) -> str:
    return unquote(url.removeprefix("file://")) if url.startswith("file://") else url


def _exit_code(text: str) -> int | None:
    if text.startswith('{"output"'):
        found = _JSON_EXIT_CODE.search(text, len(text) - 100)
    else:
        found = _EXIT_CODE.search(text, 0, max(text.find("\nOutput:"), 0))
    return int(found[1]) if found else None


def _folders_in_use(file: LogFile, draft: SessionBuilder) -> Iterator[LogFile]:
    """The rollout's folder, and those of the later days on which the thread was active."""
    yield file.parent
    try:
        filed = date(*map(int, file.path.parts[-4:-1]))
    except (ValueError, TypeError, OverflowError):
        return
    last = next((event.time for event in reversed(draft.events) if event.time), None)
    if last is None:
        return
    # One more day covers any time zone.
    days = (date.fromtimestamp(last) - filed).days + 1
    for later in range(1, min(days, _DAYS_OF_SUBAGENTS) + 1):
        yield file.parent.parent.parent.parent / f"{filed + timedelta(later):%Y/%m/%d}"


def _variant(draft: SessionBuilder) -> VariantHint | None:
    if any(call.tool == _SCRIPT_TOOL for call in draft.calls.values()):
        return VariantHint(("codex",), "the model ran its commands from scripts")
    if not draft.model:
        return None
    profile = "codex" if _OPENAI_MODEL.match(draft.model) else "codex.unknown-model"
    return VariantHint((profile,), f"the model was {draft.model}")


LOG_FORMAT = CodexLog()
