"""The interface that every backend has, and the values that pass through it."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import ClassVar, NamedTuple

from grepglass.search.backends.probe import probe
from grepglass.search.backends.runner import ProcessResult, Runner, find_program
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Backend, Cause, Span
from grepglass.search.scope import text
from grepglass.search.scope.area import Scope
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.rules import FileTypes

MAX_SPANS = 200
"""How many of one line's matches keep their place; minified code can hold millions."""

MANY_FILES = 3000
"""With fewer files than this, the quicker ways to count save less than they cost."""

_COUNT = re.compile(r"([^\0]+)\0(\d+)\r?\n")
_CHARACTERS_A_PIECE = 64 * 1024
_COULD_NOT_START = (126, 127)
"""The statuses with which a shell script or the loader says that it found no program to run."""


@dataclass(frozen=True, slots=True)
class Pattern:
    """What to search for, with the switches that change what it matches."""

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


@dataclass(frozen=True)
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
    unread: Callable[[], Sequence[str]] | None = None
    """Gives the inventory's entries that are not in `counts`, where the backend knows them."""

    @cached_property
    def nonzero(self) -> Mapping[str, int]:
        """The counts that are not zero."""
        return _nonzero(self.counts) if self.matching is None else self.matching


class CountsOnDemand(Mapping[str, int]):
    """Every file's count. The zeros take a second search, which runs only if one is wanted."""

    def __init__(self, matching: Mapping[str, int], search: Callable[[], Mapping[str, int]]):
        self._matching, self._search = matching, search

    def __getitem__(self, path: str) -> int:
        return self._matching.get(path) or self._all[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    @cached_property
    def _all(self) -> dict[str, int]:
        return {**dict.fromkeys(self._search(), 0), **self._matching}


class TextCounts(NamedTuple):
    """What is in some files, each read as text."""

    matching: Mapping[str, int]
    """The matching lines of each file that has any."""
    unreadable: int


class PatternError(GrepglassError):
    """The program would not search at all. `stderr` is what it printed."""

    def __init__(self, finished: ProcessResult) -> None:
        stderr = finished.stderr.strip() or f"the backend ended with status {finished.status}"
        is_our_failure = finished.status < 0 or finished.status in _COULD_NOT_START
        super().__init__(ErrorKind.BACKEND if is_our_failure else ErrorKind.BAD_PATTERN, stderr)
        self.status, self.stderr = finished.status, finished.stderr


class Matcher(ABC):
    """A backend. The default methods suit a program that searches the files that it is given."""

    name: ClassVar[str]
    """What the user calls it, as in `--backend`."""
    program: ClassVar[str]
    scope: ClassVar[Scope]
    """What it searches when left to itself."""
    counts_as_it_walks: ClassVar[bool] = True
    """Whether `count` and `count_area` agree on every file that has no NUL byte."""

    @property
    def problem(self) -> str | None:
        """Why the backend cannot be used, in a sentence, or None if it can."""
        if not (path := find_program(self.program)):
            return f"{self.program} is not installed"
        if failure := probe(path).failure:
            return f"{path} does not run under grepglass ({failure})"
        return None

    @property
    def available(self) -> bool:
        return self.problem is None

    @abstractmethod
    def describe(self, pattern: Pattern | None = None) -> Backend:
        """The backend's name and version, and the dialect in which it reads this pattern."""

    @abstractmethod
    def count(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        """Matching lines in each of `files`, all read as text. Unreadable files are left out.

        A bad pattern raises `PatternError`, even with no files.
        """

    @abstractmethod
    def lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner, skip: int = 0
    ) -> Iterator[MatchedLine]:
        """The lines that `count` counts, in the order of `files`, without the first `skip`."""

    def count_area(self, pattern: Pattern, inventory: FileInventory, runner: Runner) -> MatchCounts:
        """Run the agent's own search, which reads only the files that are in scope."""
        return MatchCounts(self.count(pattern, inventory.in_scope(), runner))

    def count_unread(
        self, pattern: Pattern, files: Sequence[str], inventory: FileInventory, runner: Runner
    ) -> TextCounts:
        """Count the matches in entries that `count_area` did not read."""
        return self.count_matching(pattern, files, runner)

    def count_matching(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> TextCounts:
        """Count as `count` does, without the zeros."""
        counts = self.count(pattern, files, runner)
        return TextCounts(_nonzero(counts), unreadable=len(files) - len(counts))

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
        """The files with matches that the program would not print, such as binary ones."""
        for path in inventory.cancellable(list(counts)):
            if cause := self.skip_cause(path, inventory.area.scope):
                yield path, UnprintedMatches(cause, 0, counts[path])

    def withheld_lines(
        self, pattern: Pattern, paths: Iterable[str], scope: Scope, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        """Single lines that it counts and lists, but will not print."""
        return iter(())

    def skip_cause(self, path: str, scope: Scope) -> Cause | None:
        """Why the program would pass over this file because of its contents, if it would."""
        if text.is_utf16(path):
            return Cause.ENCODING
        return None if scope.binary or text.first_nul(path) is None else Cause.BINARY

    def file_types(self, runner: Runner) -> FileTypes:
        """The file types that the program knows by name."""
        raise GrepglassError(ErrorKind.BACKEND, "searching by file type needs ripgrep")

    def caveat(self, pattern: Pattern) -> str | None:
        """Why the answer to this pattern may differ from that of the agent's own program."""
        return None

    def version(self) -> str:
        path = find_program(self.program)
        return (probe(path).version if path else None) or "(version unknown)"


def _nonzero(counts: Mapping[str, int]) -> Mapping[str, int]:
    return counts if all(counts.values()) else dict(compress(counts.items(), counts.values()))


def parse_counts(output: bytes) -> dict[str, int]:
    """Read `path NUL count` lines."""
    lines = os.fsdecode(output)
    if lines.count("\n") != lines.count("\0"):  # A name holds a newline.
        return {path: int(count) for path, count in _COUNT.findall(lines)}
    counts: dict[str, int] = {}
    start = 0
    # No other thread runs while a piece is parsed, so small pieces keep the screen responsive.
    while start < len(lines):
        stop = lines.find("\n", start + _CHARACTERS_A_PIECE) + 1 or len(lines)
        fields = lines[start:stop].replace("\0", "\n").split("\n")
        counts.update(zip(fields[:-1:2], map(int, fields[1::2]), strict=True))
        start = stop
    return counts
