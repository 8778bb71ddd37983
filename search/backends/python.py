"""The Python backend, which matches with `re` over our own walk and needs nothing installed."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from grepglass.search.backends.matcher import MAX_SPANS, MatchedLine, Matcher, Pattern, PatternError
from grepglass.search.backends.runner import MAX_RECORD_BYTES, Runner, line_too_long, script_command
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Backend, Cause
from grepglass.search.scope import text
from grepglass.search.scope.area import Scope

SECONDS_A_BLOCK = 10
"""A regex that spends longer on one file, or one megabyte of it, has run away."""


@dataclass(frozen=True, slots=True)
class PythonWalker(Matcher):
    """Searches with Python's `re`. It can take any scope, so it covers for a missing backend."""

    name = "python"
    program = "python"
    scope = Scope()

    reads_utf16: bool = True
    whole_file: bool = False
    """Whether each file is searched as one text, so that `^` is the start of the file."""

    @property
    def problem(self) -> str | None:
        return None

    def describe(self, pattern: Pattern | None = None) -> Backend:
        return Backend(f"python {self.version()}", "Python re")

    def version(self) -> str:
        return sys.version.split()[0]

    def regex(self, pattern: Pattern) -> str:
        """The pattern in Python's syntax. A stand-in for another dialect translates it here."""
        return pattern.text

    def count(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        request = self._request(pattern, files) | {"count": True}
        return runner.remembered(
            json.dumps(request),
            lambda: {files[index]: count for index, count in _run_worker(request, runner)},
        )

    def lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner, skip: int = 0
    ) -> Iterator[MatchedLine]:
        request = self._request(pattern, files) | {"count": False, "skip": skip}
        for index, number, raw, spans in _run_worker(request, runner):
            data = raw.encode("utf-8", "surrogateescape")
            yield MatchedLine(files[index], number, data, [(start, stop) for start, stop in spans])

    def skip_cause(self, path: str, scope: Scope) -> Cause | None:
        if not self.reads_utf16:
            return Matcher.skip_cause(self, path, scope)
        return None if scope.binary or text.first_nul(path) is None else Cause.BINARY

    def _request(self, pattern: Pattern, files: Sequence[str]) -> dict[str, Any]:
        if pattern.flags:
            message = f"the Python backend has no equivalent of {' '.join(pattern.flags)}"
            raise GrepglassError(ErrorKind.BACKEND, message)
        return {
            "regex": pattern.text if pattern.literal else self.regex(pattern),
            "literal": pattern.literal,
            "ignore_case": pattern.ignore_case,
            "multiline": pattern.multiline,
            "whole_file": self.whole_file or pattern.multiline,
            "files": list(files),
            "seconds": SECONDS_A_BLOCK,
            "max_spans": MAX_SPANS,
            "max_line": MAX_RECORD_BYTES,
        }


def _run_worker(request: dict[str, Any], runner: Runner) -> Iterator[list[Any]]:
    """Search in a child process, since a runaway regex cannot be interrupted in a thread."""
    from grepglass.search.backends import python_worker

    argv = script_command("python_worker.py")
    runner.log.append(
        f"# Python: re.compile({request['regex']!r}), {len(request['files']):,} files"
    )
    with runner.unlogged().streaming(argv, "/", stdin=json.dumps(request).encode()) as stream:
        yield from map(json.loads, stream)
        if (done := stream.finish()).status:
            runner.cancel.check()
            if done.status == python_worker.LINE_TOO_LONG:
                raise line_too_long("a matching line")
            if done.status == python_worker.OUT_OF_MEMORY:
                raise GrepglassError(ErrorKind.LIMIT, "the Python backend ran out of memory")
            raise PatternError(done)
