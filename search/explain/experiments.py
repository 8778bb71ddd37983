"""Finds what stands between a pattern and a target, by relaxing one thing at a time."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from grepglass.search.backends.choice import PYTHON, RIPGREP
from grepglass.search.backends.matcher import Matcher, Pattern
from grepglass.search.backends.runner import Runner
from grepglass.search.errors import GrepglassError
from grepglass.search.explain import conversions
from grepglass.search.explain.conversions import Conversion
from grepglass.search.explain.interpretations import (
    ACROSS_LINES,
    Interpretation,
    glob_interpretations,
    looser_interpretations,
    pattern_interpretations,
    spanning_lines,
)
from grepglass.search.explain.lookalikes import as_typed
from grepglass.search.explain.target import Target
from grepglass.search.model import Cause
from grepglass.search.scope import text
from grepglass.search.scope.globs import GlobSet
from grepglass.search.scope.roots import as_prefix

_MOST_JOINED_LINES = 8
"""Over enough lines, `a.*b` matches almost any file, which would explain nothing."""
_LARGEST_FILE_JOINED = 20_000
_LINE_LEADER = re.compile(rb"^\s*(?:(?:#+|//[/!]*|\*|>|--|;+|%+)\s+)?")
_BREAK_IN_A_STRING = re.compile(rb"""["'](?: ?[+\\])?\n(?:\+ ?)?f?["']""")
"""Where one string literal ends a line, and the next line's continues it."""
_IN_COMMON_SYNTAX = re.compile(r"""(?:[\w |"'/:=,-]|\.[*+]?|\\[.()|*\[\]{}])*""", re.ASCII)
"""A pattern that ripgrep and Python read alike."""
_GLOB_CONDITIONS = {
    Cause.ARGUMENTS: "without its stray quote",
    Cause.CASE: "if case is ignored",
    Cause.ENCODING: "in another Unicode form, or with a lookalike character",
}


class Obstacle(NamedTuple):
    """What keeps the pattern from matching the target."""

    cause: Cause
    condition: str
    """Words that complete the sentence "It matches…"."""
    pattern: Pattern | None = None
    """A pattern with which the same backend matches the target, if one is known."""
    encoding: str | None = None


@dataclass(frozen=True, slots=True)
class PatternExperiment:
    """Tries patterns on one target with one backend, free of any scope rule, filter or cap."""

    matcher: Matcher
    target: Target
    runner: Runner

    def matches(self, pattern: Pattern) -> bool:
        key = ("matches", self.matcher, self.target, pattern)
        return self.runner.remembered(key, lambda: self._search_for(pattern))

    def _search_for(self, pattern: Pattern) -> bool:
        line = self.target.line
        with suppress(GrepglassError):
            for found in self.matcher.lines(pattern, [self.target.path], self.runner):
                if line is None or found.number >= line:
                    return line in (None, found.number)
        return False

    def find_obstacle(self, pattern: Pattern) -> Obstacle | None:
        """For a pattern that does not match as it stands. None means that nothing near it does."""
        key = ("obstacle", self.matcher, self.target, pattern)
        return self.runner.remembered(key, lambda: next(self._obstacles(pattern), None))

    def _obstacles(self, pattern: Pattern) -> Iterator[Obstacle]:
        yield from self._in_conversions(pattern, conversions.unpacked(self.target))
        yield from self._behind_byte_order_mark(pattern)
        in_either_case = list(dict.fromkeys([pattern, replace(pattern, ignore_case=True)]))
        for attempt in in_either_case:
            yield from self._matching(self._interpretations(attempt))
            yield from self._in_other_dialects(attempt)
        try:
            data = text.read_whole(self.target.path, self.target.shown)
        except GrepglassError:
            return
        for attempt in in_either_case:
            yield from self._in_conversions(attempt, conversions.decoded(data))
            yield from self._in_conversions(attempt, conversions.as_displayed(data, self.target))
            yield from self._between_lone_crs(attempt, data)
            yield from self._matching(looser_interpretations(attempt))
            yield from self._across_lines(attempt, data)
        if not data.isascii():  # Wrapped prose often has a curly quote as well.
            typed = as_typed(text.to_utf8(data).decode(errors="replace"))
            yield from self._across_lines(pattern, typed.encode())

    def _matching(self, interpretations: Iterable[Interpretation]) -> Iterator[Obstacle]:
        for cause, relaxed, condition in interpretations:
            if self.matches(relaxed):
                yield Obstacle(cause, condition, relaxed)

    def _interpretations(self, pattern: Pattern) -> Iterator[Interpretation]:
        for interpretation in pattern_interpretations(pattern):
            if interpretation.cause is not Cause.LINE_ENDING:
                yield interpretation
            elif replace(self, matcher=PYTHON).matches(Pattern("\r$")):
                yield interpretation
                if r"\n" in pattern.text:
                    multiline = replace(interpretation.pattern, multiline=True)
                    yield interpretation._replace(pattern=multiline)

    def _in_other_dialects(self, pattern: Pattern) -> Iterator[Obstacle]:
        if pattern.literal or pattern.flags:
            return
        # Python is slow to start, and seldom differs.
        is_same_in_python = RIPGREP.available and _IN_COMMON_SYNTAX.fullmatch(pattern.text)
        for other in (RIPGREP,) if is_same_in_python else (RIPGREP, PYTHON):
            is_worth_trying = other != self.matcher and other.available
            if is_worth_trying and replace(self, matcher=other).matches(pattern):
                yield Obstacle(Cause.DIALECT, f"in {other.describe().dialect}")
        multiline = replace(pattern, multiline=True)
        if r"\n" in pattern.text and replace(self, matcher=PYTHON).matches(multiline):
            yield Obstacle(Cause.MULTI_LINE, "across lines, which this backend cannot search")

    def _behind_byte_order_mark(self, pattern: Pattern) -> Iterator[Obstacle]:
        """grep takes the mark for the start of the first line, so `^` fails there."""
        if pattern.text.startswith("^"):
            marked = replace(pattern, text="^\ufeff" + pattern.text[1:])
            if self.matches(marked):
                yield Obstacle(Cause.ENCODING, "if the file's byte order mark is skipped")

    def _in_conversions(self, pattern: Pattern, found: Iterable[Conversion]) -> Iterator[Obstacle]:
        for cause, condition, data, encoding in found:
            with self._on_copy(data, self.target.line) as experiment:
                is_match = experiment.matches(pattern)
            if is_match:
                yield Obstacle(cause, condition, encoding=encoding)

    def _between_lone_crs(self, pattern: Pattern, data: bytes) -> Iterator[Obstacle]:
        lines = conversions.split_at_lone_crs(data, self.target.line)
        if lines and self._matching_numbers(pattern, lines):
            yield Obstacle(Cause.LINE_ENDING, "if a CR with no LF after it ends a line")

    def _across_lines(self, pattern: Pattern, data: bytes) -> Iterator[Obstacle]:
        """Join each short run of lines, as if wrapping had not split them, and search the runs."""
        runs, joinings = _joined_runs(data, self.target.line)
        for joined in joinings:
            matching = {runs[number - 1] for number in self._matching_numbers(pattern, joined)}
            # The match spans a whole run only if it needs both the first line and the last.
            if any(_is_spanned(run, matching, self.target.line) for run in matching):
                yield Obstacle(Cause.MULTI_LINE, ACROSS_LINES, spanning_lines(pattern))

    def _matching_numbers(self, pattern: Pattern, data: bytes) -> list[int]:
        with suppress(GrepglassError), self._on_copy(data, None) as copy:
            found = self.matcher.lines(pattern, [copy.target.path], copy.runner)
            return [line.number for line in found]
        return []

    @contextmanager
    def _on_copy(self, data: bytes, line: int | None) -> Iterator["PatternExperiment"]:
        """The same experiment, as if the target's file held `data`."""
        with self.runner.on_copies([("copy", data)]) as (copies, runner):
            target = replace(self.target, path=next(iter(copies)), line=line)
            yield replace(self, target=target, runner=runner)


def glob_obstacle(glob: str, target: Target, bases: Sequence[str]) -> Obstacle | None:
    """Find what must be relaxed for the glob to match the target, or None if nothing helps.

    If the glob matches as it stands, the obstacle's condition is empty.
    """
    names = {target.path.removeprefix(as_prefix(base)) for base in bases} | {target.path[1:]}

    def names_target(candidate: str) -> bool:
        globs = GlobSet([candidate])
        return any(globs.last_match(name, os.path.isdir(target.path)) for name in names)

    if names_target(glob):
        return Obstacle(Cause.GLOB, "")
    for cause, relaxed in glob_interpretations(glob):
        if names_target(relaxed):
            return Obstacle(cause, _GLOB_CONDITIONS.get(cause, f"as {relaxed}"))
    return None


@lru_cache(maxsize=1)
def _joined_runs(data: bytes, line: int | None) -> tuple[list[range], list[bytes]]:
    """The short runs of lines, and two texts with a run on each line: with spaces, and without.

    Each run loses the indents, comment marks, quotes and backslashes that wrapping has added.
    """
    lines = text.to_utf8(data).split(b"\n")
    runs = list(_runs_of_lines(len(lines), line))
    continued = cache(lambda index: _LINE_LEADER.sub(b"", lines[index]).rstrip())
    wrapped = (b"\n".join([lines[run.start].rstrip(), *map(continued, run[1:])]) for run in runs)
    unquoted = [_BREAK_IN_A_STRING.sub(b"", each) for each in wrapped]
    plain = [each.replace(b" \\\n", b"\\\n").replace(b"\\\n", b"\n") for each in unquoted]
    return runs, [b"\n".join(each.replace(b"\n", gap) for each in plain) for gap in (b" ", b"")]


def _runs_of_lines(count: int, line: int | None) -> Iterator[range]:
    """Each short run of line indexes near `line`, or anywhere in the file if there is none."""
    if line is None:
        starts = range(min(count, _LARGEST_FILE_JOINED))
    else:
        starts = range(max(0, line - _MOST_JOINED_LINES), min(count, line + 1))
    for start in starts:
        for stop in range(start + 1, min(count, start + _MOST_JOINED_LINES) + 1):
            yield range(start, stop)


def _is_spanned(run: range, matching: set[range], line: int | None) -> bool:
    holds_target = line is None or line - 1 in run
    return len(run) > 1 and holds_target and matching.isdisjoint([run[1:], run[:-1]])
