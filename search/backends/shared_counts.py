"""The counts of one pattern that calls share, while the files are assumed not to change."""

import re
from collections.abc import Container, Iterable, Mapping
from itertools import filterfalse

from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.ripgrep_flags import reads_line_by_line
from grepglass.search.backends.runner import Runner

_ASCII_WORDS = re.compile(r"[\w ]+", re.ASCII)


class SharedCounts:
    """The files that ripgrep has read as text, so that no scope has them searched again."""

    def __init__(self, *, is_kept: bool) -> None:
        self.files: set[str] = set()
        self._matching: dict[str, int] = {}
        self._is_kept = is_kept

    @staticmethod
    def of(pattern: Pattern, runner: Runner) -> "SharedCounts":
        """The counts so far. None are kept with no memo, or if flags change how files are read."""
        is_kept = runner.memo is not None and reads_line_by_line(pattern)
        return runner.remembered(("text counts", pattern), lambda: SharedCounts(is_kept=is_kept))

    def add(self, files: Iterable[str], matching: Mapping[str, int]) -> None:
        if self._is_kept:
            self._matching.update(matching)  # Another thread must find these before the files.
            self.files.update(files)

    def uncounted(self, files: Iterable[str]) -> list[str]:
        return list(filterfalse(self.files.__contains__, files))

    @staticmethod
    def ruled_out(pattern: Pattern, runner: Runner) -> set[str]:
        """The files in which ripgrep found no match, if every backend must then find none."""
        if pattern.ignore_case or pattern.flags or not _ASCII_WORDS.fullmatch(pattern.text):
            return set()
        shared = SharedCounts.of(Pattern(pattern.text), runner)
        return shared.files.copy().difference(shared._matching.copy())

    def matching_among(self, files: Container[str]) -> dict[str, int]:
        return {path: count for path, count in self._matching.copy().items() if path in files}
