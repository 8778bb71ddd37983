"""What flows between programs: lines that remember their results, and are read only on demand."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, Self

from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.ledger import OUTPUT_CUT
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit, Slice, Source, size_of, split
from grepglass.search.shell.syntax.nodes import NotReplayed
from grepglass.search.words import size_text

MAX_HELD_BYTES = 64 * 1024 * 1024
MAX_HELD_LINES = 500_000
ALL = sys.maxsize
"""A number of lines that no input reaches."""
EVERY_LINE = range(1, ALL)

_WORTH_A_SEEK = 2000
_WORTH_MEASURING = 20_000
_FIRST_CHUNK_LINES, _CHUNK_LINES = 2000, 32_000
_CHUNK_BYTES = 4 * 1024 * 1024


class OutputLine(NamedTuple):
    """One line of a program's output, and the result that it shows, if any."""

    data: bytes
    """It includes the newline, if the line has one."""
    hit: Hit | None = None
    start: int = 0
    """Where the result's own text begins, after any path or number."""
    whole: bool = True
    """False once a program has cut or rewritten that text."""
    others: tuple[Hit, ...] = ()
    """Further results on the same line."""

    def prefixed(self, prefix: bytes) -> "OutputLine":
        return OutputLine(
            prefix + self.data, self.hit, len(prefix) + self.start, self.whole, self.others
        )

    def with_newline(self) -> "OutputLine":
        return self if self.data.endswith(b"\n") else self._replace(data=self.data + b"\n")

    def rewritten(self, data: bytes) -> "OutputLine":
        """The line after a program has turned it into `data`."""
        return next(self.rewritten_as_several([data]))

    def rewritten_as_several(self, outputs: Iterable[bytes]) -> Iterator["OutputLine"]:
        """The lines that a program has made of this one. `grep -o` can make millions."""
        prefix, own_text = self.data[: self.start], self.data[self.start :].strip()
        for data in outputs:
            if (offset := data.rfind(own_text)) >= 0:
                yield self._replace(data=data, start=offset if own_text else 0)
            elif data.startswith(prefix):
                yield self._replace(data=data, whole=False)
            else:
                start = 0 if data.strip() in own_text else len(data.rstrip(b"\n"))
                yield self._replace(data=data, start=start, whole=False)


class DropReason(NamedTuple):
    """How the ledger is to count the results that a program leaves out."""

    cause: Cause | None
    rule: Rule | None = None

    def record(self, source: Source, slices: list[Slice]) -> None:
        if self.cause:
            source.drop(self.cause, self.rule, slices)
        else:
            source.filtered_out += slices

    def record_lines(self, lines: Iterable[OutputLine]) -> int:
        """Record the results that these lines show, and return how many newlines they hold."""
        dropped: dict[Source, list[Slice]] = {}
        newlines = 0
        for line in lines:
            if line.data.endswith(b"\n"):
                newlines += 1
            for hit in (line.hit, *line.others):
                if hit and not hit.context:
                    _add_hit(dropped.setdefault(hit.source, []), hit)
        for source, slices in dropped.items():
            self.record(source, slices)
        return newlines


FILTERED_OUT = DropReason(None)
"""The command itself asked to filter these out or sum them up. They are not shown, nor hidden."""

Render = Callable[[Iterable[Hit]], Iterator[OutputLine]]
"""Prints results as a program would."""
MeasureFiles = Callable[[list[Slice]], list[int]]
"""Gives how many bytes would be printed for each of these whole files."""


class Pipe:
    """Lines that can be read once. `upstream` is the pipe that they are being made from."""

    def __init__(self, lines: Iterable[OutputLine] = (), upstream: "Pipe | None" = None) -> None:
        self._lines, self._upstream = iter(lines), upstream

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> OutputLine:
        return next(self._lines)

    def drop(self, count: int, reason: DropReason) -> int:
        """Drop lines up to the `count`th newline, and return how many newlines there were."""
        dropped = 0
        while dropped < count:
            if not (lines := list(islice(self, min(count - dropped, _WORTH_A_SEEK)))):
                break
            dropped += reason.record_lines(lines)
        return dropped

    def drop_rest(self, reason: DropReason) -> None:
        """Drop all that is left, without reading it where that can be avoided."""
        if self._upstream:
            self._upstream.drop_rest(reason)
        reason.record_lines(self)

    def drop_to_last(self, count: int, reason: DropReason) -> Iterator[OutputLine]:
        """The lines that are left. Any before the last `count` may have been dropped unread."""
        return self

    def drop_middle(self, keep: int) -> int:
        """Drop lines whose size is known without reading them, and return that size in bytes.

        At least the last `keep` bytes are left.
        """
        return 0


class ResultPipe(Pipe):
    """A source's results. They can be dropped by their counts alone, without being fetched."""

    def __init__(
        self,
        selection: Selection[Any],
        render: Render,
        *,
        one_line_each: bool = True,
        measure: MeasureFiles | None = None,
    ) -> None:
        """`one_line_each` promises that every result is one line, and that there are no others."""
        self._selection, self._render = selection, render
        self._one_line_each, self._measure = one_line_each, measure
        self._passed = 0
        """How many results have been read or dropped."""
        super().__init__(self._remaining_lines())

    def drop(self, count: int, reason: DropReason) -> int:
        # The last line is always read, since it may lack its newline.
        unread = min(count, self._remaining - 1) if self._one_line_each else 0
        if unread < _WORTH_A_SEEK:
            return super().drop(count, reason)
        self._drop_unread(unread, reason)
        return unread + super().drop(count - unread, reason)

    def drop_rest(self, reason: DropReason) -> None:
        self._drop_unread(self._remaining, reason)

    def drop_to_last(self, count: int, reason: DropReason) -> Iterator[OutputLine]:
        if self._one_line_each and self._remaining > count:
            self._drop_unread(self._remaining - count, reason)
        return self

    def drop_middle(self, keep: int) -> int:
        if not self._measure or self._remaining < _WORTH_MEASURING:
            return 0
        _, rest = split(self._selection.slices, self._passed)
        is_partway_through_a_file = rest[0][1] > 0
        if is_partway_through_a_file:
            return 0
        kept, sizes = 0, self._measure(rest)
        while sizes and kept < keep:
            kept += sizes.pop()
        self._drop_unread(size_of(rest[: len(sizes)]), DropReason(Cause.CAP, OUTPUT_CUT))
        self._measure = None
        return sum(sizes)

    @property
    def _remaining(self) -> int:
        return len(self._selection) - self._passed

    def _drop_unread(self, count: int, reason: DropReason) -> None:
        _, rest = split(self._selection.slices, self._passed)
        reason.record(self._selection.source, split(rest, count)[0])
        self._passed += count
        if isinstance(self._lines, Generator):
            self._lines.close()
        self._lines = self._remaining_lines()

    def _remaining_lines(self) -> Iterator[OutputLine]:
        selection, previous = self._selection, None
        _, rest = split(selection.slices, self._passed)
        if not rest:
            return
        for line in self._render(selection.source.fetch(rest, selection.cancel)):
            if line.hit and line.hit is not previous and not line.hit.context:
                self._passed, previous = self._passed + 1, line.hit
            yield line


class JoinedPipes(Pipe):
    """Pipes end to end. Each is opened only when the one before it has been used up."""

    def __init__(self, parts: Iterable[Pipe]) -> None:
        self._parts, self._part = iter(parts), Pipe()
        super().__init__()

    def __next__(self) -> OutputLine:
        if (line := next(self._part, None)) and line.data.endswith(b"\n"):
            return line
        # A pipe's last line, if it lacks a newline, runs on into the next pipe's first.
        pieces = [line] if line else []
        for piece in (piece for part in self._remaining_parts() for piece in part):
            pieces.append(piece)
            if piece.data.endswith(b"\n"):
                break
        if not pieces:
            raise StopIteration
        return _as_one_line(pieces)

    def drop(self, count: int, reason: DropReason) -> int:
        dropped = 0
        for part in self._remaining_parts():
            dropped += part.drop(count - dropped, reason)
            if dropped == count:
                break
        return dropped

    def drop_rest(self, reason: DropReason) -> None:
        for part in self._remaining_parts():
            part.drop_rest(reason)

    def drop_to_last(self, count: int, reason: DropReason) -> Iterator[OutputLine]:
        ends = (part.drop_to_last(count + 1, reason) for part in self._remaining_parts())
        return JoinedPipes(map(Pipe, ends))

    def _remaining_parts(self) -> Iterator[Pipe]:
        yield self._part
        for part in self._parts:
            self._part = part
            yield part


def text_pipe(text: str | bytes) -> Pipe:
    """A pipe of text that shows no result."""
    return Pipe(map(OutputLine, split_lines(os.fsencode(text))))


def split_lines(data: bytes) -> list[bytes]:
    """Split at LF alone, and keep each line's ending."""
    *ended, last = data.split(b"\n")
    return [*(line + b"\n" for line in ended), *([last] if last else [])]


def chunks(lines: Iterable[OutputLine]) -> Iterator[list[OutputLine]]:
    """Batches of lines for a real program. The first is small, as `head` may want no more."""
    chunk: list[OutputLine] = []
    size, most = 0, _FIRST_CHUNK_LINES
    for line in lines:
        chunk.append(line)
        size += len(line.data)
        if size >= _CHUNK_BYTES or len(chunk) >= most:
            yield chunk
            chunk, size, most = [], 0, _CHUNK_LINES
    if chunk:
        yield chunk


def read_all(lines: Iterable[OutputLine], program: str) -> list[OutputLine]:
    """All of the lines at once, for a program that cannot work on less. There is a limit."""
    kept: list[OutputLine] = []
    size = 0
    for line in lines:
        kept.append(line)
        size += len(line.data)
        if size > MAX_HELD_BYTES or len(kept) > MAX_HELD_LINES:
            limit = f"{MAX_HELD_LINES:,} lines or {size_text(MAX_HELD_BYTES)}"
            raise NotReplayed(f"{program} would have to hold over {limit}")
    return kept


def data_of(lines: Iterable[OutputLine]) -> bytes:
    return b"".join(line.data for line in lines)


def _as_one_line(pieces: list[OutputLine]) -> OutputLine:
    *earlier, last = pieces
    if not earlier:
        return last
    others = [hit for piece in earlier for hit in (piece.hit, *piece.others) if hit]
    return last.prefixed(data_of(earlier))._replace(others=(*others, *last.others))


def _add_hit(slices: list[Slice], hit: Hit) -> None:
    """Add a result to `slices`, as part of the last one if it follows on from that."""
    if slices:
        path, start, stop = slices[-1]
        if path == hit.path and start <= hit.index <= stop:
            slices[-1] = (path, start, max(stop, hit.index + 1))
            return
    slices.append(hit.slice)
