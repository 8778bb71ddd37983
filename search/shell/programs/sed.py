"""sed, as a reader of ranges or as a plain substitution."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Rule
from grepglass.search.shell.pipes import (
    ALL,
    UNASKED,
    Chain,
    DropReason,
    OutputLine,
    Pipe,
    data_of,
    held,
)
from grepglass.search.shell.programs.filters import line_by_line
from grepglass.search.shell.programs.reading import complaint_about
from grepglass.search.shell.run import Run, Running, complaints
from grepglass.search.shell.sed_script import Printing, read_script
from grepglass.search.shell.syntax.nodes import NotReplayed

_MISSED_A_FILE, _GAVE_UP = 2, 4


def sed(run: Run) -> Running:
    script, status, readable = read_script(run.command), 0, []
    argv = ["sed", *["-E"] * run.command.has("--regexp-extended")]
    if isinstance(script, str) or script.ranges is None:
        text = script if isinstance(script, str) else _printing(script, "p")
        if (trial := run.real([*argv, "-e", text], b"")).status:
            yield from complaints(trial)
            return trial.status
    for typed in run.command.paths or ["-"]:
        if not (complaint := complaint_about(run, typed)):
            readable.append(typed)
            continue
        yield complaint
        status = _GAVE_UP if complaint.kind is ErrorKind.NOT_A_FILE else _MISSED_A_FILE
        if status == _GAVE_UP:
            break
    pipe: Pipe = Chain(_files(run, readable))
    if isinstance(script, str):
        yield line_by_line(run, [*argv, "-e", script])(pipe)
        return status
    if (ranges := script.ranges) is None:
        lines = held(pipe, "sed")
        done = run.real([*argv, "-n", "-e", _printing(script, "=")], data_of(lines))
        ranges, pipe = _as_ranges(sorted(map(int, done.stdout.split()))), Pipe(lines)
    typed = "; ".join(pattern.text for pattern in run.command.patterns)
    rule = Rule(f"sed {'-n ' * run.command.has('--quiet')}{typed}")
    is_search = all(a.startswith("/") and "/," not in a for a in script.addresses)
    if is_search:
        yield from _within(pipe, ranges, UNASKED, UNASKED)
    else:
        yield from _within(
            pipe, ranges, DropReason(Cause.OFFSET, rule), DropReason(Cause.CAP, rule)
        )
    return status


def _printing(script: Printing, command: str) -> str:
    if script.last_line != ALL:
        raise NotReplayed("sed's q is replayed only with line numbers")
    return ";".join(address + command for address in script.addresses)


def _files(run: Run, paths: Sequence[str]) -> Iterator[Pipe]:
    """sed reads its files as one, but ends each one's last line."""
    for pipe in map(run.read, paths[:-1]):
        yield Pipe((line.ended() for line in pipe), pipe)
    yield from map(run.read, paths[-1:])


def _as_ranges(numbers: Iterable[int]) -> list[range]:
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    return [range(own[0][1], own[-1][1] + 1) for own in (list(run) for _, run in runs)]


def _within(
    pipe: Pipe, ranges: Sequence[range], before: DropReason, after: DropReason
) -> Iterator[Pipe]:
    """Each line, once for every range that holds it."""
    changes = {1: 0}
    for lines in filter(None, ranges):
        changes[lines.start] = changes.get(lines.start, 0) + 1
        changes[lines.stop] = changes.get(lines.stop, 0) - 1
    fate, copies = before, 0
    for start, stop in pairwise(sorted(changes)):
        if not (copies := copies + changes[start]):
            pipe.skip(stop - start, fate)
            continue
        fate = after
        if copies == 1 and stop == ALL:
            yield pipe
        else:
            yield Pipe(_repeated(islice(pipe, stop - start), copies))
    pipe.discard(after)


def _repeated(lines: Iterable[OutputLine], copies: int) -> Iterator[OutputLine]:
    for line in lines:
        yield from [line.ended()] * (copies - 1)
        yield line
