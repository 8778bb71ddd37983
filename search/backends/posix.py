"""What grep and git grep share: POSIX patterns, coloured output, and no notion of UTF-16."""

import os
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby, islice
from typing import ClassVar

from grepglass.search.backends.environment import utf8_locale
from grepglass.search.backends.matcher import MAX_SPANS, MatchedLine, Matcher, Pattern
from grepglass.search.backends.runner import Runner
from grepglass.search.backends.shared_counts import SharedCounts
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Span
from grepglass.search.scope import text

# Neither program reports where it matched, except by colouring it. No file is likely to use this.
MATCH_COLOUR = "38;2;1;2;3"
_MATCH = re.compile(
    rb"\x1b\[%b(?:m\x1b\[K|m)(.*?)\x1b\[0*(?:m\x1b\[K|m)" % MATCH_COLOUR.encode(), re.S
)
_ROW = re.compile(rb"([^\0]+)\0(\d+)[:\0](.*)", re.DOTALL)
_SYNTAXES = {"-P": "PCRE", "--perl-regexp": "PCRE", "-F": "fixed strings"}


class PosixMatcher(Matcher):
    """A backend that cannot read UTF-16, and so is given decoded copies of such files."""

    env: ClassVar[Mapping[str, str]] = {}

    @abstractmethod
    def count_plain(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        """Do the work of `count`, for files that need no decoding."""

    @abstractmethod
    def plain_lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner
    ) -> Iterator[MatchedLine]:
        """Do the work of `lines`, for files that need no decoding."""

    def count(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        ruled_out = SharedCounts.ruled_out(pattern, runner)
        rest = [path for path in files if path not in ruled_out]
        wide = runner.remembered(("utf-16", *rest), lambda: _utf16_among(rest, runner))
        counts = self.count_plain(pattern, [path for path in rest if path not in wide], runner)
        if ruled_out:
            known = (path for path in files if path in ruled_out or path in counts)
            counts = {path: counts.get(path, 0) for path in known}
        if wide:
            with runner.on_copies(_decoded(wide)) as (copies, reader):
                found = self.count_plain(pattern, list(copies), reader)
            counts |= {copies[copy]: count for copy, count in found.items()}
        return counts

    def lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner, skip: int = 0
    ) -> Iterator[MatchedLine]:
        return islice(self._all_lines(pattern, files, runner), skip, None)

    def _all_lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner
    ) -> Iterator[MatchedLine]:
        for is_wide, run in groupby(files, text.is_utf16):
            if not is_wide:
                yield from self.plain_lines(pattern, list(run), runner)
                continue
            with runner.on_copies(_decoded(run)) as (copies, reader):
                for line in self.plain_lines(pattern, list(copies), reader):
                    yield line._replace(path=copies[line.path])

    def coloured_lines(
        self, argv: Sequence[str], cwd: str, runner: Runner
    ) -> Iterator[MatchedLine]:
        """Run a command that prints `path NUL number:line`, with its matches in colour."""
        with runner.streaming(argv, cwd, env=self.env) as stream:
            pending, last = b"", None
            for record in stream:
                pending += record  # A name may hold a newline.
                if not (row := _ROW.fullmatch(pending)):
                    continue
                # Apple's grep prints a line again after every 32 matches in it.
                if (place := (row[1], row[2])) != last:
                    path = os.path.join(cwd, os.fsdecode(row[1]))
                    yield MatchedLine(path, int(row[2]), *_uncoloured(row[3]))
                pending, last = b"", place

    def caveat(self, pattern: Pattern) -> str | None:
        if utf8_locale():
            return None
        return f"this system has no UTF-8 locale, so {self.program} matches bytes, not characters"


def pattern_flags(pattern: Pattern) -> list[str]:
    """Spell the pattern as flags that grep and git grep both take."""
    flags = []
    if _SYNTAXES.keys().isdisjoint(pattern.flags):
        regex_syntax = "-G" if pattern.basic else "-E"
        flags.append("-F" if pattern.literal else regex_syntax)
    if pattern.ignore_case:
        flags.append("-i")
    return [*flags, "-e", pattern.text, *pattern.flags]


def dialect(pattern: Pattern | None) -> str:
    """The name of the syntax in which the pattern is read."""
    for flag in pattern.flags if pattern else ():
        if flag in _SYNTAXES:
            return _SYNTAXES[flag]
    return "POSIX basic" if pattern and pattern.basic else "POSIX extended"


def _uncoloured(coloured: bytes) -> tuple[bytes, list[Span]]:
    """The line without its colours, and where the coloured parts are."""
    parts = _MATCH.split(coloured)
    spans, offset = [], 0
    for index, part in enumerate(parts[: 2 * MAX_SPANS]):
        if index % 2:
            spans.append((offset, offset + len(part)))
        offset += len(part)
    return b"".join(parts), spans


def _utf16_among(files: Sequence[str], runner: Runner) -> dict[str, None]:
    found: dict[str, None] = {}
    for path in files:
        runner.cancel.check()
        if text.is_utf16(path):
            found[path] = None
    return found


def _decoded(files: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    for path in files:
        with suppress(GrepglassError):
            yield path, text.to_utf8(text.read_whole(path, path))
