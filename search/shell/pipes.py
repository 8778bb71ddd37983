"""What flows between programs: lines that remember their results, and are read only on demand."""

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

_WORTH_A_SEEK = 2000
_WORTH_MEASURING = 20_000
_CHUNK_LINES = (2000, 32_000)
_CHUNK_BYTES = 4 * 1024 * 1024


class OutputLine(NamedTuple):
    data: bytes
    """With its newline, if it has one."""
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

    def ended(self) -> "OutputLine":
        return self if self.data.endswith(b"\n") else self._replace(data=self.data + b"\n")

    def rewritten(self, data: bytes) -> "OutputLine":
        own = self.data[self.start :].strip()
        if (place := data.rfind(own)) >= 0:
            return self._replace(data=data, start=place if own else 0)
        if data.startswith(self.data[: self.start]):
            start = self.start
        else:
            start = 0 if data.strip() in own else len(data.rstrip(b"\n"))
        return self._replace(data=data, start=start, whole=False)


class DropReason(NamedTuple):
    """What becomes of results that a program passes over."""

    cause: Cause | None
    rule: Rule | None = None

    def record(self, source: Source, slices: list[Slice]) -> None:
        if self.cause:
            source.drop(self.cause, self.rule, slices)
        else:
            source.filtered_out += slices

    def settle(self, lines: Iterable[OutputLine]) -> int:
        """Record the results of these lines, and count their newlines."""
        lost: dict[Source, list[Slice]] = {}
        count = 0
        for line in lines:
            count += line.data.endswith(b"\n")
            for hit in (line.hit, *line.others):
                if hit and not hit.context:
                    _extend(lost.setdefault(hit.source, []), hit)
        for source, slices in lost.items():
            self.record(source, slices)
        return count


UNASKED = DropReason(None)
"""Filtered out or summed up at the command's own wish: neither shown nor hidden."""

Render = Callable[[Iterable[Hit]], Iterator[OutputLine]]
Measure = Callable[[list[Slice]], list[int]]
"""How many bytes would be printed for each of these whole files."""


class Pipe:
    """Lines, each read once. `upstream` is the pipe that they are being made from."""

    def __init__(self, lines: Iterable[OutputLine] = (), upstream: "Pipe | None" = None) -> None:
        self._lines, self._upstream = iter(lines), upstream

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> OutputLine:
        return next(self._lines)

    def skip(self, count: int, fate: DropReason) -> int:
        """Pass over `count` newlines, and say how many there were."""
        passed = 0
        while passed < count and (lines := list(islice(self, min(count - passed, _WORTH_A_SEEK)))):
            passed += fate.settle(lines)
        return passed

    def discard(self, fate: DropReason) -> None:
        """Pass over all that is left, without reading it where that can be helped."""
        if self._upstream:
            self._upstream.discard(fate)
        fate.settle(self)

    def ending(self, count: int, fate: DropReason) -> Iterator[OutputLine]:
        """All that is left, or at least its last `count` lines."""
        return self

    def pass_middle(self, keep: int) -> int:
        """Pass over lines whose size can be had without reading them, and give that size.

        At least the last `keep` bytes are left.
        """
        return 0


class ResultPipe(Pipe):
    """A source's results, which can be passed over by their counts alone."""

    def __init__(
        self,
        selection: Selection[Any],
        render: Render,
        *,
        one_each: bool = True,
        measure: Measure | None = None,
    ) -> None:
        """`one_each` promises that every result is one line, and that there are no others."""
        self._selection, self._render = selection, render
        self._one_each, self._measure = one_each, measure
        self._passed = 0
        super().__init__(self._rest())

    def skip(self, count: int, fate: DropReason) -> int:
        # The last line is always read, since it may lack its newline.
        leap = min(count, self._left - 1) if self._one_each else 0
        leap = self._leap(leap, fate) if leap >= _WORTH_A_SEEK else 0
        return leap + super().skip(count - leap, fate)

    def discard(self, fate: DropReason) -> None:
        self._leap(self._left, fate)

    def ending(self, count: int, fate: DropReason) -> Iterator[OutputLine]:
        if self._one_each and self._left > count:
            self._leap(self._left - count, fate)
        return self

    def pass_middle(self, keep: int) -> int:
        if not self._measure or self._left < _WORTH_MEASURING:
            return 0
        _, rest = split(self._selection.slices, self._passed)
        if rest[0][1]:  # Partway through a file.
            return 0
        size, sizes = 0, self._measure(rest)
        while sizes and size < keep:
            size += sizes.pop()
        self._leap(size_of(rest[: len(sizes)]), DropReason(Cause.CAP, OUTPUT_CUT))
        self._measure = None
        return sum(sizes)

    @property
    def _left(self) -> int:
        return len(self._selection) - self._passed

    def _leap(self, count: int, fate: DropReason) -> int:
        _, rest = split(self._selection.slices, self._passed)
        fate.record(self._selection.source, split(rest, count)[0])
        self._passed += count
        if isinstance(self._lines, Generator):
            self._lines.close()
        self._lines = self._rest()
        return count

    def _rest(self) -> Iterator[OutputLine]:
        selection, last = self._selection, None
        _, rest = split(selection.slices, self._passed)
        for line in self._render(selection.source.fetch(rest, selection.cancel)) if rest else ():
            if line.hit and line.hit is not last and not line.hit.context:
                self._passed, last = self._passed + 1, line.hit
            yield line


class Chain(Pipe):
    """Pipes end to end. Each is opened only when the one before it has been used up."""

    def __init__(self, parts: Iterable[Pipe]) -> None:
        self._parts, self._part = iter(parts), Pipe()
        super().__init__()

    def __next__(self) -> OutputLine:
        if (line := next(self._part, None)) and line.data.endswith(b"\n"):
            return line
        pieces = [line] if line else []
        for piece in (piece for part in self._remaining() for piece in part):
            pieces.append(piece)
            if piece.data.endswith(b"\n"):
                break
        if not pieces:
            raise StopIteration
        return _joined(pieces)

    def skip(self, count: int, fate: DropReason) -> int:
        passed = 0
        for part in self._remaining():
            if (passed := passed + part.skip(count - passed, fate)) == count:
                break
        return passed

    def discard(self, fate: DropReason) -> None:
        for part in self._remaining():
            part.discard(fate)

    def ending(self, count: int, fate: DropReason) -> Iterator[OutputLine]:
        return Chain(Pipe(part.ending(count + 1, fate)) for part in self._remaining())

    def _remaining(self) -> Iterator[Pipe]:
        yield self._part
        for part in self._parts:
            self._part = part
            yield part


def plain(data: bytes) -> Pipe:
    """Text that shows no result."""
    return Pipe(map(OutputLine, split_lines(data)))


def split_lines(data: bytes) -> list[bytes]:
    *ended, last = data.split(b"\n")
    return [*(line + b"\n" for line in ended), *([last] if last else [])]


def chunks(lines: Iterable[OutputLine]) -> Iterator[list[OutputLine]]:
    """Batches for a real program. The first is small, as `head` may want no more."""
    chunk: list[OutputLine] = []
    size, most = 0, _CHUNK_LINES[0]
    for line in lines:
        chunk.append(line)
        if (size := size + len(line.data)) >= _CHUNK_BYTES or len(chunk) >= most:
            yield chunk
            chunk, size, most = [], 0, _CHUNK_LINES[1]
    if chunk:
        yield chunk


def held(lines: Iterable[OutputLine], program: str) -> list[OutputLine]:
    """All of the lines at once, for a program that cannot work on less."""
    kept: list[OutputLine] = []
    size = 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line.data)) > MAX_HELD_BYTES or len(kept) > MAX_HELD_LINES:
            limit = f"{MAX_HELD_LINES:,} lines or {size_text(MAX_HELD_BYTES)}"
            raise NotReplayed(f"{program} would have to hold over {limit}")
    return kept


def data_of(lines: Iterable[OutputLine]) -> bytes:
    return b"".join(line.data for line in lines)


def _joined(pieces: list[OutputLine]) -> OutputLine:
    *earlier, last = pieces
    if not earlier:
        return last
    others = [hit for piece in earlier for hit in (piece.hit, *piece.others) if hit]
    return last.prefixed(data_of(earlier))._replace(others=(*others, *last.others))


def _extend(slices: list[Slice], hit: Hit) -> None:
    if slices and slices[-1][0] == hit.path and slices[-1][1] <= hit.index <= slices[-1][2]:
        slices[-1] = (hit.path, slices[-1][1], max(slices[-1][2], hit.index + 1))
    else:
        slices.append(hit.slice)
