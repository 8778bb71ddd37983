"""The system's grep. It reads no ignore file. Our walk, which keeps to the roots, feeds it."""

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
from grepglass.search.backends.runner import Runner, batches
from grepglass.search.model import Backend, Cause
from grepglass.search.scope import text
from grepglass.search.scope.area import VCS_FOLDERS, Scope

_GREP = ("grep", "-a", "-H", "--null", "-s")


class SystemGrep(PosixMatcher):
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

    def count_plain(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        counts: dict[str, int] = {}
        for batch in batches(files or [os.devnull]):
            argv = [*_GREP, "-c", *pattern_flags(pattern), "--", *batch]
            done = runner.run(argv, runner.roots.cwd)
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
            argv = [*_GREP, "-n", "--color=always", *pattern_flags(pattern), "--", *batch]
            yield from self.coloured_lines(argv, runner.roots.cwd, runner)

    def withheld_lines(
        self, pattern: Pattern, paths: Iterable[str], scope: Scope, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        """grep takes a line that is not valid UTF-8 for binary data."""
        runner = runner.unlogged()
        suspects = [] if scope.binary else _with_bad_bytes(list(paths), runner)
        for path, lines in groupby(self.plain_lines(pattern, suspects, runner), lambda x: x.path):
            for place, line in enumerate(lines):
                if not text.is_utf8(line.raw):
                    yield path, UnprintedMatches(Cause.ENCODING, place, place + 1)


def _with_nuls(counts: bytes) -> bytes:
    """BSD grep, as on macOS, ignores `--null` when it counts."""
    return counts if b"\0" in counts else re.sub(rb":(?=\d+\n)", b"\0", counts)


def _with_bad_bytes(files: Sequence[str], runner: Runner) -> list[str]:
    found = []
    for batch in batches(files):
        # A dot matches any character, but no byte that is not part of one.
        done = runner.run([*_GREP, "-l", "-v", "-x", ".*", "--", *batch], runner.roots.cwd)
        found += os.fsdecode(done.stdout).split("\0")[:-1]
    return found
