"""head and tail. They are written here, so that the lines they drop need not be read."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.invocation import Execution, Invocation
from grepglass.search.shell.pipes import (
    ALL,
    EVERY_LINE,
    DropReason,
    OutputLine,
    Pipe,
    read_all,
    text_pipe,
)
from grepglass.search.shell.program import OutputFormat, Program, ProgramRunner, always
from grepglass.search.shell.programs.kit.reading import ReadErrors
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar, ParsedFlag
from grepglass.search.shell.syntax.nodes import NotReplayed

_ERRORS = ReadErrors("cannot open {quoted} for reading: {why}", "error reading {quoted}: {why}")
_AMOUNT = re.compile(r"([+-]?)(\d{1,18})", re.ASCII)
_RECORDED_AT_ONCE = 10_000


class _Amount(NamedTuple):
    """The value of `-n` or `-c`."""

    sign: str
    size: int
    in_bytes: bool
    rule: Rule

    def of(self, line: OutputLine) -> int:
        """How much of the amount one line uses."""
        return len(line.data) if self.in_bytes else 1


def _head(call: Invocation) -> Execution:
    amount = _amount(call.command)

    def start_of(pipe: Pipe) -> Iterator[Pipe]:
        most = amount.size
        if amount.sign == "-":  # All but the last so many.
            lines = read_all(pipe, "head")
            pipe, most = Pipe(lines), max(0, sum(map(amount.of, lines)) - amount.size)
        yield Pipe(_first_bytes(pipe, most) if amount.in_bytes else islice(pipe, most))
        pipe.drop_rest(DropReason(Cause.CAP, amount.rule))

    return _with_headers(call, start_of)


def _tail(call: Invocation) -> Execution:
    amount = _amount(call.command)
    reason = DropReason(Cause.OFFSET, amount.rule)
    if amount.sign == "+" and amount.in_bytes:
        raise NotReplayed("tail -c +N is not modelled")

    def end_of(pipe: Pipe) -> Iterator[Pipe]:
        if amount.sign == "+":
            pipe.drop(max(0, amount.size - 1), reason)
            yield pipe
        else:
            yield Pipe(_last(pipe, amount, reason))

    return _with_headers(call, end_of)


def _amount(command: ParsedCommand) -> _Amount:
    option = command.last("--lines", "--bytes")
    in_bytes = option is not None and option.name == "--bytes"
    if not (found := _AMOUNT.fullmatch(option.text if option else "10")):
        raise NotReplayed(f"{command.program} is replayed only with a plain number")
    if any(map(_is_bare_number, command.options)) and not _takes_bare_number(command):
        raise NotReplayed(f"{command.program} takes -NUMBER only as its first argument")
    rule = Rule(f"{command.program} {'-c' if in_bytes else '-n'} {found[0]}")
    return _Amount(found[1], int(found[2]), in_bytes, rule)


def _is_bare_number(option: ParsedFlag) -> bool:
    return option.typed[1:].isdigit()


def _takes_bare_number(command: ParsedCommand) -> bool:
    """GNU takes `-5` only as the first argument, and its tail only for one file at most."""
    first, *rest = command.options
    is_first = all(first.span < operand.span for operand in command.operands)
    if not is_first or any(map(_is_bare_number, rest)):
        return False
    return command.program == "head" or (len(command.operands) < 2 and not rest)


def _with_headers(call: Invocation, part_of: Callable[[Pipe], Iterator[Pipe]]) -> Execution:
    paths, chosen = call.command.paths or ["-"], call.command.chosen("--quiet", "--verbose")
    has_headers = chosen == "--verbose" or (not chosen and len(paths) > 1)
    status, blank_line = 0, ""
    for typed in paths:
        error = _ERRORS.of(call, typed)
        if has_headers and (not error or os.path.isdir(call.locate(typed))):
            yield text_pipe(f"{blank_line}==> {'standard input' if typed == '-' else typed} <==\n")
            blank_line = "\n"
        if error:
            status = 1
            yield error
        else:
            yield from part_of(call.read(typed))
    return status


def _first_bytes(lines: Iterator[OutputLine], size: int) -> Iterator[OutputLine]:
    while size > 0 and (line := next(lines, None)):
        yield line if len(line.data) <= size else line.rewritten(line.data[:size])
        size -= len(line.data)


def _last(pipe: Pipe, amount: _Amount, reason: DropReason) -> deque[OutputLine]:
    kept: deque[OutputLine] = deque()
    dropped: list[OutputLine] = []
    total = 0
    for line in pipe.drop_to_last(amount.size, reason):
        kept.append(line)
        total += amount.of(line)
        while kept and total - amount.of(kept[0]) >= amount.size:
            total -= amount.of(kept[0])
            dropped.append(kept.popleft())
        if len(dropped) >= _RECORDED_AT_ONCE:
            reason.record_lines(dropped)
            dropped = []
    reason.record_lines(dropped)
    if total > amount.size:
        kept[0] = kept[0].rewritten(kept[0].data[total - amount.size :])
    return kept


def _head_ranges(command: ParsedCommand) -> list[range]:
    amount = _amount(command)
    return [EVERY_LINE if amount.in_bytes or amount.sign == "-" else range(1, amount.size + 1)]


def _tail_ranges(command: ParsedCommand) -> list[range] | None:
    amount = _amount(command)
    return [range(max(1, amount.size), ALL)] if amount.sign == "+" and not amount.in_bytes else None


def _record(
    name: str, run: ProgramRunner, line_ranges: Callable[[ParsedCommand], list[range] | None]
) -> Program:
    return Program(
        name,
        flags=Grammar("-NUM -n --lines=, -c --bytes=, -q --quiet, -v --verbose"),
        kind=always(ToolKind.READ),
        sets_limit=lambda _: True,
        run=run,
        output=OutputFormat(keeps_lines=lambda each: not each.unlisted, line_ranges=line_ranges),
    )


PROGRAMS = (_record("head", _head, _head_ranges), _record("tail", _tail, _tail_ranges))
