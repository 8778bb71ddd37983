"""What a replayed program is given, and what it gives back."""

import errno
import os
import re
import stat
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grepglass.search.backends.matcher import Matcher
from grepglass.search.backends.runner import ProcessResult, find_program
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit, Source
from grepglass.search.shell.commands import ParsedCommand
from grepglass.search.shell.hidden_filter import FilterChain, OpenedSource
from grepglass.search.shell.pipes import Measure, OutputLine, Pipe, Render, ResultPipe
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.nodes import NotReplayed

_NEEDS_NO_QUOTES = re.compile(r"[\w@%+,./\]{}-][\w@%+,./\]{}#~-]*")


class Complaint(NamedTuple):
    """Text for stderr. With a `kind`, it tells of a failure."""

    text: str
    kind: ErrorKind | None = None
    is_muted: bool = False
    """The program was told to keep quiet about it."""


Running = Generator[Pipe | Complaint, None, int]
"""Yields its output in order, resumes once each pipe is used up, and returns its exit status."""

Program = Callable[["Run"], Running]


@dataclass(frozen=True, slots=True)
class Run:
    command: ParsedCommand
    context: Context
    shell: ShellSettings
    cwd: str
    stdin: Pipe | None
    """None where it is the harness's own."""
    on_terminal: bool
    """Whether its output goes straight to one."""
    course: FilterChain
    opened: list[OpenedSource]
    """Shared by the whole line."""

    def results(
        self,
        selection: Selection[Any],
        render: Render,
        *,
        one_each: bool = True,
        measure: Measure | None = None,
    ) -> Pipe:
        self.sift_as(selection.source, render)
        return ResultPipe(selection, render, one_each=one_each, measure=measure)

    def sift_as(self, source: Source, render: Render) -> None:
        """Say how the source's hidden results would have looked to the filters further on."""
        self.opened.append(OpenedSource(source, render, self.course))

    def searching(self, matcher: Matcher, order: Order, stands_in_for: str = "") -> Context:
        """The context for one search. What was typed decides, and not the tool's settings."""
        fixed = {"case": CaseSensitivity.SENSITIVE, "line_base": 1, "stands_in_for": stands_in_for}
        return self.context.with_behaviour(backend=matcher, order=order, **fixed)

    def input(self) -> Pipe:
        if self.stdin is None and self.shell.terminal:
            raise NotReplayed(f"{self.command.program} would wait for input from the terminal")
        return self.stdin or Pipe()

    def resolve(self, typed: str) -> str:
        """For a search by the engine, which keeps to the roots by itself."""
        try:
            path = self.context.roots.resolve(typed, self.cwd)
        except GrepglassError as error:
            if error.kind is not ErrorKind.OUTSIDE_ROOTS:
                raise
            raise _outside(typed) from None
        if os.path.exists(path) and not (typed and os.path.exists(os.path.join(self.cwd, typed))):
            raise NotReplayed(f"the path {typed!r} is not modelled")  # Such as `file/`.
        if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
            raise NotReplayed(f"{typed} is not a regular file or a folder")
        return path

    def locate(self, typed: str) -> str:
        """For a path that is read as typed, by us or by a real program."""
        path = self.resolve(typed)
        if not self.context.roots.contains(os.path.join(self.cwd, typed)):
            raise _outside(typed)
        return path

    def fault(self, typed: str, *, wants_file: bool = False) -> OSError | None:
        """Why the system would not open this path."""
        path = os.path.join(self.cwd, typed)
        try:
            if stat.S_ISDIR(os.stat(path).st_mode) and wants_file:
                return OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        except OSError as error:
            return error
        return None if os.access(path, os.R_OK) else OSError(errno.EACCES, "Permission denied")

    def read(self, typed: str) -> Pipe:
        """The lines of a file that has no `fault`; `-` is the input."""
        if typed == "-":
            return self.input()
        return self.results(self.context.read(self.locate(typed)), _as_they_are)

    def real(self, argv: Sequence[str], stdin: bytes | None = None) -> ProcessResult:
        """Run the real program. Every word of `argv` must have been checked."""
        if not find_program(argv[0]):
            raise NotReplayed(f"{argv[0]} is not installed")
        runner = self.context.runner if stdin is None else self.context.runner.unlogged()
        return runner.run(argv, self.cwd, stdin=stdin)

    def flag(self, kind: FlagKind, message: str) -> None:
        self.context.flags.append(Flag(kind, message))


def about(template: str, typed: str, fault: OSError) -> Complaint:
    """The template may use `path`, `quoted`, `name` (quoted if need be), `why` and its code `n`."""
    quoted = f'"{typed}"' if "'" in typed else f"'{typed}'"
    name = typed if _NEEDS_NO_QUOTES.fullmatch(typed) else quoted
    text = template.format(path=typed, quoted=quoted, name=name, why=fault.strerror, n=fault.errno)
    kinds = {errno.ENOENT: ErrorKind.MISSING, errno.EISDIR: ErrorKind.NOT_A_FILE}
    return Complaint(text + "\n", kinds.get(fault.errno or 0, ErrorKind.UNREADABLE))


def complaints(done: ProcessResult) -> Iterator[Complaint]:
    """What a real program wrote to stderr."""
    if done.stderr:
        kind = ErrorKind.MISSING if "No such file" in done.stderr else ErrorKind.BAD_ARGUMENT
        yield Complaint(done.stderr, kind if done.status else None)


def spelled(command: ParsedCommand) -> list[str]:
    """A command's flags for the real program, each a word of its own."""
    options = (option for option in command.options if option.name != "--")
    return [word for o in options for word in ([o.typed, o.text] if o.value else [o.typed])]


def _as_they_are(hits: Iterable[Hit]) -> Iterator[OutputLine]:
    for hit in hits:
        if hit.partial:
            raise NotReplayed(f"line {hit.line} of {os.path.basename(hit.path)} is too long")
        yield OutputLine(hit.raw, hit)


def _outside(typed: str) -> NotReplayed:
    return NotReplayed(f"{typed} is outside the allowed roots")
