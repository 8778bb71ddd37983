"""rg or grep as a filter of its input."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Rule
from grepglass.search.scope.text import is_utf8
from grepglass.search.shell.hidden_filter import LineFilter
from grepglass.search.shell.pipes import UNASKED, DropReason, OutputLine, Pipe, chunks, plain
from grepglass.search.shell.programs.printer import Found, Layout, by_number
from grepglass.search.shell.programs.searching import OutputMode
from grepglass.search.shell.run import Run, Running, complaints
from grepglass.search.shell.syntax.nodes import NotReplayed


def filter_input(run: Run, argv: Sequence[str], layout: Layout, name: str) -> Running:
    """`argv` prints the matching lines of its input, numbered. It calls the input `name`."""
    mode, pipe = OutputMode.of(run.command), run.input()
    if (trial := run.real(argv, b"")).status > 1:
        yield from (said._replace(kind=ErrorKind.BAD_PATTERN) for said in complaints(trial))
        return trial.status
    if mode is OutputMode.OTHER_FILES:
        raise NotReplayed("listing the input as a file with no match is not modelled")
    selector = _Selector(run, argv, layout, name)
    run.course.steps.append(LineFilter(selector.matching, filters=True))
    if mode is OutputMode.LINES:
        yield Pipe(layout.lines(run, selector.select(pipe)), pipe)
    else:
        UNASKED.settle(found.line for found in selector.select(pipe))
        if mode is OutputMode.COUNT and (selector.matches or run.command.program != "rg"):
            yield plain(layout.name(name, b":") * layout.names + b"%d\n" % selector.matches)
        elif mode is OutputMode.FILES and selector.matches:
            yield plain(layout.name(name, b"\n"))
    return int(not selector.matches)


class _Selector:
    def __init__(self, run: Run, argv: Sequence[str], layout: Layout, name: str) -> None:
        self._run, self._argv, self._layout, self._name = run, argv, layout, name
        self._prints = OutputMode.of(run.command) is OutputMode.LINES
        self.matches = 0

    def matching(self, lines: Iterable[OutputLine]) -> Iterator[OutputLine]:
        """For lines that never came, and so have no neighbours."""
        for chunk in chunks(line.ended() for line in lines):
            yield from (chunk[number - 1] for number in by_number(self._run, self._argv, chunk))

    def select(self, pipe: Pipe) -> Iterator[Found]:
        before, after = (self._layout.before, self._layout.after) if self._prints else (0, 0)
        most = self._run.command.count("--max-count")
        over = DropReason(Cause.CAP, Rule(f"{self._run.command.program} -m {most}"))
        recent: deque[Found] = deque(maxlen=before)
        owed = passed = 0
        for chunk in chunks(pipe):
            numbers = self._numbers(chunk)
            UNASKED.settle(line for n, line in enumerate(chunk, 1) if n not in numbers)
            surplus = sorted(numbers)[max(0, most - self.matches) :] if most is not None else []
            over.settle(chunk[number - 1] for number in surplus)
            numbers.difference_update(surplus)
            for number, line in enumerate(chunk, 1):
                if number in numbers:
                    self.matches, owed = self.matches + 1, after
                    yield from recent
                    recent.clear()
                    yield Found(line, self._name, passed + number, is_context=False)
                elif owed:
                    owed -= 1
                    yield self._context(line, passed + number)
                elif before:
                    recent.append(self._context(line, passed + number))
            passed += len(chunk)
            if self.matches == most and not owed:
                pipe.discard(over)

    def _numbers(self, chunk: list[OutputLine]) -> set[int]:
        numbers = set(by_number(self._run, self._argv, chunk))
        if numbers and self._prints and not self._run.command.has("--text"):
            is_strict = self._run.command.program == "grep"
            is_odd = is_strict and not all(is_utf8(chunk[n - 1].data) for n in numbers)
            if is_odd or any(b"\0" in line.data for line in chunk):
                raise NotReplayed("filtering binary data through a pipe is not modelled")
        return numbers

    def _context(self, line: OutputLine, number: int) -> Found:
        hit = line.hit and replace(line.hit, context=True)
        return Found(line._replace(hit=hit), self._name, number, is_context=True)
