"""Helps to turn a logged reply into rows. A log's arguments can be of any type."""

import os
import re
from collections.abc import Iterable, Iterator

from grepglass.search.model import Row
from grepglass.search.pipeline.params import Args

NUMBER = r"\d{1,12}"

_MATCH = re.compile(rf"(.+?):({NUMBER}):(.*)", re.DOTALL)
_CONTEXT_MARK = re.compile(rf"-({NUMBER})-")
_BARE = re.compile(rf"({NUMBER})([:-])(.*)", re.DOTALL)
_COUNT = re.compile(rf"(.+):{NUMBER}")


def located(cwd: str, name: object) -> str:
    if not isinstance(name, str):
        return os.path.normpath(cwd)
    # Quicker than `os.path.join`, which matters over a long log.
    return os.path.normpath(
        name if name.startswith("/") or not cwd else f"{cwd.rstrip('/')}/{name}"
    )


def whole_number(args: Args, name: str) -> int | None:
    digits = re.fullmatch(rf"-?{NUMBER}", str(args.get(name)))
    return int(digits[0]) if digits else None


def file_rows(names: Iterable[str], folder: str) -> tuple[Row, ...]:
    return tuple(Row(located(folder, name)) for name in names if name)


def count_rows(lines: Iterable[str], folder: str) -> tuple[Row, ...]:
    """From `path:count`."""
    return file_rows((found[1] for found in map(_COUNT.fullmatch, lines) if found), folder)


def bare_rows(lines: Iterable[str], path: str) -> tuple[Row, ...]:
    """From `12:text` and `13-context`, all of one file."""
    found = filter(None, map(_BARE.fullmatch, lines))
    return tuple(Row(path, int(each[1]), each[3], context=each[2] == "-") for each in found)


def flat_rows(lines: list[str], folder: str) -> tuple[Row, ...]:
    """From `path:12:text` and `path-13-context`, whose text may itself look like the former."""
    matches = [_MATCH.fullmatch(line) for line in lines]
    names = {name: located(folder, name) for name in {match[1] for match in matches if match}}

    def rows() -> Iterator[Row]:
        for line, match in zip(lines, matches, strict=True):
            start = match[1] if match else line
            marks = _CONTEXT_MARK.finditer(start) if "-" in start else None
            if marks and (mark := next((m for m in marks if line[: m.start()] in names), None)):
                path = names[line[: mark.start()]]
                yield Row(path, int(mark[1]), line[mark.end() :], context=True)
            elif match:
                yield Row(names[match[1]], int(match[2]), match[3])

    return tuple(rows())


def numbered_rows(text: str, path: str, separator: str) -> tuple[Row, ...]:
    """From the lines that start with their number and `separator`, which is a regex."""
    found = re.findall(rf"^ *({NUMBER})(?:{separator})(.*)", text, re.MULTILINE)
    return tuple(Row(path, int(number), line) for number, line in found)


def without_empty_last(rows: tuple[Row, ...]) -> tuple[Row, ...]:
    """Drop the line that a tool makes of a file's final newline."""
    return rows[:-1] if rows and not rows[-1].text else rows
