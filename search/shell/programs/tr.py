"""tr, which the real program does."""

from collections.abc import Iterator

from grepglass.search.shell.invocation import Execution, Invocation, errors_of
from grepglass.search.shell.pipes import OutputLine, Pipe, data_of, read_all
from grepglass.search.shell.program import Program
from grepglass.search.shell.programs.kit.system import line_by_line, portable_flags, run_utility
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_FLAGS = Grammar("-d --delete, -s --squeeze-repeats", flags_first=True)
_TWO_NEWLINES = b"\n\n"


def _tr(call: Invocation) -> Execution:
    command = call.command
    argv = ["tr", *portable_flags(command, _FLAGS), "--", *command.paths]
    if (trial := run_utility(call, argv, _TWO_NEWLINES)).status:
        yield from errors_of(trial)
        return trial.status
    if trial.stdout == _TWO_NEWLINES or command.has("--squeeze-repeats"):
        yield line_by_line(call, argv)(call.input())
    else:
        yield Pipe(list(_joined_lines(call, argv, deletes_newlines=not trial.stdout)))
    return 0


def _joined_lines(
    call: Invocation, argv: list[str], *, deletes_newlines: bool
) -> Iterator[OutputLine]:
    """Run a tr that removes the newlines, and split its output by the input lines' lengths."""
    lines = read_all(call.input(), "tr")
    sizes = [len(x.data.removesuffix(b"\n") if deletes_newlines else x.data) for x in lines]
    data = run_utility(call, argv, data_of(lines)).stdout
    if len(data) != sum(sizes) or b"\n" in data:
        raise NotReplayed("this use of tr is not modelled")
    offset = 0
    for line, size in zip(lines, sizes, strict=True):
        yield line.rewritten(data[offset : offset + size])
        offset += size


PROGRAMS = (Program("tr", flags=_FLAGS, run=_tr, takes_c_locale=True),)
