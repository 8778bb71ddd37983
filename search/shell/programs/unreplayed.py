"""Programs that search or read, which an audit lists but cannot replay."""

import re

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.commands import read_command
from grepglass.search.shell.program import Program, always, kind_of
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import NotReplayed

_KINDS = {
    ToolKind.GREP: ("ugrep", "ag", "ack"),
    ToolKind.FIND: ("bfs",),
    ToolKind.LIST: ("tree",),
    ToolKind.READ: ("bat",),
}
_WRAPPERS = ("time", "timeout", "env", "nice")
_PROGRAM_NAME = re.compile(r"[a-z/][^=]*")


def _wrapped_kind(command: ParsedCommand) -> ToolKind | None:
    """The kind of the command that follows the wrapper's own arguments."""
    for index, operand in enumerate(command.operands):
        if _PROGRAM_NAME.fullmatch(operand.text):
            wrapped = read_command(command.operands[index:])
            return None if wrapped.program in _WRAPPERS else kind_of(wrapped)
    return None


def _refuse(command: ParsedCommand) -> None:
    form = "env NAME=value" if command.program == "env" else "timeout SECONDS"
    raise NotReplayed(
        f"{command.program} is replayed only as `{form}`, before a program that we replay"
    )


PROGRAMS = (
    *(Program(name, kind=always(kind)) for kind, names in _KINDS.items() for name in names),
    *(Program(name, kind=_wrapped_kind) for name in ("time", "nice")),
    *(Program(name, kind=_wrapped_kind, check=_refuse) for name in ("timeout", "env")),
)
