"""cat and nl. They are written here, so that a page of a huge file costs little."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.hidden_filter import LineFilter
from grepglass.search.shell.invocation import Execution, Invocation, exiting
from grepglass.search.shell.pipes import EVERY_LINE, JoinedPipes, OutputLine, Pipe
from grepglass.search.shell.program import OutputFormat, Program, always
from grepglass.search.shell.programs.kit.reading import USUAL_ERRORS, each_input
from grepglass.search.shell.programs.kit.system import line_by_line, portable_flags
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_CAT_FLAGS = Grammar("-n --number, -A --show-all, -v, -E --show-ends, -T --show-tabs, -e, -t")
_PAGE_MARKS = (b"\\:\n", b"\\:\\:\n", b"\\:\\:\\:\n")
_USUAL_WIDTH, _WIDEST_NUMBER = 6, 100

_NumberLine = Callable[[OutputLine, Iterator[int]], OutputLine]
"""Prefixes a line, taking the next number if it needs one."""


def _cat(call: Invocation) -> Execution:
    command = call.command
    if any(option.name not in ("--number", "--") for option in command.options):
        return _show_control_characters(call)
    if not command.has("--number"):
        return each_input(call, lambda pipe: pipe)
    numbered = _numbering(call, lambda line, numbers: line.prefixed(b"%6d\t" % next(numbers)))
    if any(USUAL_ERRORS.of(call, typed) for typed in command.paths):
        return each_input(call, numbered)
    # A last line that has no newline runs on into the next file's first.
    return exiting(0, numbered(JoinedPipes(map(call.read, command.paths or ["-"]))))


def _show_control_characters(call: Invocation) -> Execution:
    command = call.command
    if command.has("--number") or len(command.paths) > 1:
        raise NotReplayed("cat shows control characters only of one input, and not with -n")
    flags = ["-vet" if flag == "-A" else flag for flag in portable_flags(command, _CAT_FLAGS)]
    return each_input(call, line_by_line(call, ["cat", *flags], is_lossless=True))


def _nl(call: Invocation) -> Execution:
    command = call.command
    style = command.value("--body-numbering", "t")
    separator = os.fsencode(command.value("--number-separator", "\t"))
    given_width = command.count("--number-width")
    width = _USUAL_WIDTH if given_width is None else given_width
    if style not in ("a", "t") or not 0 < width <= _WIDEST_NUMBER:
        raise NotReplayed("this numbering of nl is not modelled")

    def number(line: OutputLine, numbers: Iterator[int]) -> OutputLine:
        if line.data in _PAGE_MARKS:
            raise NotReplayed("the text holds one of nl's page marks")
        if style == "t" and line.data == b"\n":
            return line.prefixed(b" " * (width + len(separator)))
        return line.prefixed(b"%*d%b" % (width, next(numbers), separator)).with_newline()

    return each_input(call, _numbering(call, number))


def _numbering(call: Invocation, number: _NumberLine) -> Callable[[Pipe], Pipe]:
    """A filter that numbers lines. The count carries on from one pipe to the next."""

    def number_hidden(lines: Iterable[OutputLine]) -> Iterator[OutputLine]:
        return (number(line, count((line.hit and line.hit.line) or 1)) for line in lines)

    numbers = count(1)
    call.filters.own.append(LineFilter(number_hidden))
    return lambda pipe: Pipe((number(line, numbers) for line in pipe), pipe)


def _nl_numbers_every_line(command: ParsedCommand) -> bool:
    is_usual = not (command.has("--number-separator") or command.unlisted)
    return is_usual and command.value("--body-numbering") == "a"


PROGRAMS = (
    Program(
        "cat",
        flags=_CAT_FLAGS,
        kind=always(ToolKind.READ),
        run=_cat,
        output=OutputFormat(
            keeps_lines=lambda command: not (command.has("--number") or command.unlisted),
            line_ranges=lambda command: None if command.options else [EVERY_LINE],
            numbers_lines=lambda command: command.has("--number"),
        ),
    ),
    Program(
        "nl",
        flags=Grammar("-b --body-numbering=, -w --number-width=, -s --number-separator="),
        kind=always(ToolKind.READ),
        run=_nl,
        output=OutputFormat(numbers_lines=_nl_numbers_every_line),
    ),
)
