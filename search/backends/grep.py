"""The system's grep as a backend, whether it is GNU's or Apple's."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from types import MappingProxyType

from grepglass.search.backends.matcher import (
    MatchedLine,
    Pattern,
    PatternError,
    UnprintedMatches,
    parse_counts,
)
from grepglass.search.backends.posix import MATCH_COLOUR, PosixMatcher, dialect, pattern_flags
from grepglass.search.backends.probe import has_perl_syntax
from grepglass.search.backends.runner import Runner, batches, find_program, script_command
from grepglass.search.model import Backend, Cause
from grepglass.search.scope import text
from grepglass.search.scope.area import VCS_FOLDERS, Scope

_FLAGS = ("-a", "-H", "--null", "-s")
_PERL_STAND_IN = "this system's grep has no -P, so Python's re stands in for it"


class SystemGrep(PosixMatcher):
    """grep reads no ignore file. It is handed the files from our walk, which keeps to the roots."""

    name = "grep"
    program = "grep"
    scope = Scope(
        dotfiles=True, dot_folders=True, gitignore=False, ignore_files=(), excluded=VCS_FOLDERS
    )
    env = MappingProxyType(
        {"GREP_COLORS": f"mt={MATCH_COLOUR}:fn=:ln=:se=:ne", "GREP_COLOR": MATCH_COLOUR}
    )

    def describe(self, pattern: Pattern | None = None) -> Backend:
        return Backend(f"grep {self.version()}", dialect(pattern))

    def caveat(self, pattern: Pattern) -> str | None:
        return (
            _PERL_STAND_IN if _needs_perl_stand_in(pattern) else PosixMatcher.caveat(self, pattern)
        )

    def count_plain(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        counts: dict[str, int] = {}
        for batch in batches(files or [os.devnull]):
            argv = [*grep_command(pattern, *_FLAGS, "-c"), "--", *batch]
            done = runner.run(argv, runner.roots.cwd, env=self.env)
            # With -s, an unreadable file gives status 2 and no message.
            if done.status < 0 or (done.status > 1 and done.stderr and not done.stdout):
                raise PatternError(done)
            counts |= parse_counts(_with_nuls(done.stdout))
        counts.pop(os.devnull, None)
        return counts

    def plain_lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner
    ) -> Iterator[MatchedLine]:
        for batch in batches(files):
            argv = [*grep_command(pattern, *_FLAGS, "-n", "--color=always"), "--", *batch]
            yield from self.coloured_lines(argv, runner.roots.cwd, runner)

    def withheld_lines(
        self, pattern: Pattern, paths: Iterable[str], scope: Scope, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        """grep takes a line that is not valid UTF-8 for binary data."""
        runner = runner.unlogged()
        suspects = [] if scope.binary else _with_bad_bytes(list(paths), runner)
        found = self.plain_lines(pattern, suspects, runner)
        for path, lines in groupby(found, lambda line: line.path):
            for index, line in enumerate(lines):
                if not text.is_utf8(line.raw):
                    yield path, UnprintedMatches(Cause.ENCODING, index, index + 1)


def grep_command(pattern: Pattern, *flags: str) -> list[str]:
    """The command that searches for the pattern. Files may follow it, after `--`."""
    program = script_command("perl_grep.py") if _needs_perl_stand_in(pattern) else ["grep"]
    return [*program, *flags, *pattern_flags(pattern)]


def _needs_perl_stand_in(pattern: Pattern) -> bool:
    grep = find_program("grep") if "-P" in pattern.flags else None
    return grep is not None and not has_perl_syntax(grep)


def _with_nuls(counts: bytes) -> bytes:
    """BSD grep, as on macOS, ignores `--null` when it counts."""
    return counts if b"\0" in counts else re.sub(rb":(?=\d+\n)", b"\0", counts)


def _with_bad_bytes(files: Sequence[str], runner: Runner) -> list[str]:
    found = []
    for batch in batches(files):
        # A dot matches any character, but no byte that is not part of one.
        done = runner.run(["grep", *_FLAGS, "-l", "-v", "-x", ".*", "--", *batch], runner.roots.cwd)
        found += os.fsdecode(done.stdout).split("\0")[:-1]
    return found
