"""cut, which the real program does."""

from grepglass.search.shell.invocation import Execution, Invocation, errors_of
from grepglass.search.shell.program import OutputFormat, Program
from grepglass.search.shell.programs.kit.reading import each_input
from grepglass.search.shell.programs.kit.system import line_by_line, portable_flags, run_utility
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar

_FLAGS = Grammar("-b --bytes=, -c --characters=, -f --fields=, -d --delimiter=")


def _cut(call: Invocation) -> Execution:
    argv = ["cut", *portable_flags(call.command, _FLAGS)]
    if (trial := run_utility(call, argv, b"")).status:
        yield from errors_of(trial)
        return trial.status
    return (yield from each_input(call, line_by_line(call, argv)))


def _keeps_the_start(command: ParsedCommand) -> bool:
    return command.value("--characters").startswith(("1-", "-"))


PROGRAMS = (
    Program("cut", flags=_FLAGS, run=_cut, output=OutputFormat(keeps_lines=_keeps_the_start)),
)
