"""sort, uniq, cut, tr, wc and cat -A. The real programs work wherever their bytes are subtle."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from grepglass.search.pipeline.source import Hit
from grepglass.search.shell.hidden_filter import LineFilter
from grepglass.search.shell.pipes import (
    ALL,
    UNASKED,
    Chain,
    OutputLine,
    Pipe,
    chunks,
    data_of,
    held,
    plain,
    split_lines,
)
from grepglass.search.shell.programs import reading
from grepglass.search.shell.programs.listing import listing
from grepglass.search.shell.programs.reading import complaint_about, each_input
from grepglass.search.shell.run import Run, Running, complaints, spelled
from grepglass.search.shell.syntax.nodes import NotReplayed

_PIPE_COLUMN = 7
"""How wide wc makes each of several counts when it cannot know the input's size."""


def sort(run: Run) -> Running:
    paths = run.command.paths or ["-"]
    if complaint := next(filter(None, (complaint_about(run, typed) for typed in paths)), None):
        yield complaint
        return 2
    lines = held((line.ended() for typed in paths for line in run.read(typed)), "sort")
    done = run.real(["sort", *spelled(run.command)], data_of(lines))
    waiting: dict[bytes, deque[OutputLine]] = {}
    for line in lines:
        waiting.setdefault(line.data, deque()).append(line)
    ordered = [waiting[data].popleft() for data in split_lines(done.stdout)]
    UNASKED.settle(line for repeats in waiting.values() for line in repeats)
    yield from complaints(done)
    yield Pipe(ordered)
    return done.status


def uniq(run: Run) -> Running:
    command = run.command

    def once_each(pipe: Pipe) -> Iterator[OutputLine]:
        for _, same in groupby((line.ended() for line in pipe), lambda line: line.data):
            repeats = iter(same)
            first = next(repeats)
            count = 1 + UNASKED.settle(repeats)
            if command.has("--unique" if count > 1 else "--repeated"):
                UNASKED.settle([first])
            else:
                yield first.prefixed(b"%7d " % count) if command.has("--count") else first

    if command.has("--count"):
        run.course.onward = None  # What a later filter sees of a hidden line cannot be known.
    return each_input(run, lambda pipe: Pipe(once_each(pipe)))


def cut(run: Run) -> Running:
    argv = ["cut", *spelled(run.command)]
    if (trial := run.real(argv, b"")).status:
        yield from complaints(trial)
        return trial.status
    return (yield from each_input(run, line_by_line(run, argv)))


def cat(run: Run) -> Running:
    """With a flag that makes control characters visible, it is a filter."""
    command = run.command
    if {option.name for option in command.options} <= {"--number", "--"}:
        return reading.cat(run)
    if command.has("--number") or len(command.paths) > 1:
        raise NotReplayed("cat shows control characters only of one input, and not with -n")
    return each_input(run, line_by_line(run, ["cat", *spelled(command)], is_lossless=True))


def tr(run: Run) -> Running:
    argv = ["tr", *spelled(run.command), "--", *run.command.paths]
    if (trial := run.real(argv, b"\n\n")).status:
        yield from complaints(trial)
        return trial.status
    if trial.stdout != b"\n\n" and not run.command.has("--squeeze-repeats"):
        # A newline is replaced, so only their lengths tell the lines apart.
        lines = held(run.input(), "tr")
        sizes = [
            len(line.data) - (not trial.stdout and line.data.endswith(b"\n")) for line in lines
        ]
        data = run.real(argv, data_of(lines)).stdout
        if len(data) != sum(sizes) or b"\n" in data:
            raise NotReplayed("this use of tr is not modelled")
        yield Pipe(_resliced(lines, sizes, data))
    else:
        yield line_by_line(run, argv)(run.input())
    return 0


def line_by_line(
    run: Run, argv: Sequence[str], *, is_lossless: bool = False
) -> Callable[[Pipe], Pipe]:
    """For a real program that makes one line of each line."""

    def apply(lines: Iterable[OutputLine]) -> Iterator[OutputLine]:
        for chunk in chunks(lines):
            made = split_lines(run.real(argv, data_of(chunk)).stdout)
            if len(made) != len(chunk):
                raise NotReplayed(f"{argv[0]} would join or split lines, which is not modelled")
            for line, data in zip(chunk, made, strict=True):
                yield line._replace(data=data, start=0) if is_lossless else line.rewritten(data)

    run.course.steps.append(LineFilter(apply))
    return lambda pipe: Pipe(apply(pipe), pipe)


def wc(run: Run) -> Running:
    command = run.command
    argv = ["wc", *spelled(command)]
    if "-" in command.paths:
        raise NotReplayed("wc - is not modelled")
    if command.paths:
        return (yield from _count_files(run, argv))
    run.course.onward = None  # Later filters see only the count.
    if {option.name for option in command.options} == {"--lines"}:
        counts = [b"%d" % run.input().skip(ALL, UNASKED)]
    else:
        UNASKED.settle(lines := held(run.input(), "wc"))
        counts = run.real(argv, data_of(lines)).stdout.split()
    if len(counts) > 1 and not isinstance(run.stdin, Chain):
        raise NotReplayed("wc is replayed with several counts only on named files or a pipe")
    yield plain(b" ".join(n.rjust(_PIPE_COLUMN * (len(counts) > 1)) for n in counts) + b"\n")
    return 0


def _count_files(run: Run, argv: Sequence[str]) -> Running:
    paths = {os.fsencode(typed): run.locate(typed) for typed in run.command.paths}
    done = run.real([*argv, "--", *run.command.paths])
    columns = len({option.name for option in run.command.options} - {"--"}) or 3
    rows = [
        (data, paths.get(data[:-1].split(None, columns)[-1])) for data in split_lines(done.stdout)
    ]
    source = listing(run, [path for _, path in rows if path]).source
    yield from complaints(done)
    yield Pipe(OutputLine(data, Hit(source, path) if path else None) for data, path in rows)
    return done.status


def _resliced(
    lines: Iterable[OutputLine], sizes: Iterable[int], data: bytes
) -> Iterator[OutputLine]:
    place = 0
    for line, size in zip(lines, sizes, strict=True):
        yield line.rewritten(data[place : place + size])
        place += size
