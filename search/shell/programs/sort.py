"""sort and uniq."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby

from grepglass.search.shell.invocation import Execution, Invocation, errors_of
from grepglass.search.shell.pipes import (
    FILTERED_OUT,
    OutputLine,
    Pipe,
    data_of,
    read_all,
    split_lines,
)
from grepglass.search.shell.program import RUNS_A_PROGRAM, WRITES, OutputFormat, Program
from grepglass.search.shell.programs.kit.reading import ReadErrors, each_input
from grepglass.search.shell.programs.kit.system import portable_flags, run_utility
from grepglass.search.shell.rewriting import SummaryRewriter
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_SORT_FLAGS = Grammar(
    "-u --unique, -r --reverse, -n --numeric-sort, -h --human-numeric-sort, -V --version-sort,"
    "-g --general-numeric-sort, -f --ignore-case, -b --ignore-leading-blanks, -s --stable,"
    "-k --key=, -t --field-separator="
)
_SORT_ERRORS = ReadErrors("cannot read: {name}: {why}", "read failed: {name}: {why}")


def _sort(call: Invocation) -> Execution:
    """The real sort orders the text, and each line is then matched with its result again."""
    paths = call.command.paths or ["-"]
    for typed in paths:
        if error := _SORT_ERRORS.of(call, typed):
            yield error
            return 2
    lines = read_all((line.with_newline() for typed in paths for line in call.read(typed)), "sort")
    done = run_utility(call, ["sort", *portable_flags(call.command, _SORT_FLAGS)], data_of(lines))
    unprinted: dict[bytes, deque[OutputLine]] = {}
    for line in lines:
        unprinted.setdefault(line.data, deque()).append(line)
    ordered = [unprinted[data].popleft() for data in split_lines(done.stdout)]
    FILTERED_OUT.record_lines(line for repeats in unprinted.values() for line in repeats)
    yield from errors_of(done)
    yield Pipe(ordered)
    return done.status


def _uniq(call: Invocation) -> Execution:
    command = call.command

    def once_each(pipe: Pipe) -> Iterator[OutputLine]:
        for _, same in groupby((line.with_newline() for line in pipe), lambda line: line.data):
            repeats = iter(same)
            first = next(repeats)
            count = 1 + FILTERED_OUT.record_lines(repeats)
            if command.has("--unique" if count > 1 else "--repeated"):
                FILTERED_OUT.record_lines([first])
            else:
                yield first.prefixed(b"%7d " % count) if command.has("--count") else first

    if command.has("--count"):
        call.filters.next_stage = None  # The count that a hidden line would get is not known.
    return each_input(call, lambda pipe: Pipe(once_each(pipe)))


def _check_uniq(command: ParsedCommand) -> None:
    if len(command.paths) > 1:
        raise NotReplayed(f"uniq would write {command.paths[1]}")


PROGRAMS = (
    Program(
        "sort",
        flags=_SORT_FLAGS,
        run=_sort,
        takes_c_locale=True,
        unsafe_flags={"-o": WRITES, "--output": WRITES, "--compress-program": RUNS_A_PROGRAM},
        output=OutputFormat(keeps_lines=lambda command: not command.unlisted),
    ),
    Program(
        "uniq",
        flags=Grammar("-c --count, -d --repeated, -u --unique"),
        run=_uniq,
        check=_check_uniq,
        output=OutputFormat(keeps_lines=lambda each: not (each.has("--count") or each.unlisted)),
        remedies=SummaryRewriter,
    ),
)
