"""wc. What it counts from a pipe is summed up, and so is neither shown nor hidden."""

import os
from collections.abc import Sequence

from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.invocation import Execution, Invocation, errors_of
from grepglass.search.shell.pipes import (
    ALL,
    FILTERED_OUT,
    JoinedPipes,
    OutputLine,
    Pipe,
    data_of,
    read_all,
    split_lines,
    text_pipe,
)
from grepglass.search.shell.program import Program, always
from grepglass.search.shell.programs.kit.listing import open_listing
from grepglass.search.shell.programs.kit.system import portable_flags, run_utility
from grepglass.search.shell.rewriting import SummaryRewriter
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_FLAGS = Grammar("-l --lines, -w --words, -c --bytes, -m --chars")
_USUAL_COUNTS = 3
_COLUMN_WIDTH = 7
"""How wide wc makes each of several counts when it cannot know the input's size."""


def _wc(call: Invocation) -> Execution:
    command = call.command
    argv = ["wc", *portable_flags(command, _FLAGS)]
    if "-" in command.paths:
        raise NotReplayed("wc - is not modelled")
    return _count_files(call, argv) if command.paths else _count_input(call, argv)


def _count_input(call: Invocation, argv: Sequence[str]) -> Execution:
    call.filters.next_stage = None  # Later filters see only the count.
    if {option.name for option in call.command.options} == {"--lines"}:
        counts = [b"%d" % call.input().drop(ALL, FILTERED_OUT)]
    else:
        FILTERED_OUT.record_lines(lines := read_all(call.input(), "wc"))
        counts = run_utility(call, argv, data_of(lines)).stdout.split()
    if len(counts) > 1:
        if not isinstance(call.stdin, JoinedPipes):
            raise NotReplayed("wc is replayed with several counts only on named files or a pipe")
        counts = [count.rjust(_COLUMN_WIDTH) for count in counts]
    yield text_pipe(b" ".join(counts) + b"\n")
    return 0


def _count_files(call: Invocation, argv: Sequence[str]) -> Execution:
    command = call.command
    paths = {os.fsencode(typed): call.locate(typed) for typed in command.paths}
    done = run_utility(call, [*argv, "--", *command.paths])
    columns = len({option.name for option in command.options} - {"--"}) or _USUAL_COUNTS
    lines = split_lines(done.stdout)
    named = [paths.get(line[:-1].split(None, columns)[-1]) for line in lines]
    source = open_listing(call, filter(None, named)).source
    yield from errors_of(done)
    yield Pipe(
        OutputLine(line, Hit(source, path) if path else None)
        for line, path in zip(lines, named, strict=True)
    )
    return done.status


PROGRAMS = (
    Program("wc", flags=_FLAGS, kind=always(ToolKind.READ), run=_wc, remedies=SummaryRewriter),
)
