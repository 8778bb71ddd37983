"""What a replayed program is given, and what it gives back."""

import errno
import os
import re
import stat
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from signal import Signals
from typing import Any, NamedTuple

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Matcher
from grepglass.search.backends.runner import ProcessResult, find_program
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import CaseSensitivity, ShellDialect
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit, Source
from grepglass.search.shell.hidden_filter import FilterChain, OpenedSource
from grepglass.search.shell.pipes import MeasureFiles, OutputLine, Pipe, Render, ResultPipe
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import NotReplayed

_NEEDS_NO_QUOTES = re.compile(r"[\w@%+,./\]{}-][\w@%+,./\]{}#~-]*")
_ERROR_KINDS = {errno.ENOENT: ErrorKind.MISSING, errno.EISDIR: ErrorKind.NOT_A_FILE}


class ErrorText(NamedTuple):
    """Text for standard error. If it has a `kind`, it reports a failure."""

    text: str
    kind: ErrorKind | None = None
    is_muted: bool = False
    """The program was told not to print it."""


Execution = Generator[Pipe | ErrorText, None, int]
"""A running program. It yields its output in order, and returns its exit status.

It is resumed only once each pipe that it yields has been used up.
"""


class WithStatus:
    """Lets a `for` loop over an execution see its exit status afterwards."""

    def __init__(self, execution: Execution) -> None:
        self._execution, self.status = execution, 0

    def __iter__(self) -> Generator[Pipe | ErrorText, None, None]:
        self.status = yield from self._execution


class ShellStopped(Exception):
    """The whole line ended early, by the harness's timeout or, if it is named, by a signal."""

    def __init__(self, signal: Signals | None = None) -> None:
        super().__init__(signal)
        self.signal = signal


@dataclass(slots=True)
class ShellState:
    """What one shell process remembers. A subshell works on a copy."""

    line: str
    """The command line that it is running."""
    cwd: str
    settings: ShellSettings
    variables: Mapping[str, str] = field(default_factory=dict)
    options: frozenset[str] = frozenset()
    """The names of those that `set -o` has switched on."""
    status: int = 0
    has_exited: bool = False
    sleeps: list[float] = field(default_factory=list)
    """The seconds of each `sleep` so far. Subshells share the list."""

    @property
    def is_zsh(self) -> bool:
        return self.settings.dialect is ShellDialect.ZSH

    @property
    def known_variables(self) -> Mapping[str, str]:
        return {"PWD": self.cwd, **self.variables, "?": str(self.status)}

    def error_prefix(self, offset: int, builtin: str = "") -> str:
        """What the shell prints before an error of its own, for the command at `offset`."""
        number = self.line.count("\n", 0, offset) + 1
        if self.is_zsh:
            return ":".join(filter(None, (self.settings.zsh_name, builtin, str(number)))) + ": "
        name = self.settings.name.replace("line 1", f"line {number}")
        return f"{name}: {builtin}: " if builtin else f"{name}: "

    def path_error_template(self, error: OSError) -> str:
        """How the shell words a path that it could not open, for `path_error`."""
        return f"{(error.strerror or '').lower()}: {{path}}" if self.is_zsh else "{path}: {why}"


@dataclass(frozen=True, slots=True)
class Invocation:
    """One run of one program: its command, its surroundings, and its way to the files."""

    command: ParsedCommand
    context: Context
    state: ShellState
    shell: ShellSettings
    cwd: str
    stdin: Pipe | None
    """None if it is the harness's own."""
    on_terminal: bool
    """Whether the output goes straight to a terminal."""
    filters: FilterChain
    opened: list[OpenedSource]
    """The sources that the whole line has opened so far."""
    run_in_new_shell: Callable[["Invocation", str, ShellDialect], Execution]

    def results(
        self,
        selection: Selection[Any],
        render: Render,
        *,
        one_line_each: bool = True,
        measure: MeasureFiles | None = None,
    ) -> Pipe:
        """A pipe of these results, which are printed by `render` when they are read."""
        self.declare_format(selection.source, render)
        return ResultPipe(selection, render, one_line_each=one_line_each, measure=measure)

    def declare_format(self, source: Source, render: Render) -> None:
        """Say how the source's hidden results would have looked to the filters further on."""
        self.opened.append(OpenedSource(source, render, self.filters))

    def search_context(self, matcher: Matcher, order: Order, stands_in_for: str = "") -> Context:
        """The context for one search, in which the typed flags count and no tool's settings."""
        return self.context.with_behaviour(
            backend=matcher,
            order=order,
            case=CaseSensitivity.SENSITIVE,
            line_base=1,
            stands_in_for=stands_in_for,
        )

    def input(self) -> Pipe:
        if self.stdin is None and self.shell.terminal:
            raise NotReplayed(f"{self.command.program} would wait for input from the terminal")
        return self.stdin or Pipe()

    def resolve(self, typed: str) -> str:
        """The absolute path for a search by the engine, which keeps to the roots by itself."""
        try:
            path = self.context.roots.resolve(typed, self.cwd)
        except GrepglassError as error:
            if error.kind is not ErrorKind.OUTSIDE_ROOTS:
                raise
            raise _outside_the_roots(typed) from None
        if os.path.exists(path) and not (typed and os.path.exists(os.path.join(self.cwd, typed))):
            raise NotReplayed(f"the path {typed!r} is not modelled")  # Such as `file/`.
        if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
            raise NotReplayed(f"{typed} is not a regular file or a folder")
        return path

    def locate(self, typed: str) -> str:
        """As `resolve`, for a path that is opened as typed, and so must itself be in the roots."""
        path = self.resolve(typed)
        if not self.context.roots.contains(os.path.join(self.cwd, typed)):
            raise _outside_the_roots(typed)
        return path

    def open_error(self, typed: str, *, wants_file: bool = False) -> OSError | None:
        """Why the system would not open this path, if it would not."""
        path = os.path.join(self.cwd, typed)
        try:
            if stat.S_ISDIR(os.stat(path).st_mode) and wants_file:
                return OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        except OSError as error:
            return error
        return None if os.access(path, os.R_OK) else OSError(errno.EACCES, "Permission denied")

    def read(self, typed: str) -> Pipe:
        """The lines of a file that has no `open_error`. The name `-` means the input."""
        if typed == "-":
            return self.input()
        return self.results(self.context.read(self.locate(typed)), unchanged_lines)

    def run_real(
        self, argv: Sequence[str], stdin: bytes | None = None, env: Mapping[str, str] | None = None
    ) -> ProcessResult:
        """Run the real program. Every word of `argv` must have been checked."""
        if not find_program(argv[0]):
            raise NotReplayed(f"{argv[0]} is not installed")
        if argv[0] == RIPGREP.program and RIPGREP.problem:
            raise NotReplayed(RIPGREP.problem)
        runner = self.context.runner if stdin is None else self.context.runner.unlogged()
        if self.command.is_in_c_locale:
            env = {**(env or {}), "LC_ALL": "C"}
        return runner.run(argv, self.cwd, stdin=stdin, env=env)

    def flag(self, kind: FlagKind, message: str) -> None:
        self.context.flags.append(Flag(kind, message))


def exiting(status: int, *output: Pipe | ErrorText) -> Execution:
    """An execution that only prints `output` and ends."""
    yield from output
    return status


def path_error(template: str, typed: str, error: OSError) -> ErrorText:
    """A program's message about a path that it could not open.

    The template may use `path`, `quoted`, `name` (quoted if need be), `why` and `errno`.
    """
    quoted = f'"{typed}"' if "'" in typed else f"'{typed}'"
    name = typed if _NEEDS_NO_QUOTES.fullmatch(typed) else quoted
    why = error.strerror
    text = template.format(path=typed, quoted=quoted, name=name, why=why, errno=error.errno)
    return ErrorText(text + "\n", _ERROR_KINDS.get(error.errno or 0, ErrorKind.UNREADABLE))


def errors_of(done: ProcessResult) -> Iterator[ErrorText]:
    """What a real program wrote to standard error."""
    if done.stderr:
        kind = ErrorKind.MISSING if "No such file" in done.stderr else ErrorKind.BAD_ARGUMENT
        yield ErrorText(done.stderr, kind if done.status else None)


def unchanged_lines(hits: Iterable[Hit]) -> Iterator[OutputLine]:
    """Print each line of a file as it is."""
    for hit in hits:
        if hit.partial:
            raise NotReplayed(f"line {hit.line} of {os.path.basename(hit.path)} is too long")
        yield OutputLine(hit.raw, hit)


def _outside_the_roots(typed: str) -> NotReplayed:
    return NotReplayed(f"{typed} is outside the allowed roots")
