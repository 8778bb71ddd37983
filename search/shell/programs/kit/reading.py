"""What the programs that read files share: opening their operands, and printing ranges of lines."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from grepglass.search.shell.invocation import ErrorText, Execution, Invocation, path_error
from grepglass.search.shell.pipes import ALL, DropReason, OutputLine, Pipe


class ReadErrors(NamedTuple):
    """How a program words a failure to read an operand, as templates for `path_error`."""

    cannot_open: str = "{name}: {why}"
    is_a_folder: str = "{name}: {why}"

    def of(self, call: Invocation, typed: str) -> ErrorText | None:
        """What the program says of this operand, or None if it can be read."""
        if typed == "-":
            return None
        call.locate(typed)
        if not (error := call.open_error(typed, wants_file=True)):
            return None
        template = self.is_a_folder if isinstance(error, IsADirectoryError) else self.cannot_open
        return path_error(f"{call.command.program}: {template}", typed, error)


USUAL_ERRORS = ReadErrors()


def each_input(call: Invocation, transform: Callable[[Pipe], Pipe]) -> Execution:
    """Print what `transform` makes of each operand, or of the input if there is none."""
    status = 0
    for typed in call.command.paths or ["-"]:
        if error := USUAL_ERRORS.of(call, typed):
            status = 1
            yield error
        else:
            yield transform(call.read(typed))
    return status


def lines_within(
    pipe: Pipe, ranges: Sequence[range], before: DropReason, after: DropReason
) -> Iterator[Pipe]:
    """Each line, once for every range that holds its number.

    Lines ahead of the first range are dropped for the reason `before`, and all others for `after`.
    """
    changes = Counter({1: 0})  # At each line number, how the number of ranges that hold it changes.
    for lines in filter(None, ranges):
        changes[lines.start] += 1
        changes[lines.stop] -= 1
    reason, copies = before, 0
    for start, stop in pairwise(sorted(changes)):
        copies += changes[start]
        if not copies:
            pipe.drop(stop - start, reason)
            continue
        reason = after
        if copies == 1 and stop == ALL:
            yield pipe
        else:
            yield Pipe(_repeated(islice(pipe, stop - start), copies))
    pipe.drop_rest(after)


def as_ranges(numbers: Iterable[int]) -> list[range]:
    """Ascending line numbers, with each stretch of consecutive ones as a range."""
    ranges = []
    for _, stretch in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        consecutive = [number for _, number in stretch]
        ranges.append(range(consecutive[0], consecutive[-1] + 1))
    return ranges


def _repeated(lines: Iterable[OutputLine], copies: int) -> Iterator[OutputLine]:
    for line in lines:
        yield from [line.with_newline()] * (copies - 1)
        yield line
