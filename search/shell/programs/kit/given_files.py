"""Runs a search or a read on the files that another program listed, for xargs and `find -exec`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grepglass.search.model import FlagKind
from grepglass.search.pipeline.ledger import hidden_groups
from grepglass.search.shell.commands import read_command
from grepglass.search.shell.hidden_filter import FilterChain, attach_hidden_filters
from grepglass.search.shell.invocation import Execution, Invocation
from grepglass.search.shell.pipes import FILTERED_OUT, OutputLine
from grepglass.search.shell.program import inner_of, kind_of, program_of
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Argument
from grepglass.search.shell.syntax.nodes import NotReplayed
from grepglass.search.shell.validation import validate_command

_COMMAND_LINE_BYTES = 128 * 1024
"""GNU's xargs and find start the program again when its command line reaches this size."""
_MOST_RUNS = 1000


def searches_or_reads(inner: ParsedCommand | None) -> bool:
    """Whether this is a command that may be run on listed files."""
    return bool(inner and kind_of(inner) and program_of(inner).run and not inner_of(inner))


def take_over_filters(call: Invocation) -> Invocation:
    """The invocation for the inner commands. Later filters see their output, and no file's name."""
    filters = FilterChain(call.filters.next_stage)
    call.filters.next_stage = None
    shell = replace(call.shell, stdin_is_pipe=False, terminal=False)
    return replace(call, shell=shell, stdin=None, filters=filters)


def remove_listing_from_ledger(
    call: Invocation, first_source: int, lines: Sequence[OutputLine], receiver: str
) -> None:
    """The listing is used up and never shown. What it hid is flagged in place of being counted.

    `first_source` is how many sources the ledger had before the listing ran.
    """
    sources = call.context.sources
    listings, sources[first_source:] = sources[first_source:], []
    own = (opened for opened in call.opened if opened.source in listings)
    attach_hidden_filters(own, call.context.cancel)
    hits = [hit for line in lines for hit in (line.hit, *line.others) if hit]
    for group in hidden_groups([s for s in listings if s.countable], hits, failed=False):
        call.flag(FlagKind.MISLEADING, f"{group.count:,} never reached {receiver}: {group.label}")
    FILTERED_OUT.record_lines(lines)


def in_batches(fixed: list[str], names: list[str], most: int | None) -> Iterator[list[str]]:
    """Command lines of `fixed` and as many names as fit. There is at least one."""
    batch: list[str] = []
    size = fixed_size = sum(map(_size_of, fixed))
    for name in names:
        if batch and (size + _size_of(name) > _COMMAND_LINE_BYTES or len(batch) == most):
            yield [*fixed, *batch]
            batch, size = [], fixed_size
        batch.append(name)
        size += _size_of(name)
    yield [*fixed, *batch]


def check_number_of_runs(call: Invocation, count: int) -> None:
    if count > _MOST_RUNS:
        raise NotReplayed(f"{call.command.program} would run over {_MOST_RUNS:,} commands")


def run_inner(call: Invocation, words: Sequence[str]) -> Execution:
    """Run one inner command. It is checked again, because a file's name can be read as a flag."""
    arguments = [Argument(word, (index, index)) for index, word in enumerate(words)]
    command = replace(read_command(arguments), is_system=True)
    return validate_command(command)(replace(call, command=command))


def _size_of(word: str) -> int:
    return len(os.fsencode(word)) + 1
