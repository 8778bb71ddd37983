"""Lays out matching lines as rg, grep and git grep do."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grepglass.search.shell.pipes import UNASKED, OutputLine, chunks, data_of, split_lines
from grepglass.search.shell.run import Run
from grepglass.search.shell.syntax.nodes import NotReplayed

_PLAIN = b"\x1b[0m"
_NUMBERED = re.compile(rb"(?:\x1b\[\d+m)*(\d+)(?:\x1b\[0m)?[:-](.*)", re.DOTALL)


class Found(NamedTuple):
    """A line to print, before it is laid out."""

    line: OutputLine
    name: str
    number: int
    is_context: bool


@dataclass(frozen=True, slots=True)
class Layout:
    names: bool
    numbers: bool
    before: int = 0
    after: int = 0
    heading: bool = False
    colour: bool = False
    parts_files: bool = True
    """Whether `--` comes between files as well as between runs of context."""
    null: bool = False
    """A NUL follows each name."""
    rewriter: tuple[str, ...] = ()
    """The command that makes what is printed of a line, where that is not the line itself."""
    spell: Callable[[str], str] = str
    """Quotes a name, if the program does."""

    @property
    def has_context(self) -> bool:
        return bool(self.before or self.after)

    @property
    def one_line_each(self) -> bool:
        return not (self.has_context or (self.heading and self.names) or self.rewriter)

    def name(self, name: str, mark: bytes = b"") -> bytes:
        return self._painted(os.fsencode(self.spell(name)), 35) + (b"\0" if self.null else mark)

    def gap(self) -> list[OutputLine]:
        """What parts two files."""
        if self.heading:
            return [OutputLine(b"\n")]
        return [OutputLine(b"--\n")] if self.has_context and self.parts_files else []

    def lines(self, run: Run, found: Iterable[Found]) -> Iterator[OutputLine]:
        last = None
        for each, bodies in self._bodies(run, found):
            if not last or each.name != last.name:
                yield from self.gap() if last else ()
                if self.heading and self.names:
                    yield OutputLine(self.name(each.name, b"\n"))
            elif self.has_context and each.number != last.number + 1:
                yield OutputLine(b"--\n")
            mark, last = b"-" if each.is_context else b":", each
            prefix = self.name(each.name, mark) if self.names and not self.heading else b""
            if self.numbers:
                prefix += self._painted(b"%d" % each.number, 32) + mark
            for body in bodies:
                yield body.prefixed(prefix)

    def _bodies(self, run: Run, found: Iterable[Found]) -> Iterator[tuple[Found, list[OutputLine]]]:
        if not self.rewriter:
            yield from ((each, [each.line.ended()]) for each in found)
            return
        waiting: list[Found] = []

        def lines() -> Iterator[OutputLine]:
            for each in found:
                waiting.append(each)
                yield each.line.ended()

        for chunk in chunks(lines()):
            printed = by_number(run, self.rewriter, chunk)
            for number, (each, line) in enumerate(zip(waiting, chunk, strict=True), 1):
                if number not in printed:  # With -o, an empty match prints nothing.
                    UNASKED.settle([line])
                yield each, [line.rewritten(data) for data in printed.get(number, ())]
            waiting.clear()

    def _painted(self, text: bytes, colour: int) -> bytes:
        return b"%b\x1b[%dm%b%b" % (_PLAIN, colour, text, _PLAIN) if self.colour else text


def by_number(run: Run, argv: Sequence[str], lines: Sequence[OutputLine]) -> dict[int, list[bytes]]:
    """What a real grep, told to number its output, prints for each of these lines."""
    printed: dict[int, list[bytes]] = {}
    done = run.real(argv, data_of(lines))
    if done.status > 1:
        raise NotReplayed(f"{argv[0]} failed partway: {done.stderr.strip()}")
    for data in split_lines(done.stdout):
        if not (found := _NUMBERED.fullmatch(data)):
            raise NotReplayed("a replacement that adds lines is not modelled")
        printed.setdefault(int(found[1]), []).append(found[2])
    return printed
