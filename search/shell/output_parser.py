"""Reads a logged command's output as rows, going by the text alone."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.tool import ParsedReply, ToolKind
from grepglass.search.shell.commands import ParsedCommand
from grepglass.search.shell.output_split import split_output
from grepglass.search.shell.program import PrintedText, all_programs
from grepglass.search.shell.read_ranges import (
    NUMBERED_LINE,
    is_numbered_read,
    keeps_lines,
    printed_ranges,
)
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.steps import LineStep, replayable_steps, steps_in

_PLAIN_BASH = ShellSettings()
_UNKNOWN = ParsedReply(None)
_COLOURS = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_SHELL_PREFIX = r"(?:\S*/)?(?:ba|z)?sh|\(eval\)"
_IS_NO_FAILURE = r"binary file matches|line \d+: error parsing glob"
_ENDS_THE_SEARCH = re.compile(r"error|unrecog|invalid")
_ABOUT_A_PATH = re.compile(r"No such file|os error")


def parse_output(
    command: str, output: str, cwd: str, shell: ShellSettings = _PLAIN_BASH
) -> ParsedReply:
    """`output` is without the harness's wrapper, and without any line that a cut has broken.

    The rows are None unless the text shows what every search and read in the line printed.
    """
    steps, lines = steps_in(command, shell.dialect), _lines_of(output)
    parts = [
        _parse_step(step, own, cwd, shell) if own is not None else _UNKNOWN
        for step, own in zip(steps, split_output(steps, lines), strict=True)
        if step.kind
    ]
    if not parts:
        return _UNKNOWN
    if len(lines) == 1 and _error_start().match(lines[0]) and parts[0].rows is None:
        return ParsedReply(failed=True)
    rows: tuple[Row, ...] | None = None
    if all(part.rows is not None for part in parts):
        rows = _in_one_unit([row for part in parts for row in part.rows or ()])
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


def _lines_of(output: str) -> list[str]:
    plain = _COLOURS.sub("", output).replace("\r\n", "\n")
    return plain.removesuffix("\n").split("\n") if plain else []


@cache
def _error_start() -> re.Pattern[str]:
    """Matches a line that is a program's error, or the shell's."""
    names = "|".join(map(re.escape, ("fatal", *all_programs())))
    prefix = rf"(?:{names}) ?|(?:{_SHELL_PREFIX})(?::\w+)?:\d+|{_SHELL_PREFIX}"
    return re.compile(rf"(?:{prefix}): (?!.*(?:{_IS_NO_FAILURE}))|regex parse error")


def _parse_step(
    step: LineStep, lines: Sequence[str], cwd: str, shell: ShellSettings
) -> ParsedReply:
    if not step.is_simple or step.folder is None:
        return _UNKNOWN
    first, *filters = stages = _from_last_source(step.commands)
    folder = os.path.join(cwd, step.folder)
    if first.kind is ToolKind.READ:
        # A file can hold any text, so only a read's first line can be taken for an error.
        if lines and _is_error_of(lines[0], stages):
            return ParsedReply(() if len(first.paths) == 1 else None, failed=True)
        return ParsedReply(_file_rows(stages, lines, folder))
    failed = any(map(_error_start().match, lines))
    rows = None
    if all(map(keeps_lines, filters)):
        printed = PrintedText(_without_errors(lines), folder, shell.terminal and not filters)
        rows = first.record.output.rows(first, printed)
    fills_cap = bool(filters) and printed_ranges(filters[-1:]) == [range(1, len(lines) + 1)]
    return ParsedReply(rows, fills_cap=fills_cap, failed=failed)


def _from_last_source(stages: Sequence[ParsedCommand]) -> Sequence[ParsedCommand]:
    """The stages from the one that made the text. After `xargs`, that is the command it ran."""
    for index, stage in reversed(list(enumerate(stages))):
        if (inner := stage.inner) and not stage.has("-print"):
            return [inner, *stages[index + 1 :]]
    return stages


def _is_error_of(line: str, stages: Sequence[ParsedCommand]) -> bool:
    """A file may well start with `set: ` or `env: `, so the error must be one of these stages'."""
    speaker = line.partition(":")[0].strip()
    is_theirs = speaker in ("fatal", *(stage.program for stage in stages))
    return bool(_error_start().match(line) and (is_theirs or re.fullmatch(_SHELL_PREFIX, speaker)))


def _without_errors(lines: Sequence[str]) -> list[str]:
    """A bad pattern's message runs over several lines, and comes with no results."""
    is_error = _error_start().match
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
    adds_numbers = any(stage.record.output.numbers_lines(stage) for stage in stages)
    if adds_numbers or not (ranges := printed_ranges(stages)):
        return None
    numbers = (number for each in ranges for number in each)
    return tuple(Row(path, number, text) for text, number in zip(lines, numbers, strict=False))


def _in_one_unit(rows: list[Row]) -> tuple[Row, ...]:
    """As in a replay, where a line shows both lines and names of files, only the lines count."""
    if not any(row.line or row.text for row in rows):
        return tuple(rows)
    return tuple(row if row.line or row.text else replace(row, context=True) for row in rows)
