"""Translates the tools in Codex's logs, of any release, into today's calls and into edits."""

import re
import shlex

from grepglass.search.logs.edits import ApplyPatch, FileEdit, UnknownEdit, WriteFile
from grepglass.search.logs.fields import Record, first_string, mapping, string, strings
from grepglass.search.logs.session import Arguments
from grepglass.search.logs.shells import shell_named
from grepglass.search.logs.tool_names import ToolNames
from grepglass.search.model import Call

_OLDER_SHELL_TOOLS = ("shell", "shell_command", "local_shell", "container.exec")
_COMMAND_FLAGS = ("-c", "-lc", "-command")
_SHELL_PATCH = re.compile(
    r"\s*apply_patch\b[^\n]*?\n?(\*\*\* Begin Patch.*?\n\*\*\* End Patch)", re.DOTALL
)


class CodexToolNames(ToolNames):
    """Maps the older shell tools to `exec_command`, and finds the patches given to a shell."""

    def calls_to_replay(self, tool: str, args: Arguments) -> tuple[Call, ...]:
        if tool not in _OLDER_SHELL_TOOLS or isinstance(args, str):
            return super().calls_to_replay(tool, args)
        command = string(args, "command") or command_line(strings(args, "command"))
        workdir = first_string(args, "workdir", "working_directory") or ""
        return (shell_call(command, workdir),) if command else ()

    def requested_edits(self, tool: str, args: Arguments) -> tuple[FileEdit, ...]:
        if tool not in (*_OLDER_SHELL_TOOLS, "exec_command") or isinstance(args, str):
            return super().requested_edits(tool, args)
        argv = strings(args, "command")
        line = " ".join(argv) if argv[:1] == ["apply_patch"] else command_line(argv)
        found = _SHELL_PATCH.match(first_string(args, "cmd", "command") or line)
        return (ApplyPatch(found[1]),) if found else ()


def shell_call(command: str, workdir: str = "") -> Call:
    """Give the `exec_command` call that runs a command line."""
    return Call(
        "exec_command", {"cmd": command, "workdir": workdir} if workdir else {"cmd": command}
    )


def command_line(argv: list[str]) -> str:
    """Give the line that `bash -lc LINE` or its like runs, or else the arguments as a line."""
    is_shell = bool(argv) and (shell_named(argv[0]) or argv[0].endswith("sh"))
    if is_shell and len(argv) >= 3 and argv[-2].lower() in _COMMAND_FLAGS:
        return argv[-1]
    return shlex.join(argv)


def recorded_edits(changes: Record) -> list[FileEdit]:
    """Read the `changes` that Codex logs after it has applied a patch."""
    edits: list[FileEdit] = []
    for path in changes:
        change = mapping(changes, path)
        kind, moved_to = change.get("type"), string(change, "move_path")
        if kind == "add" and (content := first_string(change, "content")) is not None:
            edits.append(WriteFile(path, content))
        elif kind == "delete":
            edits.append(ApplyPatch(f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch"))
        elif (diff := string(change, "unified_diff")) and not moved_to:
            edits.append(ApplyPatch(f"--- {path}\n+++ {path}\n{diff}"))
        else:
            edits += [UnknownEdit(each) for each in (path, moved_to) if each]
    return edits
