"""`git grep PATTERN REV`, which searches a commit and not the folder. The real git prints it."""

import os
import re
from collections.abc import Iterator, Sequence

from grepglass.search.backends.choice import GIT_GREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.posix import pattern_flags
from grepglass.search.cancel import CancelToken
from grepglass.search.model import Cause, Unit
from grepglass.search.pipeline.source import Hit, Slice, Source
from grepglass.search.shell.invocation import Execution, Invocation, errors_of
from grepglass.search.shell.pipes import OutputLine, Pipe, split_lines
from grepglass.search.shell.programs.kit import searching
from grepglass.search.shell.programs.kit.git import (
    as_for_typed_pattern,
    quotes_non_ascii,
    require_commit,
    run_git,
)
from grepglass.search.shell.programs.kit.searching import OutputMode
from grepglass.search.shell.syntax.nodes import NotReplayed

_LAYOUT_FLAGS = ("--line-number", "--no-filename", "--with-filename")
_UNMODELLED = ("--max-count", "--only-matching", "--untracked", "--files-without-match", "--quiet")
_RECORD = re.compile(rb"([^\0]+)\0(\d+)\0(.*\n)")
_UNSET = ("grep.fullName", "grep.lineNumber", "grep.column")


class CommitSearch(Source):
    """The matches in one commit. Its files and lines need not be those of the folder."""

    def __init__(self, call: Invocation, revision: str, pattern: Pattern, unit: Unit) -> None:
        super().__init__(call.context.roots, GIT_GREP.describe(pattern))
        self.revision, self.unit, self._cwd = revision, unit, call.cwd
        self.hits: dict[str, dict[int | None, Hit]] = {}
        """By path and line."""

    def path_of(self, printed: bytes) -> str:
        name = os.fsdecode(printed).removeprefix(f"{self.revision}:")
        return os.path.normpath(os.path.join(self._cwd, name))

    def add(self, path: str, line: int | None = None, raw: bytes = b"") -> None:
        own = self.hits.setdefault(path, {})
        own[line] = Hit(self, path, len(own), line, raw)

    def fetch(self, slices: Sequence[Slice], cancel: CancelToken) -> Iterator[Hit]:
        for path, start, stop in slices:
            yield from list(self.hits[path].values())[start:stop]

    def index_of(self, path: str, line: int, cancel: CancelToken) -> int | None:
        hit = self.hits.get(path, {}).get(line if self.unit is Unit.LINE else None)
        return hit.index if hit else None


def grep_commit(call: Invocation, revision: str, pathspecs: Sequence[str]) -> Execution:
    """Replay a git grep in a commit.

    git runs three times: once as typed, once to learn each line's file and number, and once to
    count every match.
    """
    command = call.command
    if option := command.last(*_UNMODELLED):
        raise NotReplayed(f"git grep {option.typed} in a commit is not modelled")
    require_commit(call, revision)
    pattern, mode = searching.posix_pattern(command), searching.posix_mode(command)
    settings = [f"{name}=false" for name in _UNSET] + [f"core.quotePath={quotes_non_ascii(call)}"]
    start = [*(word for each in settings for word in ("-c", each)), "grep", "--no-color"]
    end = ["--no-textconv", *pattern_flags(pattern), revision, "--", *pathspecs]

    def printed(*flags: str) -> bytes:
        return run_git(call, *start, *flags, *end).stdout

    binary = [option.name for option in command.options if option.name in ("--text", "-I")]
    before, after = searching.context_lines(command, last_flag_wins=True)
    around = [f"-B{before}", f"-A{after}"]
    layout = [option.typed for option in command.options if option.name in _LAYOUT_FLAGS]
    done = run_git(call, *start, *binary, *around, *layout, *filter(None, [mode.value]), *end)
    if done.status > 1:
        yield from (as_for_typed_pattern(error, command) for error in errors_of(done))
        return done.status
    source = CommitSearch(call, revision, pattern, mode.unit)
    hits: list[Hit | None]
    if mode is OutputMode.LINES:
        for name, number, raw in _RECORD.findall(printed("-a", "-z", "-n")):
            source.add(source.path_of(name), int(number), raw)
        hits = [
            _hit_of(line, source) for line in split_lines(printed(*binary, *around, "-z", "-n"))
        ]
    else:
        for name in printed("-a", "-z", "-l").split(b"\0")[:-1]:
            source.add(source.path_of(name))
        names = printed(*binary, "-z", "-l").split(b"\0")[:-1]
        hits = [source.hits[source.path_of(name)][None] for name in names]
    lines = split_lines(done.stdout)
    if len(lines) != len(hits):
        raise NotReplayed("a file's name in this commit holds a newline, which is not modelled")
    source.reached = {path: len(own) for path, own in source.hits.items()}
    as_text = {hit.path for hit in hits if hit}
    call.context.add(source).hide_unless(as_text.__contains__, Cause.BINARY)
    yield Pipe(
        OutputLine(data, hit, len(data) - len(hit.raw) if hit and hit.raw else 0)
        for data, hit in zip(lines, hits, strict=True)
    )
    return done.status


def _hit_of(line: bytes, source: CommitSearch) -> Hit | None:
    """None for the mark between two groups, and for a binary file's notice."""
    if not (record := _RECORD.fullmatch(line)):
        return None
    path, number = source.path_of(record[1]), int(record[2])
    match = source.hits[path].get(number)
    return match or Hit(source, path, line=number, raw=record[3], context=True)
