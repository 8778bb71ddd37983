"""Reads a logged command's output as rows, going by the text alone."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.tool import ParsedReply, ToolKind
from grepglass.search.shell.output_split import split_output
from grepglass.search.shell.program import (
    COUNT_MODES,
    NAME_MODES,
    PrintedText,
    inner_of,
    kind_of,
    program_of,
)
from grepglass.search.shell.read_ranges import (
    NUMBERED_LINE,
    is_numbered_read,
    keeps_lines,
    printed_ranges,
)
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.steps import LineStep, replayable_steps, steps_in
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.words import ESCAPE_CODES

_PLAIN_BASH = ShellSettings()
_UNKNOWN = ParsedReply(None)
_SHELL_PREFIX = r"(?:(?:\S*/)?(?:ba|z)?sh|\(eval\))(?:(?::\w+)?:\d+)?"
_IS_NO_FAILURE = r"binary file matches|line \d+: error parsing glob"
_UNSIGNED_ERROR = r"regex parse error|error: unexpected argument '"
_ENDS_THE_SEARCH = re.compile(r"error|unrecog|invalid")
_ABOUT_A_PATH = re.compile(r"No such file|os error")

ErrorTest = Callable[[str], object]
"""Tells whether a line of output is the start of an error."""


def parse_output(
    command: str, output: str, cwd: str, shell: ShellSettings = _PLAIN_BASH
) -> ParsedReply:
    """`output` is without the harness's wrapper, and without any line that a cut has broken.

    The rows are None unless the text shows what every search and read in the line printed.
    """
    steps, lines = steps_in(command, shell.dialect), _lines_of(output)
    is_error = _error_test(steps)
    parts = [
        _parse_step(step, own, cwd, shell, is_error) if own is not None else _UNKNOWN
        for step, own in zip(steps, split_output(steps, lines), strict=True)
        if step.kind
    ]
    if not parts:
        return _UNKNOWN
    if len(lines) == 1 and is_error(lines[0]) and all(part.rows is None for part in parts):
        return ParsedReply(failed=True)
    rows: tuple[Row, ...] | None = None
    if all(part.rows is not None for part in parts):
        rows = tuple(_counted_as_in_replay([step for step in steps if step.kind], parts))
    if rows and shell.dialect is ShellDialect.POWERSHELL:
        rows = tuple(replace(row, path=_with_slashes(row.path, cwd)) for row in rows)
    fills_cap, failed = any(p.fills_cap for p in parts), any(p.failed for p in parts)
    return ParsedReply(rows, fills_cap=fills_cap, failed=failed)


def output_without_other_work(
    command: str, output: str, dialect: ShellDialect = ShellDialect.BASH
) -> str | None:
    """The part of a logged output that `without_other_work(command)` printed, if it can be told."""
    steps = steps_in(command, dialect)
    kept = {step.pipeline.stages for step in replayable_steps(steps)}
    if len(kept) == len(steps):
        return output
    shares = zip(steps, split_output(steps, _lines_of(output)), strict=True)
    own = [lines for step, lines in shares if step.pipeline.stages in kept]
    return None if None in own else "".join(f"{line}\n" for lines in own for line in lines or ())


def comparable_lines(command: str, lines: Iterable[str]) -> list[str]:
    """The lines of a command line's output, less what its programs print about the machine."""
    kept = list(lines)
    for each in (each for step in steps_in(command) for each in step.commands):
        if comparable := program_of(each).output.comparable:
            kept = [part for line in kept if (part := comparable(each, line)) is not None]
    return kept


def _with_slashes(path: str, cwd: str) -> str:
    """Turn the backslashes after `cwd` into slashes.

    A Windows log that names no folder cannot be recognised as such any earlier.
    """
    rest = path.removeprefix(cwd)
    return path.removesuffix(rest) + rest.replace("\\", "/")


def _lines_of(output: str) -> list[str]:
    plain = ESCAPE_CODES.sub("", output).replace("\r\n", "\n")
    return plain.removesuffix("\n").split("\n") if plain else []


def _error_test(steps: Sequence[LineStep]) -> ErrorTest:
    """Make a test for the lines that the shell, or one of these programs, prints as an error."""
    commands = (each for step in steps for c in step.commands for each in (c, inner_of(c)) if each)
    names = {
        name
        for command in commands
        for name in (command.program, *program_of(command).output.error_names)
    }
    speakers = "|".join([_SHELL_PREFIX, *map(re.escape, names)])
    return re.compile(rf"(?:{speakers}) ?: (?!.*(?:{_IS_NO_FAILURE}))|{_UNSIGNED_ERROR}").match


def _parse_step(
    step: LineStep, lines: Sequence[str], cwd: str, shell: ShellSettings, is_error: ErrorTest
) -> ParsedReply:
    if not step.is_simple or step.folder is None:
        return _UNKNOWN
    first, *filters = stages = _from_last_source(step.commands)
    folder = os.path.join(cwd, step.folder)
    if kind_of(first) is ToolKind.READ:
        # A file can hold any text, so only a first line that names its speaker is an error.
        if lines and is_error(lines[0]) and not re.match(_UNSIGNED_ERROR, lines[0]):
            return ParsedReply(() if len(first.paths) == 1 else None, failed=True)
        return ParsedReply(_file_rows(stages, lines, folder))
    failed = any(map(is_error, lines))
    rows = None
    if all(map(keeps_lines, filters)):
        printed = PrintedText(
            _without_errors(lines, is_error), folder, shell.terminal and not filters
        )
        rows = program_of(first).output.rows(first, printed)
    fills_cap = bool(filters) and printed_ranges(filters[-1:]) == [range(1, len(lines) + 1)]
    return ParsedReply(rows, fills_cap=fills_cap, failed=failed)


def _from_last_source(stages: Sequence[ParsedCommand]) -> Sequence[ParsedCommand]:
    """The stages from the one that made the text. After `xargs`, that is the command it ran."""
    for index, stage in reversed(list(enumerate(stages))):
        if (inner := inner_of(stage)) and not stage.has("-print"):
            return [inner, *stages[index + 1 :]]
    return stages


def _without_errors(lines: Sequence[str], is_error: ErrorTest) -> list[str]:
    """A bad pattern's message runs over several lines, and comes with no results."""
    first = lines[0] if lines and is_error(lines[0]) else ""
    if _ENDS_THE_SEARCH.search(first) and not _ABOUT_A_PATH.search(first):
        return []
    return [line for line in lines if not is_error(line)]


def _file_rows(
    stages: Sequence[ParsedCommand], lines: Sequence[str], folder: str
) -> tuple[Row, ...] | None:
    first, *filters = stages
    if len(first.paths) != 1 or first.may_have_more_paths or any(each.paths for each in filters):
        return None
    path = os.path.normpath(os.path.join(folder, first.paths[0]))
    if is_numbered_read(stages):
        numbered = filter(None, map(NUMBERED_LINE.fullmatch, lines))
        return tuple(Row(path, int(row[1]), row[2]) for row in numbered)
    adds_numbers = any(program_of(stage).output.numbers_lines(stage) for stage in stages)
    if adds_numbers or not (ranges := printed_ranges(stages)):
        return None
    numbers = (number for each in ranges for number in each)
    return tuple(Row(path, number, text) for text, number in zip(lines, numbers, strict=False))


def _counted_as_in_replay(steps: Sequence[LineStep], parts: Sequence[ParsedReply]) -> Iterator[Row]:
    """Matching lines count, or else lines that were read, or else files. The rest is context."""
    has_lines = any(row.line or row.text for part in parts for row in part.rows or ())
    has_search = any(map(_searches_lines, steps))
    for step, part in zip(steps, parts, strict=True):
        for row in part.rows or ():
            is_a_name = not (row.line or row.text)
            is_context = has_lines if is_a_name else has_search and step.kind is ToolKind.READ
            yield replace(row, context=True) if is_context else row


def _searches_lines(step: LineStep) -> bool:
    first = _from_last_source(step.commands)[0]
    return kind_of(first) is ToolKind.GREP and not first.has(*NAME_MODES, *COUNT_MODES)
