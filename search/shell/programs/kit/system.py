"""Runs the machine's own ls, find, sed and the like. On a Mac they are Apple's, and not GNU's."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from grepglass.search.backends.runner import ProcessResult, find_program
from grepglass.search.model import FlagKind
from grepglass.search.shell.hidden_filter import LineFilter
from grepglass.search.shell.invocation import Invocation
from grepglass.search.shell.pipes import OutputLine, Pipe, chunks, data_of, split_lines
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_LACKS_A_FLAG = re.compile(r"(?:illegal|invalid|unrecognized) option|unknown primary|unrecognized:")
_is_gnu_by_path: dict[str, bool] = {}


def run_utility(
    call: Invocation,
    argv: Sequence[str],
    stdin: bytes | None = None,
    env: Mapping[str, str] | None = None,
) -> ProcessResult:
    """Run a real utility. If it is not GNU's, which the profiles describe, the reply says so."""
    done, name = call.run_real(argv, stdin, env), argv[0]
    if _is_gnu(call, name):
        return done
    if done.status and _LACKS_A_FLAG.search(done.stderr):
        raise NotReplayed(f"this machine's {name} lacks a flag that GNU's has")
    call.flag(FlagKind.STAND_IN, f"this machine's {name} stands in for GNU's, and may differ")
    return done


def portable_flags(command: ParsedCommand, grammar: Grammar, *but: str) -> list[str]:
    """A command's flags, `but` those named, in the short spellings that any system's takes."""
    words = []
    for option in command.options:
        if option.name not in ("--", *but):
            words.append(grammar.shortest_spelling(option))
            words += [option.text] if option.value else []
    return words


def line_by_line(
    call: Invocation, argv: Sequence[str], *, is_lossless: bool = False
) -> Callable[[Pipe], Pipe]:
    """A filter through a real utility that prints one line for each line of its input."""

    def apply(lines: Iterable[OutputLine]) -> Iterator[OutputLine]:
        for chunk in chunks(lines):
            printed = split_lines(run_utility(call, argv, data_of(chunk)).stdout)
            if len(printed) != len(chunk):
                raise NotReplayed(f"{argv[0]} would join or split lines, which is not modelled")
            for line, data in zip(chunk, printed, strict=True):
                yield line._replace(data=data, start=0) if is_lossless else line.rewritten(data)

    call.filters.own.append(LineFilter(apply))
    return lambda pipe: Pipe(apply(pipe), pipe)


def _is_gnu(call: Invocation, name: str) -> bool:
    path = find_program(name) or name
    if path not in _is_gnu_by_path:
        version = call.run_real([name, "--version"], b"").stdout
        _is_gnu_by_path[path] = b"(GNU " in version.partition(b"\n")[0]
    return _is_gnu_by_path[path]
