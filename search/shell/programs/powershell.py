"""PowerShell's commands. They are never replayed, but what they showed is read from the log."""

from collections import deque
from collections.abc import Iterable

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.pipes import ALL
from grepglass.search.shell.program import OutputFormat, Program, always
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Argument, ParsedFlag, SplitArguments

_PATH_PARAMETERS = ("-path", "-literalpath")


class _Parameters:
    """Splits a command's arguments. Names are in any case, and `-Path` gives an operand."""

    def __init__(self, with_values: tuple[str, ...], switches: tuple[str, ...] = ()) -> None:
        self._with_values, self._switches = with_values, switches

    def split(self, arguments: Iterable[Argument]) -> SplitArguments:
        options, operands, rest = [], [], deque(arguments)
        while rest:
            word = rest.popleft()
            name = word.text.lower()
            if not name.startswith("-"):
                operands.append(word)
            elif name in self._with_values and rest:
                options.append(ParsedFlag(name, word.text, word.span, rest.popleft()))
            elif name not in _PATH_PARAMETERS:
                options.append(ParsedFlag(name, word.text, word.span, None, name in self._switches))
        return options, operands


def _line_ranges(command: ParsedCommand) -> list[range] | None:
    """For Get-Content and Select-Object, which both can keep the first so many lines."""
    if command.unlisted or command.has("-tail", "-last") or "," in "".join(command.paths):
        return None
    start = 1 + (command.count("-skip") or 0)
    limit = command.chosen("-totalcount", "-head", "-first")
    return [range(start, start + (command.count(limit) or 0) if limit else ALL)]


PROGRAMS = (
    Program(
        "Get-Content",
        powershell_names=("get-content", "gc", "cat", "type"),
        flags=_Parameters(
            ("-totalcount", "-head", "-first", "-tail", "-last", "-encoding"), ("-raw",)
        ),
        kind=always(ToolKind.READ),
        sets_limit=lambda command: command.has("-totalcount", "-head", "-first", "-tail", "-last"),
        output=OutputFormat(line_ranges=_line_ranges),
    ),
    Program(
        "Select-Object",
        powershell_names=("select-object", "select"),
        flags=_Parameters(("-first", "-skip", "-last")),
        sets_limit=lambda _: True,
        output=OutputFormat(
            keeps_lines=lambda command: not (command.unlisted or command.paths),
            line_ranges=_line_ranges,
        ),
    ),
    Program(
        "Select-String",
        powershell_names=("select-string", "sls", "findstr"),
        flags=_Parameters(("-pattern", "-context")),
        takes_pattern=True,
        kind=always(ToolKind.GREP),
    ),
    Program(
        "Get-ChildItem",
        powershell_names=("get-childitem", "gci", "ls", "dir"),
        flags=_Parameters(("-filter", "-include", "-exclude", "-depth")),
        kind=lambda command: ToolKind.FIND if command.has("-recurse") else ToolKind.LIST,
    ),
)
