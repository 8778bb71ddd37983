"""rg or grep as a filter of its input."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.grep_output import LinePosition
from grepglass.search.scope.text import is_utf8
from grepglass.search.shell.hidden_filter import LineFilter
from grepglass.search.shell.invocation import Execution, Invocation, errors_of
from grepglass.search.shell.pipes import (
    FILTERED_OUT,
    DropReason,
    OutputLine,
    Pipe,
    chunks,
    data_of,
    text_pipe,
)
from grepglass.search.shell.programs.kit.line_printer import (
    LinePrinter,
    SelectedLine,
    printed_by_number,
)
from grepglass.search.shell.programs.kit.searching import OutputMode
from grepglass.search.shell.syntax.nodes import NotReplayed


@dataclass(slots=True)
class SearchFilter:
    """One search of a pipe. The real program picks the lines, a chunk at a time."""

    call: Invocation
    argv: Sequence[str]
    """The real command that prints the matching lines of its input, numbered."""
    printer: LinePrinter
    mode: OutputMode
    input_name: str
    """What the program calls its input."""
    prints_zero_count: bool = True
    needs_utf8: bool = False
    """Whether the program takes a line that is not UTF-8 for binary data."""
    counting_argv: Sequence[str] = ()
    """The real command that counts the matches in its input, if lines are not what is counted."""
    _matches: int = 0

    def run(self) -> Execution:
        call, pipe = self.call, self.call.input()
        if (trial := call.run_real(self.argv, b"")).status > 1:
            yield from (error._replace(kind=ErrorKind.BAD_PATTERN) for error in errors_of(trial))
            return trial.status
        if self.mode is OutputMode.OTHER_FILES:
            raise NotReplayed("listing the input as a file with no match is not modelled")
        call.filters.own.append(LineFilter(self._matching_hidden, drops_lines=True))
        if self.mode is OutputMode.LINES:
            yield Pipe(self.printer.lines(call, self._select(pipe)), pipe)
        else:
            yield text_pipe(self._summary(self._count(pipe)))
        return 0 if self._matches else 1

    def _count(self, pipe: Pipe) -> int:
        count = 0
        for chunk in chunks(selected.line for selected in self._select(pipe)):
            FILTERED_OUT.record_lines(chunk)
            if self.counting_argv:
                count += int(self.call.run_real(self.counting_argv, data_of(chunk)).stdout or 0)
        return count if self.counting_argv else self._matches

    def _summary(self, count: int) -> bytes:
        if self.mode is OutputMode.COUNT and (self._matches or self.prints_zero_count):
            return b"%b%d\n" % (self.printer.name_prefix(self.input_name), count)
        if self.mode is OutputMode.FILES and self._matches:
            return self.printer.file_name(self.input_name, "\n")
        return b""

    def _matching_hidden(self, lines: Iterable[OutputLine]) -> Iterator[OutputLine]:
        """The filter for lines that were never printed, and so have no context."""
        for chunk in chunks(line.with_newline() for line in lines):
            numbers = printed_by_number(self.call, self.argv, chunk)
            yield from (chunk[number - 1] for number in numbers)

    def _select(self, pipe: Pipe) -> Iterator[SelectedLine]:
        command, layout = self.call.command, self.printer.layout
        before, after = (layout.before, layout.after) if self.mode is OutputMode.LINES else (0, 0)
        most = command.count("--max-count")
        past_the_most = DropReason(Cause.CAP, Rule(f"{command.program} -m {most}"))
        recent: deque[SelectedLine] = deque(maxlen=before)
        context_due = lines_read = 0
        for chunk in chunks(pipe):
            numbers = self._matching_numbers(chunk)
            FILTERED_OUT.record_lines(line for n, line in enumerate(chunk, 1) if n not in numbers)
            surplus = sorted(numbers)[max(0, most - self._matches) :] if most is not None else []
            past_the_most.record_lines(chunk[number - 1] for number in surplus)
            numbers.difference_update(surplus)
            for number, line in enumerate(chunk, 1):
                if number in numbers:
                    self._matches, context_due = self._matches + 1, after
                    yield from recent
                    recent.clear()
                    yield SelectedLine(line, self._position(lines_read + number), is_context=False)
                elif context_due:
                    context_due -= 1
                    yield self._as_context(line, lines_read + number)
                elif before:
                    recent.append(self._as_context(line, lines_read + number))
            lines_read += len(chunk)
            if self._matches == most and not context_due:
                pipe.drop_rest(past_the_most)

    def _matching_numbers(self, chunk: list[OutputLine]) -> set[int]:
        numbers = set(printed_by_number(self.call, self.argv, chunk))
        if numbers and self.mode is OutputMode.LINES and not self.call.command.has("--text"):
            is_misencoded = self.needs_utf8 and not all(is_utf8(chunk[n - 1].data) for n in numbers)
            if is_misencoded or any(b"\0" in line.data for line in chunk):
                raise NotReplayed("filtering binary data through a pipe is not modelled")
        return numbers

    def _as_context(self, line: OutputLine, number: int) -> SelectedLine:
        hit = line.hit and replace(line.hit, context=True)
        return SelectedLine(line._replace(hit=hit), self._position(number), is_context=True)

    def _position(self, number: int) -> LinePosition:
        return LinePosition(self.input_name, number)
