"""Collects what a line prints, within bounds, as text that remembers its results."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from grepglass.search.model import Failure
from grepglass.search.pipeline.tool import Answer
from grepglass.search.pipeline.tracked_text import (
    Text,
    TrackedSpan,
    TrackedText,
    quote,
    without_match,
)
from grepglass.search.shell.invocation import ShellStopped
from grepglass.search.shell.pipes import OutputLine, Pipe
from grepglass.search.shell.syntax.nodes import NotReplayed
from grepglass.search.words import size_text

MAX_OUTPUT_BYTES = 64 * 1024 * 1024
END_BYTES = 512 * 1024
"""How much of each end of the output remembers its results. No harness shows more."""


class PrintedLine(NamedTuple):
    line: OutputLine
    is_error: bool


class OutputCollector:
    """Keeps the two ends of the output line by line, and its middle as plain bytes, if at all."""

    def __init__(self, *, keeps_middle: bool) -> None:
        self.size = 0
        self._keeps_middle = keeps_middle
        self._head: list[PrintedLine] = []
        self._middle: list[tuple[bytearray, bool]] = []
        self._tail: deque[PrintedLine] = deque()
        self._tail_size = 0

    def write(self, pipe: Pipe, *, is_error: bool = False) -> None:
        for line in pipe:
            if self.size < END_BYTES:
                self._head.append(PrintedLine(line, is_error))
            else:
                self._add_to_tail(PrintedLine(line, is_error))
            self.size += len(line.data)
            if self.size >= END_BYTES and not self._keeps_middle:
                self.size += pipe.drop_middle(END_BYTES)

    def printed(self) -> tuple[PrintedLine, ...]:
        middle = (PrintedLine(OutputLine(bytes(data)), is_error) for data, is_error in self._middle)
        return (*self._head, *middle, *self._tail)

    def _add_to_tail(self, printed: PrintedLine) -> None:
        if self._keeps_middle and self.size > MAX_OUTPUT_BYTES:
            raise NotReplayed(f"its output is over the limit of {size_text(MAX_OUTPUT_BYTES)}")
        self._tail.append(printed)
        self._tail_size += len(printed.line.data)
        while self._tail_size - len(self._tail[0].line.data) >= END_BYTES:
            line, is_error = self._tail.popleft()
            self._tail_size -= len(line.data)
            if self._keeps_middle:
                if not self._middle or self._middle[-1][1] != is_error:
                    self._middle.append((bytearray(), is_error))
                self._middle[-1][0].extend(line.data)


@dataclass(frozen=True)
class Output:
    """All that a line printed, untrimmed. In the texts, bytes that are not UTF-8 are U+FFFD."""

    printed: tuple[PrintedLine, ...]
    size: int
    """The size of all that was printed, in bytes."""
    status: int
    cwd: str
    failures: tuple[Failure, ...]
    """Each is here even if its message was not printed. Finding nothing is not a failure."""
    is_page: bool
    """The line asked for this part of a file, so the reply need not say that it is capped."""
    stopped: ShellStopped | None = None
    """What ended the line early, if anything did."""

    @cached_property
    def text(self) -> TrackedText:
        """Both streams, in the order written."""
        return TrackedText(*(text for text, _ in self._stretches))

    @cached_property
    def stdout(self) -> TrackedText:
        return TrackedText(*(text for text, is_error in self._stretches if not is_error))

    @cached_property
    def stderr(self) -> TrackedText:
        return TrackedText(*(text for text, is_error in self._stretches if is_error))

    def answer(self, text: Text, *, says_capped: bool = False, shows_status: bool = True) -> Answer:
        """The answer whose text is this output in a harness's wrapper."""
        shown = TrackedText(text).plain
        if self.is_page and len(TrackedText(text).hits()) == len(self.text.hits()):
            says_capped = True  # The agent set the only cap itself, and so knows of it.
        for failure in self.failures:
            first = failure.message.partition("\n")[0]
            escaped = first.replace("\\", "\\\\").replace('"', '\\"')
            if first in shown or escaped in shown or (shows_status and self.status > 1):
                return Answer(text, says_capped, error=failure)
        return Answer(text, says_capped, silent_error=next(iter(self.failures), None))

    @cached_property
    def _stretches(self) -> list[tuple[TrackedText, bool]]:
        """Each stretch of one stream's text, and whether that stream is standard error."""
        stretches = []
        for is_error, lines in groupby(self.printed, lambda printed: printed.is_error):
            parts = (part for printed in lines for part in _tracked_parts(printed.line))
            stretches.append((TrackedText(*parts), is_error))
        return stretches


def _tracked_parts(line: OutputLine) -> Iterator[Text | TrackedSpan]:
    data, hit = line.data, line.hit
    yield from (("", other, True) for other in line.others)
    if not hit:
        yield data.decode(errors="replace")
        return
    own = data[line.start :].decode(errors="replace")
    body = own.removesuffix("\n").removesuffix("\r")
    yield data[: line.start].decode(errors="replace")
    yield quote(hit, body) if line.whole or hit.spans else without_match(hit, body)
    yield own[len(body) :]
