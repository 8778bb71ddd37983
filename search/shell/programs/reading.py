"""cat, nl, head and tail. They are our own, so that a page of a huge file costs little."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice

from grepglass.search.model import Cause, Rule
from grepglass.search.shell.hidden_filter import LineFilter
from grepglass.search.shell.pipes import Chain, DropReason, OutputLine, Pipe, held, plain
from grepglass.search.shell.run import Complaint, Run, Running, about
from grepglass.search.shell.syntax.nodes import NotReplayed

_CANNOT_OPEN = {
    "head": "cannot open {quoted} for reading: {why}",
    "tail": "cannot open {quoted} for reading: {why}",
    "sed": "can't read {path}: {why}",
    "sort": "cannot read: {name}: {why}",
}
_CANNOT_READ = {
    "head": "error reading {quoted}: {why}",
    "tail": "error reading {quoted}: {why}",
    "sed": "read error on {path}: {why}",
    "sort": "read failed: {name}: {why}",
}
_AMOUNT = re.compile(r"([+-]?)(\d{1,18})", re.ASCII)
_PAGE_MARKS = (b"\\:\n", b"\\:\\:\n", b"\\:\\:\\:\n")
_WIDEST_NUMBER = 100
_SETTLED_AT_ONCE = 10_000


def complaint_about(run: Run, typed: str) -> Complaint | None:
    """What the program says if it cannot read this operand."""
    if typed == "-":
        return None
    run.locate(typed)
    if not (fault := run.fault(typed, wants_file=True)):
        return None
    program = run.command.program
    wordings = _CANNOT_READ if isinstance(fault, IsADirectoryError) else _CANNOT_OPEN
    return about(f"{program}: {wordings.get(program, '{name}: {why}')}", typed, fault)


def each_input(run: Run, make: Callable[[Pipe], Pipe]) -> Running:
    """Print what `make` gives for each operand, or for the input if there is none."""
    status = 0
    for typed in run.command.paths or ["-"]:
        if complaint := complaint_about(run, typed):
            status = 1
            yield complaint
        else:
            yield make(run.read(typed))
    return status


def cat(run: Run) -> Running:
    if not run.command.has("--number"):
        return each_input(run, lambda pipe: pipe)
    return _numbered(run, lambda line, numbers: line.prefixed(b"%6d\t" % next(numbers)))


def nl(run: Run) -> Running:
    command = run.command
    style, width = command.value("--body-numbering", "t"), command.count("--number-width")
    gap, width = (
        os.fsencode(command.value("--number-separator", "\t")),
        6 if width is None else width,
    )
    if style not in ("a", "t") or not 0 < width <= _WIDEST_NUMBER:
        raise NotReplayed("this numbering of nl is not modelled")

    def number(line: OutputLine, numbers: Iterator[int]) -> OutputLine:
        if line.data in _PAGE_MARKS:
            raise NotReplayed("the text holds one of nl's page marks")
        if style == "t" and line.data == b"\n":
            return line.prefixed(b" " * (width + len(gap)))
        return line.prefixed(b"%*d%b" % (width, next(numbers), gap)).ended()

    return _numbered(run, number)


def _numbered(run: Run, number: Callable[[OutputLine, Iterator[int]], OutputLine]) -> Running:
    def apply(lines: Iterable[OutputLine]) -> Iterator[OutputLine]:
        return (number(line, count((line.hit and line.hit.line) or 1)) for line in lines)

    def make(pipe: Pipe) -> Pipe:
        return Pipe((number(line, numbers) for line in pipe), pipe)

    numbers, paths = count(1), run.command.paths
    run.course.steps.append(LineFilter(apply))
    if run.command.program == "nl" or any(complaint_about(run, typed) for typed in paths):
        return (yield from each_input(run, make))
    yield make(Chain(map(run.read, paths or ["-"])))  # A last line with no newline runs on.
    return 0


def head(run: Run) -> Running:
    sign, amount, in_bytes, rule = _amount(run)
    fate = DropReason(Cause.CAP, rule)

    def parts(pipe: Pipe) -> Iterator[Pipe]:
        if sign == "-":
            lines = held(pipe, "head")
            total = sum(len(line.data) for line in lines) if in_bytes else len(lines)
            pipe, most = Pipe(lines), max(0, total - amount)
        else:
            most = amount
        yield Pipe(_first_bytes(pipe, most) if in_bytes else islice(pipe, most))
        pipe.discard(fate)

    return _with_headers(run, parts)


def tail(run: Run) -> Running:
    sign, amount, in_bytes, rule = _amount(run)
    if sign == "+" and in_bytes:
        raise NotReplayed("tail -c +N is not modelled")

    def parts(pipe: Pipe) -> Iterator[Pipe]:
        if sign == "+":
            pipe.skip(max(0, amount - 1), DropReason(Cause.OFFSET, rule))
            yield pipe
        else:
            size = (lambda line: len(line.data)) if in_bytes else (lambda line: 1)
            yield Pipe(_last(pipe, amount, size, DropReason(Cause.OFFSET, rule)))

    return _with_headers(run, parts)


def _amount(run: Run) -> tuple[str, int, bool, Rule]:
    command = run.command
    option = command.last("--lines", "--bytes")
    in_bytes = option is not None and option.name == "--bytes"
    if not (found := _AMOUNT.fullmatch(option.text if option else "10")):
        raise NotReplayed(f"{command.program} is replayed only with a plain number")
    if any(o.typed[1:].isdigit() for o in command.options) and not _is_old_form(run):
        raise NotReplayed(f"{command.program} takes -NUMBER only as its first argument")
    rule = Rule(f"{command.program} {'-c' if in_bytes else '-n'} {found[0]}")
    return found[1], int(found[2]), in_bytes, rule


def _is_old_form(run: Run) -> bool:
    """Whether GNU takes `-5`. Its tail does so for one file at most."""
    (first, *rest), operands = run.command.options, run.command.operands
    leads = all(first.span < operand.span for operand in operands)
    alone = not any(option.typed[1:].isdigit() for option in rest)
    return leads and alone and (run.command.program == "head" or (len(operands) < 2 and not rest))


def _with_headers(run: Run, parts: Callable[[Pipe], Iterator[Pipe]]) -> Running:
    paths, chosen = run.command.paths or ["-"], run.command.chosen("--quiet", "--verbose")
    has_headers = chosen == "--verbose" or (not chosen and len(paths) > 1)
    status, gap = 0, ""
    for typed in paths:
        complaint = complaint_about(run, typed)
        if has_headers and (not complaint or os.path.isdir(run.locate(typed))):
            yield plain(
                os.fsencode(f"{gap}==> {'standard input' if typed == '-' else typed} <==\n")
            )
            gap = "\n"
        if complaint:
            status = 1
            yield complaint
        else:
            yield from parts(run.read(typed))
    return status


def _first_bytes(lines: Iterator[OutputLine], size: int) -> Iterator[OutputLine]:
    while size > 0 and (line := next(lines, None)):
        yield line if len(line.data) <= size else line.rewritten(line.data[:size])
        size -= len(line.data)


def _last(
    pipe: Pipe, amount: int, size: Callable[[OutputLine], int], fate: DropReason
) -> deque[OutputLine]:
    kept: deque[OutputLine] = deque()
    lost: list[OutputLine] = []
    total = 0
    for line in pipe.ending(amount, fate):
        kept.append(line)
        total += size(line)
        while kept and total - size(kept[0]) >= amount:
            total -= size(kept[0])
            lost.append(kept.popleft())
        if len(lost) >= _SETTLED_AT_ONCE:
            fate.settle(lost)
            lost = []
    fate.settle(lost)
    if total > amount:
        kept[0] = kept[0].rewritten(kept[0].data[total - amount :])
    return kept
