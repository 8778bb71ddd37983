"""xargs, for a program that reads the files which another has listed."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from grepglass.search.model import FlagKind
from grepglass.search.pipeline.ledger import hidden_groups
from grepglass.search.shell.commands import ParsedCommand, read_command
from grepglass.search.shell.flags import Argument
from grepglass.search.shell.hidden_filter import FilterChain, attach_hidden_filters
from grepglass.search.shell.pipes import UNASKED, data_of, held
from grepglass.search.shell.run import Program, Run, Running
from grepglass.search.shell.syntax.nodes import NotReplayed
from grepglass.search.shell.validation import vet

_LINE_BYTES = 128 * 1024
"""GNU xargs starts the program again when its command line reaches this size."""
_SOME_RUN_FAILED = 123
_MOST_RUNS = 1000
_DELIMITERS = {None: "\0", "\n": "\n", "\\n": "\n"}


def xargs(run: Run, programs: Mapping[str, Program]) -> Running:
    command, status = run.command, 0
    course, run.course.onward = FilterChain(run.course.onward), None  # Later filters see no name.
    names = _names(run)
    if not names and command.has("--no-run-if-empty"):
        return 0
    shell = replace(run.shell, stdin_is_pipe=False, terminal=False)
    if len(calls := list(_calls(command, names))) > _MOST_RUNS:
        raise NotReplayed(f"xargs would run over {_MOST_RUNS:,} commands")
    for words in calls:
        arguments = [Argument(word, (place, place)) for place, word in enumerate(words)]
        vet(inner := replace(read_command(arguments), is_system=True))
        inner_run = replace(run, command=inner, shell=shell, stdin=None, course=course)
        if (yield from programs[inner.program](inner_run)):
            status = _SOME_RUN_FAILED
    return status


def _names(run: Run) -> list[str]:
    """The listing is used up here, so it leaves the ledger; what it hid is flagged instead."""
    sources = run.context.sources
    known = len(sources)
    lines = held(run.input(), "xargs")
    hits = [hit for line in lines for hit in (line.hit, *line.others) if hit]
    feeders, sources[known:] = sources[known:], []
    attach_hidden_filters(
        (opened for opened in run.opened if opened.source in feeders), run.context.cancel
    )
    for group in hidden_groups([s for s in feeders if s.countable], hits, failed=False):
        run.flag(FlagKind.MISLEADING, f"{group.count:,} never reached xargs: {group.label}")
    UNASKED.settle(lines)
    text = os.fsdecode(data_of(lines))
    if parting := run.command.last("--null", "--delimiter"):
        if not (mark := _DELIMITERS.get(parting.text if parting.value else None)) or (
            mark != "\0" and "\0" in text
        ):
            raise NotReplayed(f"xargs -d {parting.text} is not modelled here")
        return text.removesuffix(mark).split(mark) if text else []
    if re.search("['\"\\\\\0]", text):
        raise NotReplayed("the input of xargs holds quotes, which is not modelled")
    return re.findall(r"[^ \t\n].*" if run.command.has("-I") else r"[^ \t\n]+", text)


def _calls(command: ParsedCommand, names: list[str]) -> Iterator[list[str]]:
    fixed, most = command.paths, command.count("--max-args")
    if most == 0 or (command.has("-I") and (most or not command.value("-I"))):
        raise NotReplayed("these flags of xargs are not modelled")
    if mark := command.value("-I"):
        yield from ([fixed[0], *(word.replace(mark, name) for word in fixed[1:])] for name in names)
        return
    batch: list[str] = []
    base = size = sum(len(os.fsencode(word)) + 1 for word in fixed)
    for name in names:
        cost = len(os.fsencode(name)) + 1
        if batch and (size + cost > _LINE_BYTES or len(batch) == most):
            yield [*fixed, *batch]
            batch, size = [], base
        batch.append(name)
        size += cost
    yield [*fixed, *batch]
