"""The interface of a backend, and what a backend does where its program has no walk of its own."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from grepglass.search.backends.runner import ProcessResult, Runner, find_program
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Backend, Cause, Span
from grepglass.search.scope import text
from grepglass.search.scope.area import Scope
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import Roots
from grepglass.search.scope.rules import FileTypes

MAX_SPANS = 200
"""How many of one line's matches keep their place; minified code can hold millions."""

_COUNT = re.compile(r"([^\0]+)\0(\d+)\r?\n")
_PIECE = 64 * 1024
_versions: dict[str, str] = {}


@dataclass(frozen=True, slots=True)
class Pattern:
    text: str
    ignore_case: bool = False
    literal: bool = False
    multiline: bool = False
    """A match may span lines, and a dot matches a newline."""
    basic: bool = False
    """POSIX basic rather than extended syntax, for grep and git grep."""
    flags: tuple[str, ...] = ()
    """Further flags that change what matches, in the program's own spelling."""


class MatchedLine(NamedTuple):
    """A matching line. `raw` keeps its ending; `spans` are offsets into `raw`."""

    path: str
    number: int
    raw: bytes
    spans: Sequence[Span]


class UnprintedMatches(NamedTuple):
    """Matches, by their place in the file from 0, that a backend finds but does not print."""

    cause: Cause
    start: int
    stop: int


@dataclass(frozen=True, slots=True)
class MatchCounts:
    """The result of a backend's own search, in its own scope."""

    counts: Mapping[str, int]
    """The matching lines of every file that it read, those with none included."""
    status: int = 0
    stderr: str = ""
    partial: Mapping[str, UnprintedMatches] = field(default_factory=dict)
    """The files that it gave up on partway."""
    matching: Mapping[str, int] | None = None
    """The counts that are not zero, where reading all of `counts` would take a second search."""
    unread: Callable[[], list[str]] | None = None
    """Finds the inventory's entries that are not in `counts`. It is set when `matching` is."""


class UnreadCounts(NamedTuple):
    """What is in the files that a search did not read."""

    matching: Mapping[str, int]
    """The matching lines of each file that has any."""
    unreadable: int


class PatternError(GrepglassError):
    """The program would not search at all. `stderr` is what it printed."""

    def __init__(self, finished: ProcessResult) -> None:
        stderr = finished.stderr.strip() or f"the backend ended with status {finished.status}"
        killed = finished.status < 0
        super().__init__(ErrorKind.BACKEND if killed else ErrorKind.BAD_PATTERN, stderr)
        self.status, self.stderr = finished.status, finished.stderr


class Matcher(ABC):
    name: ClassVar[str]
    """What the user calls it, as in `--backend`."""
    program: ClassVar[str]
    scope: ClassVar[Scope]
    """What it searches when left to itself."""

    @property
    def available(self) -> bool:
        return find_program(self.program) is not None

    @abstractmethod
    def describe(self, pattern: Pattern | None = None) -> Backend: ...

    @abstractmethod
    def count(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        """Matching lines in each of `files`, all read as text. Unreadable files are left out.

        A bad pattern raises `PatternError`, even with no files.
        """

    @abstractmethod
    def lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner, skip: int = 0
    ) -> Iterator[MatchedLine]:
        """The lines that `count` counts, in the order of `files`, less the first `skip`."""

    def count_area(self, pattern: Pattern, inventory: FileInventory, runner: Runner) -> MatchCounts:
        return MatchCounts(self.count(pattern, inventory.in_scope(), runner))

    def count_unread(
        self, pattern: Pattern, files: Sequence[str], inventory: FileInventory, runner: Runner
    ) -> UnreadCounts:
        """Count the matches in entries that `count_area` did not read."""
        counts = self.count(pattern, files, runner)
        matching = {path: count for path, count in counts.items() if count}
        return UnreadCounts(matching, unreadable=len(files) - len(counts))

    def list_files(self, inventory: FileInventory, runner: Runner) -> MatchCounts:
        """The entries in scope, each with a count of 1."""
        return MatchCounts(dict.fromkeys(inventory.in_scope(), 1))

    def first_lines(
        self, pattern: Pattern, inventory: FileInventory, runner: Runner
    ) -> Iterator[MatchedLine] | None:
        """The search's lines in path order, where they can be had before it has ended."""
        return None

    def withheld_files(
        self, pattern: Pattern, counts: Mapping[str, int], inventory: FileInventory, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        """The whole files, among those with matches, that its binary guard holds back."""
        for path in inventory.cancellable(list(counts)):
            if cause := self.skip_cause(path, inventory.area.scope):
                yield path, UnprintedMatches(cause, 0, counts[path])

    def withheld_lines(
        self, pattern: Pattern, paths: Iterable[str], scope: Scope, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        """Single lines that it counts and lists, but will not print."""
        return iter(())

    def skip_cause(self, path: str, scope: Scope) -> Cause | None:
        if text.is_utf16(path):
            return Cause.ENCODING
        return None if scope.binary or text.first_nul(path) is None else Cause.BINARY

    def file_types(self, runner: Runner) -> FileTypes:
        raise GrepglassError(ErrorKind.BACKEND, "searching by file type needs ripgrep")

    def caveat(self, pattern: Pattern) -> str | None:
        """For a stand-in: why its answer to this pattern may not be the real program's."""
        return None

    def version(self) -> str:
        path = find_program(self.program) or self.program
        if path not in _versions:
            runner = Runner(Roots([os.path.dirname(__file__)], trusted=True), CancelToken())
            banner = runner.run([self.program, "--version"], "/").stdout.decode(errors="replace")
            found = re.search(r"\d+(\.\d+)+", banner)
            _versions[path] = found[0] if found else "(version unknown)"
        return _versions[path]


def parse_counts(output: bytes) -> dict[str, int]:
    """Read `path NUL count` lines."""
    lines = os.fsdecode(output)
    if lines.count("\n") != lines.count("\0"):  # A name holds a newline.
        return {path: int(count) for path, count in _COUNT.findall(lines)}
    counts: dict[str, int] = {}
    start = 0
    # In pieces, since no other thread runs during one, and the screen's would be kept waiting.
    while start < len(lines):
        stop = lines.find("\n", start + _PIECE) + 1 or len(lines)
        fields = lines[start:stop].replace("\0", "\n").split("\n")
        counts.update(zip(fields[:-1:2], map(int, fields[1::2]), strict=True))
        start = stop
    return counts
