"""Prints matching lines in grep's layout, as lines that can go down a pipe."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grepglass.search.pipeline.grep_output import GrepLayout, LinePosition
from grepglass.search.shell.invocation import Invocation
from grepglass.search.shell.pipes import FILTERED_OUT, OutputLine, chunks, data_of, split_lines
from grepglass.search.shell.syntax.nodes import NotReplayed

_NUMBERED = re.compile(rb"(?:\x1b\[\d+m)*(\d+)(?:\x1b\[0m)?[:-](.*)", re.DOTALL)


class SelectedLine(NamedTuple):
    """A matching or context line, before it is laid out."""

    line: OutputLine
    position: LinePosition
    is_context: bool


@dataclass(frozen=True, slots=True)
class LinePrinter:
    layout: GrepLayout
    rewriting_argv: tuple[str, ...] = ()
    """The real command that makes what is printed of a line, for flags such as `-o`."""
    quote_name: Callable[[str], str] = str

    @property
    def one_line_each(self) -> bool:
        """Whether each match becomes exactly one line of output, and there are no others."""
        layout = self.layout
        return not (layout.has_context or (layout.heading and layout.names) or self.rewriting_argv)

    def file_name(self, name: str, mark: str) -> bytes:
        return os.fsencode(self.layout.file_name(self.quote_name(name), mark))

    def name_prefix(self, name: str, mark: str = ":") -> bytes:
        """The file's name and `mark`, or nothing if this search prints no names."""
        return self.file_name(name, mark) if self.layout.names else b""

    def between_files(self) -> list[OutputLine]:
        return _as_lines(self.layout.between_files)

    def lines(self, call: Invocation, selected: Iterable[SelectedLine]) -> Iterator[OutputLine]:
        previous = None
        for each, bodies in self._bodies(call, selected):
            position = LinePosition(self.quote_name(each.position.name), each.position.number)
            yield from _as_lines(self.layout.lines_between(previous, position))
            prefix = os.fsencode(self.layout.prefix(position, is_context=each.is_context))
            for body in bodies:
                yield body.prefixed(prefix)
            previous = position

    def _bodies(
        self, call: Invocation, selected: Iterable[SelectedLine]
    ) -> Iterator[tuple[SelectedLine, list[OutputLine]]]:
        """Each line, with the text or texts that are printed for it."""
        if not self.rewriting_argv:
            yield from ((each, [each.line.with_newline()]) for each in selected)
            return
        in_chunk: list[SelectedLine] = []

        def lines() -> Iterator[OutputLine]:
            for each in selected:
                in_chunk.append(each)
                yield each.line.with_newline()

        for chunk in chunks(lines()):
            printed = printed_by_number(call, self.rewriting_argv, chunk)
            for number, (each, line) in enumerate(zip(in_chunk, chunk, strict=True), 1):
                if number not in printed:  # With -o, an empty match prints nothing.
                    FILTERED_OUT.record_lines([line])
                yield each, list(line.rewritten_as_several(printed.get(number, ())))
            in_chunk.clear()


def printed_by_number(
    call: Invocation, argv: Sequence[str], lines: Sequence[OutputLine]
) -> dict[int, list[bytes]]:
    """What a real grep, told to number its output, prints for each of these lines, from 1."""
    printed: dict[int, list[bytes]] = {}
    done = call.run_real(argv, data_of(lines))
    if done.status > 1:
        raise NotReplayed(f"{argv[0]} failed partway: {done.stderr.strip()}")
    for data in split_lines(done.stdout):
        if not (found := _NUMBERED.fullmatch(data)):
            raise NotReplayed("a replacement that adds lines is not modelled")
        printed.setdefault(int(found[1]), []).append(found[2])
    return printed


def _as_lines(texts: list[str]) -> list[OutputLine]:
    return [OutputLine(os.fsencode(f"{text}\n")) for text in texts]
