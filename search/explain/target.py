"""The `path[:line]` that someone asks about."""

import os
import re
import unicodedata
from dataclasses import dataclass, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Row
from grepglass.search.scope.pages import open_text
from grepglass.search.scope.roots import Roots
from grepglass.search.scope.text import MAX_IN_MEMORY, head_of
from grepglass.search.words import counted

LONE_CR = re.compile(rb"\r(?!\n|\Z)")

_WITH_LINE = re.compile(r"(.+):(\d{1,18})", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Target:
    """A file that exists, and perhaps one of its lines."""

    path: str
    """The absolute path."""
    shown: str
    """The path as replies show it."""
    line: int | None
    line_in_editor: int | None = None
    """The number that was asked for, if it counts lone CRs as line ends and `line` does not."""

    def __str__(self) -> str:
        return self.shown if self.line is None else f"{self.shown}:{self.line}"

    def is_in(self, row: Row, roots: Roots) -> bool:
        """Whether the row is about this file. A line counts under any name that leads to it."""
        if row.path == self.shown:
            return True
        if row.line is None:
            return False
        return os.path.realpath(os.path.join(roots.cwd, row.path)) == os.path.realpath(self.path)


def split_target(text: str) -> tuple[str, int | None]:
    numbered = _WITH_LINE.fullmatch(text)
    return (numbered[1], int(numbered[2])) if numbered else (text, None)


def find_target(text: str, roots: Roots, cancel: CancelToken) -> Target:
    """Raises MISSING if there is no such file or line, and OUTSIDE_ROOTS if we may not look."""
    if not text:
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, "the target is empty; give path or path:line")
    name, line = (text, None) if os.path.lexists(roots.resolve(text)) else split_target(text)
    spellings = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
    path = next(filter(os.path.lexists, map(roots.resolve, spellings)), None)
    if not path:
        raise GrepglassError(ErrorKind.MISSING, f"there is no file {name}")
    target = Target(path, roots.display(path), line)
    if line is None or _has_line(target, line, cancel):
        return target
    if enclosing := _line_ended_by_lf(path, line):
        return replace(target, line=enclosing, line_in_editor=line)
    lines = open_text(path, name, binary=True).index(cancel).lines_known
    message = f"{name} has {counted(lines, 'line')}, counted from 1, so no line {line:,}"
    raise GrepglassError(ErrorKind.MISSING, message)


def _has_line(target: Target, line: int, cancel: CancelToken) -> bool:
    try:
        file = open_text(target.path, target.shown)
    except GrepglassError:
        file = open_text(target.path, target.shown, binary=True)
    return line > 0 and next(file.lines(line, cancel, width=1), None) is not None


def _line_ended_by_lf(path: str, line: int) -> int | None:
    """An editor also ends lines at a lone CR. Give the search tools' number for such a line."""
    lines = head_of(path, MAX_IN_MEMORY).splitlines(keepends=True)
    if not 0 < line <= len(lines):
        return None
    return 1 + sum(earlier.endswith(b"\n") for earlier in lines[: line - 1])
