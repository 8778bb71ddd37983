"""Finds what stands between a pattern and a target, by relaxing one thing at a time."""

import codecs
import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from grepglass.search.backends.choice import PYTHON, RIPGREP
from grepglass.search.backends.matcher import Matcher, Pattern
from grepglass.search.backends.runner import Runner
from grepglass.search.errors import GrepglassError
from grepglass.search.explain.interpretations import (
    Interpretation,
    glob_interpretations,
    pattern_interpretations,
)
from grepglass.search.explain.target import Target
from grepglass.search.model import Cause
from grepglass.search.scope import text
from grepglass.search.scope.extract import extract, is_document
from grepglass.search.scope.globs import GlobSet
from grepglass.search.scope.roots import as_prefix

# Python and ripgrep both know each of these by this name.
_ENCODINGS = (
    *("windows-1252", "gbk", "shift_jis", "euc-jp", "euc-kr", "big5"),
    *("windows-1251", "windows-1250", "koi8-r", "windows-1253", "windows-1254", "gb18030"),
)
_WIDE_ENCODINGS = ("utf-16le", "utf-16be")
_SAMPLE_BYTES = 1024 * 1024
_CONDITIONS = {Cause.CASE: "if case is ignored", Cause.ENCODING: "in another Unicode form"}


class Obstacle(NamedTuple):
    """The relaxation under which the target matches."""

    cause: Cause
    condition: str
    pattern: Pattern | None = None
    """The pattern that the same backend matches it with, if there is one."""
    encoding: str | None = None


def matches(matcher: Matcher, pattern: Pattern, target: Target, runner: Runner) -> bool:
    """With no scope rule, filter or cap."""
    with suppress(GrepglassError):
        for found in matcher.lines(pattern, [target.path], runner):
            if target.line is None or found.number >= target.line:
                return target.line in (None, found.number)
    return False


def find_obstacle(
    matcher: Matcher, pattern: Pattern, target: Target, runner: Runner
) -> Obstacle | None:
    """For a pattern that does not match as it stands. None if no reading of it does."""
    for experiment in (_once_unpacked, _behind_a_mark):
        if obstacle := experiment(matcher, pattern, target, runner):
            return obstacle
    for attempt in dict.fromkeys([pattern, replace(pattern, ignore_case=True)]):
        for cause, relaxed, condition in _readings_for(attempt, target, runner):
            if matches(matcher, relaxed, target, runner):
                return Obstacle(cause, condition, relaxed)
        if obstacle := _in_other_dialect(matcher, attempt, target, runner):
            return obstacle
    return _in_other_encoding(matcher, pattern, target, runner)


def _once_unpacked(
    matcher: Matcher, pattern: Pattern, target: Target, runner: Runner
) -> Obstacle | None:
    """For text that only unpacking shows, in a PDF, a DOCX or a gzip file."""
    with suppress(GrepglassError, OSError, EOFError, zlib.error):
        if is_document(target.path):
            data, condition = extract(target.path).text.encode(), "in the document's text"
        else:
            with gzip.open(target.path) as packed:
                data, condition = packed.read(text.MAX_IN_MEMORY), "once the file is decompressed"
        if _matches_in(data, matcher, pattern, target, runner):
            return Obstacle(Cause.BINARY, condition)
    return None


def glob_obstacle(glob: str, target: Target, bases: list[str]) -> Obstacle | None:
    """The reading of a glob that names the target; with no condition, the usual one does."""
    names = {target.path.removeprefix(as_prefix(base)) for base in bases} | {target.path[1:]}
    for cause, relaxed in [(Cause.GLOB, glob), *glob_interpretations(glob)]:
        globs = GlobSet([relaxed])
        if any(globs.last_match(name, os.path.isdir(target.path)) for name in names):
            return Obstacle(cause, _CONDITIONS.get(cause, f"as {relaxed}") * (relaxed != glob))
    return None


def likely_encoding(target: Target) -> str | None:
    """A guess, where no pattern can be tried. None for a file that is UTF-8."""
    from charset_normalizer import from_bytes

    names, head = (*_ENCODINGS, *_WIDE_ENCODINGS), text.head_of(target.path, _SAMPLE_BYTES)
    if head[:2] in text.UTF16_MARKS:
        return _WIDE_ENCODINGS[text.UTF16_MARKS.index(head[:2])]
    guess = from_bytes(head, cp_isolation=["utf-8", *names]).best()
    if guess is None or guess.encoding == "utf_8":
        return None
    return next(name for name in names if codecs.lookup(name) == codecs.lookup(guess.encoding))


def _readings_for(pattern: Pattern, target: Target, runner: Runner) -> Iterator[Interpretation]:
    for reading in pattern_interpretations(pattern):
        if reading.cause is not Cause.LINE_ENDING:
            yield reading
        elif matches(PYTHON, Pattern("\r$"), target, runner):
            yield reading
            yield reading._replace(pattern=replace(reading.pattern, multiline=True))


def _in_other_dialect(
    matcher: Matcher, pattern: Pattern, target: Target, runner: Runner
) -> Obstacle | None:
    if pattern.literal or pattern.flags:
        return None
    for other in (RIPGREP, PYTHON):
        if other != matcher and other.available and matches(other, pattern, target, runner):
            return Obstacle(Cause.DIALECT, f"in {other.describe().dialect}")
    if r"\n" in pattern.text and matches(PYTHON, replace(pattern, multiline=True), target, runner):
        return Obstacle(Cause.DIALECT, "across lines, which this backend cannot search")
    return None


def _behind_a_mark(
    matcher: Matcher, pattern: Pattern, target: Target, runner: Runner
) -> Obstacle | None:
    """To grep, a first line starts with its byte order mark, so `^` fails there."""
    marked = replace(pattern, text=pattern.text.replace("^", "^\ufeff", 1))
    if pattern.text.startswith("^") and matches(matcher, marked, target, runner):
        return Obstacle(Cause.ENCODING, "if the file's byte order mark is skipped")
    return None


def _in_other_encoding(
    matcher: Matcher, pattern: Pattern, target: Target, runner: Runner
) -> Obstacle | None:
    try:
        data = text.read_whole(target.path, target.shown)
    except GrepglassError:
        return None
    names = (*_WIDE_ENCODINGS * (b"\0" in data), *_ENCODINGS * (not text.is_utf8(data)))
    for name in names:
        if _matches_in(data.decode(name, "replace").encode(), matcher, pattern, target, runner):
            return Obstacle(Cause.ENCODING, f"if the file is read as {name}", encoding=name)
    return None


def _matches_in(
    data: bytes, matcher: Matcher, pattern: Pattern, target: Target, runner: Runner
) -> bool:
    """As if `data` were the target's file."""
    with runner.on_copies([("copy", data)]) as (copies, reader):
        return matches(matcher, pattern, replace(target, path=next(iter(copies))), reader)
