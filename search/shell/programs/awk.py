"""awk, with a program that only prints a range of lines. No real awk runs."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from grepglass.search.model import Cause, FlagKind, Rule
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.invocation import Execution, Invocation
from grepglass.search.shell.pipes import ALL, DropReason, OutputLine, Pipe, read_all
from grepglass.search.shell.program import OutputFormat, Program
from grepglass.search.shell.programs.kit.line_printer import printed_by_number
from grepglass.search.shell.programs.kit.reading import ReadErrors, lines_within
from grepglass.search.shell.rewriting import CommandRewriter
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_ERRORS = ReadErrors("fatal: cannot open file `{path}' for reading: {why}")
_COMPARISON = re.compile(r"\s*F?NR\s*(==|>=|<=|>|<)\s*(\d{1,18})\s*", re.ASCII)
# Only the syntax that every awk and `grep -E` read alike: no intervals, classes or letter escapes.
_REGEX = r"/((?:\\[^\w<>`'\n]|\[[^\]\\:/\n]+\]|[^/\\\[{\n])+)/"
_BETWEEN_PATTERNS = re.compile(rf"\s*{_REGEX}\s*,\s*{_REGEX}\s*")
_TEXT = r'(?:[^"\\%]|\\t)*'
_ACTION = re.compile(
    r"\{\s*(?:print(?:\s+\$0)?"
    r"|print\s+F?NR\s*(?P<comma>,)\s*\$0"
    rf'|print\s+F?NR\s*"(?P<separator>{_TEXT})"\s*\$0'
    rf'|printf\s*\(?\s*"%(?P<width>\d{{0,2}})d(?P<formatted>{_TEXT})%s\\n"\s*,\s*F?NR\s*,\s*\$0\s*\)?'
    r")\s*;?\s*\}\s*\Z"
)


class _RangeProgram(NamedTuple):
    """An awk program that prints some lines, perhaps with their numbers."""

    condition: str
    ranges: list[range] | None
    """The lines that it prints, from 1. It is None if two patterns decide them."""
    number_format: str
    """A `%` template for what precedes each line. It is empty if nothing does."""


def _read_program(command: ParsedCommand) -> _RangeProgram:
    text = command.patterns[0].text if command.patterns else ""
    action = _ACTION.search(text)
    condition = text[: action.start()] if action else text
    ranges = _numeric_ranges(condition)
    if ranges is None and not _BETWEEN_PATTERNS.fullmatch(condition):
        raise NotReplayed("awk is replayed only with a program that prints a range of lines")
    if len(command.paths) > 1 or any("=" in path for path in command.paths):
        raise NotReplayed("awk is replayed only with one file")
    return _RangeProgram(condition, ranges, _number_format(action) if action else "")


def _numeric_ranges(condition: str) -> list[range] | None:
    """For `NR==5,NR==9`, or comparisons of `NR` that are joined by `&&` and `||`."""
    if "," in condition:
        first, last = (_COMPARISON.fullmatch(end) for end in condition.split(",", 1))
        if not (first and last and first[1] == last[1] == "==" and int(first[2])):
            return None
        start, end = int(first[2]), int(last[2])
        return [range(start, end + 1 if end >= start else ALL)]
    ranges: list[range] = []
    for alternative in condition.split("||"):
        bare = re.sub(r"^\s*\((.*)\)\s*$", r"\1", alternative)
        comparisons = [_COMPARISON.fullmatch(each) for each in bare.split("&&")]
        bounds = [_lines_where(each[1], int(each[2])) for each in comparisons if each]
        if len(bounds) < len(comparisons):
            return None
        ranges.append(range(max(1, *(b.start for b in bounds)), min(b.stop for b in bounds)))
    return _without_overlaps(ranges)


def _lines_where(operator: str, number: int) -> range:
    start = {"==": number, ">=": number, ">": number + 1}.get(operator, 1)
    stop = {"==": number + 1, "<=": number + 1, "<": number}.get(operator, ALL)
    return range(start, stop)


def _without_overlaps(ranges: list[range]) -> list[range]:
    separate: list[range] = []
    for lines in sorted(ranges, key=lambda lines: lines.start):
        start = max(lines.start, separate[-1].stop) if separate else lines.start
        if start < lines.stop:
            separate.append(range(start, lines.stop))
    return separate


def _number_format(action: re.Match[str]) -> str:
    separator = " " if action["comma"] else action["separator"]
    if separator is None and (separator := action["formatted"]) is None:
        return ""
    return f"%{action['width'] or ''}d" + separator.replace("\\t", "\t")


def _awk(call: Invocation) -> Execution:
    program, (typed,) = _read_program(call.command), call.command.paths or ["-"]
    if error := _ERRORS.of(call, typed):
        call.flag(FlagKind.STAND_IN, "this message is GNU awk's; other awks word it otherwise")
        yield error
        return 2
    pipe, ranges = call.read(typed), program.ranges
    if ranges is None:
        lines = read_all(pipe, "awk")
        pipe, ranges = Pipe(lines), list(_between_patterns(call, program.condition, lines))
    rule = Rule(f"awk {program.condition.strip()}")
    numbers = (number for lines in ranges for number in lines)

    def printed(line: OutputLine) -> OutputLine:
        if program.number_format:
            line = line.prefixed(os.fsencode(program.number_format % next(numbers)))
        return line.with_newline()

    before, after = DropReason(Cause.OFFSET, rule), DropReason(Cause.CAP, rule)
    for part in lines_within(pipe, ranges, before, after):
        yield Pipe(map(printed, part), part)
    return 0


def _between_patterns(call: Invocation, condition: str, lines: list[OutputLine]) -> Iterator[range]:
    """Unlike sed's, an awk range can end on the line where it starts."""
    found = _BETWEEN_PATTERNS.fullmatch(condition)
    starts, ends = (
        printed_by_number(call, ("grep", "-n", "-a", "-E", "-e", regex.replace("\\/", "/")), lines)
        for regex in (found.groups() if found else ())
    )
    start = None
    for number in sorted({*starts, *ends}):
        start = start or (number if number in starts else None)
        if start and number in ends:
            yield range(start, number + 1)
            start = None
    if start:
        yield range(start, ALL)


def _edits_in_place(command: ParsedCommand) -> bool:
    return any(operand.text == "inplace" for operand in command.operands)


def _line_ranges(command: ParsedCommand) -> list[range] | None:
    program = _read_program(command)
    return None if program.number_format else program.ranges


class _AwkRewriter(CommandRewriter):
    def reading_from(self, line_number: int) -> str | None:
        ranges = _read_program(self.command).ranges
        if not ranges:
            return None
        last = min(line_number + len(ranges[0]) - 1, 10**9)
        return self.changed((self.command.patterns[0].span, f"'NR>={line_number} && NR<={last}'"))


PROGRAMS = (
    Program(
        "awk",
        aliases={"gawk": "", "mawk": ""},
        flags=Grammar("-F=", flags_first=True),
        takes_pattern=True,
        kind=lambda command: None if _edits_in_place(command) else ToolKind.READ,
        sets_limit=lambda _: True,
        changes_files=_edits_in_place,
        run=_awk,
        check=_read_program,
        output=OutputFormat(
            keeps_lines=lambda command: not _read_program(command).number_format,
            line_ranges=_line_ranges,
        ),
        remedies=_AwkRewriter,
    ),
)
