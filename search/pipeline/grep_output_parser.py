"""Reads the lines that `grep_output` describes back into rows, from a tool's log or a shell's.

`folder` is where the search ran, as the log spells it. Each row's path is made absolute from it.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from grepglass.search.model import Row
from grepglass.search.pipeline.grep_output import CONTEXT_MARK

_NUMBER = r"[0-9]{1,12}"
_NAMED_MATCH = re.compile(rf"(.+?):({_NUMBER}):(.*)", re.DOTALL)
_CONTEXT_NUMBER = re.compile(rf"-({_NUMBER})-")
_NUMBERED = re.compile(rf"({_NUMBER})([:-])(.*)", re.DOTALL)
_UNNUMBERED = re.compile(r"((?:[A-Za-z]:(?=[\\/]))?[^:]*):(.*)", re.DOTALL)
_COUNT = re.compile(rf"(?:(.+):)?({_NUMBER})")


def named_rows(lines: Sequence[str], folder: str) -> tuple[Row, ...]:
    """From `path:12:text` and `path-13-context`.

    A context line's text can itself hold `:12:`. Such a line is known by starting with the name
    of a file that has a match.
    """
    matches = [_NAMED_MATCH.fullmatch(line) for line in lines]
    paths = {name: _absolute(folder, name) for name in {match[1] for match in matches if match}}
    rows = []
    for line, match in zip(lines, matches, strict=True):
        start = match[1] if match else line
        numbers = _CONTEXT_NUMBER.finditer(start) if CONTEXT_MARK in start else ()
        if number := next((each for each in numbers if line[: each.start()] in paths), None):
            path = paths[line[: number.start()]]
            rows.append(Row(path, int(number[1]), line[number.end() :], context=True))
        elif match:
            rows.append(Row(paths[match[1]], int(match[2]), match[3]))
    return tuple(rows)


def single_file_rows(lines: Iterable[str], path: str) -> tuple[Row, ...]:
    """From `12:text` and `13-context`, all of the file at the absolute `path`."""
    found = filter(None, map(_NUMBERED.fullmatch, lines))
    return tuple(Row(path, int(row[1]), row[3], context=row[2] == CONTEXT_MARK) for row in found)


def unnumbered_rows(lines: Iterable[str], folder: str) -> tuple[Row, ...]:
    """From `path:text`. Without numbers, context lines cannot be told from matches."""
    found = filter(None, map(_UNNUMBERED.fullmatch, lines))
    return tuple(Row(_absolute(folder, row[1]), None, row[2]) for row in found)


def count_rows(lines: Iterable[str], folder: str, only_file: str = "") -> tuple[Row, ...]:
    """The files that have a match, from `path:count`, or from the bare count of `only_file`."""
    counts = filter(None, map(_COUNT.fullmatch, lines))
    names = (count[1] or only_file for count in counts if int(count[2]))
    return tuple(Row(_absolute(folder, name)) for name in names if name)


def files_under_headings(lines: Iterable[str], folder: str) -> Iterator[tuple[str, list[str]]]:
    """Each heading's path and the lines under it, where a blank line separates the files."""
    section: list[str] = []
    for line in [*lines, ""]:
        if line:
            section.append(line)
        elif section:
            yield _absolute(folder, section[0]), section[1:]
            section = []


def _absolute(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name))
