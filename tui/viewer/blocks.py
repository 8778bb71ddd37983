"""Reads a file's lines in blocks, first as plain text and then with syntax colours."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from textual.content import Span

from grepglass.search.cancel import CancelToken
from grepglass.search.scope import PagedFile, line_text
from grepglass.search.words import printable
from grepglass.tui.location import FileLocation
from grepglass.tui.marks import Mark

BLOCK_LINES = 200
LINE_BYTES = 8000
_BLOCKS_KEPT = 32
_LEXED_FROM_THE_TOP = 2000


class Block(NamedTuple):
    number: int
    """The block's position in the file, counted from 0."""
    lines: Sequence[str]
    marks: Sequence[Mark] = ()
    """Under a lens, what the agent had of each line."""
    colours: Sequence[Sequence[Span]] | None = None


def block_of(line: int) -> int:
    return (line - 1) // BLOCK_LINES


def read_block(file: PagedFile, location: FileLocation, number: int, cancel: CancelToken) -> Block:
    first = number * BLOCK_LINES + 1
    lines = _lines(file, first, BLOCK_LINES, cancel)
    if not (mark_of := location.mark_of):
        return Block(number, lines)
    path = location.row.path
    return Block(number, lines, [mark_of(path, line) for line in range(first, first + len(lines))])


def with_colours(file: PagedFile, block: Block, cancel: CancelToken) -> Block:
    from grepglass.tui.viewer.highlighting import colour

    # A string or comment may begin above the block.
    above = block.number * BLOCK_LINES
    context_lines = above if above <= _LEXED_FROM_THE_TOP else BLOCK_LINES
    lines = [*_lines(file, above - context_lines + 1, context_lines, cancel), *block.lines]
    return block._replace(colours=colour(file.path, lines, cancel)[context_lines:])


def _lines(file: PagedFile, first: int, count: int, cancel: CancelToken) -> list[str]:
    raws = islice(file.lines(first, cancel, LINE_BYTES), count)
    return [printable(line_text(raw)) + ("…" if len(raw) == LINE_BYTES else "") for raw in raws]


class LoadedBlocks:
    """The latest blocks of one file. A line that is not in them reads as empty."""

    def __init__(self) -> None:
        self._blocks: dict[int, Block] = {}
        self._requested: list[int] = []

    def __contains__(self, number: int) -> bool:
        return number in self._blocks

    @property
    def marks(self) -> set[Mark]:
        return {mark for block in self._blocks.values() for mark in block.marks}

    def mark_at(self, line: int) -> Mark | None:
        block, offset = self._blocks.get(block_of(line)), (line - 1) % BLOCK_LINES
        return block.marks[offset] if block and offset < len(block.marks) else None

    def text_at(self, line: int) -> tuple[str, Sequence[Span]]:
        """Return a line and its syntax colours, as far as they have been loaded."""
        block, offset = self._blocks.get(block_of(line)), (line - 1) % BLOCK_LINES
        if not block or offset >= len(block.lines):
            return "", ()
        return block.lines[offset], block.colours[offset] if block.colours else ()

    def request(self, first_line: int, last_line: int) -> list[int]:
        """Return the blocks to load for these lines, or none if they are all on their way."""
        numbers = range(block_of(first_line), block_of(last_line) + 1)
        wanted = [n for n in numbers if n not in self._blocks or self._blocks[n].colours is None]
        if set(wanted) <= set(self._requested):
            return []
        self._requested = wanted
        return wanted

    def store(self, block: Block) -> None:
        self._blocks.pop(block.number, None)
        self._blocks[block.number] = block
        if len(self._blocks) > _BLOCKS_KEPT:
            oldest = next(iter(self._blocks))
            del self._blocks[oldest]
            self._requested = [number for number in self._requested if number != oldest]

    def clear(self) -> None:
        self._blocks, self._requested = {}, []
