"""Reads the text that `ls` prints, GNU's or BSD's, as the entries that it names."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from grepglass.search.shell.commands import ParsedCommand

_LONG_ROW = re.compile(
    r"(?P<type>[-dlcbps])[-rwxsStT]{9}[.+@]? .*?"
    r" (?:\w{3} +\d+|\d+ \w{3}) +(?:\d\d:\d\d|\d{4}) (?P<name>.+)"
)
_CELL = re.compile(r"'[^']*'\S*|\"[^\"]*\"\S*|\S+")
_QUOTED = re.compile(r"(['\"])(.*)\1(.?)")
_TOTAL = re.compile(r"total [\d.,]+[A-Za-z]?")


class LsEntry(NamedTuple):
    path: str
    is_folder: bool
    """False where the text does not say."""


def entries_in(
    lines: Sequence[str],
    command: ParsedCommand,
    cwd: str,
    *,
    on_terminal: bool,
    is_folder: Callable[[str], bool] | None = None,
) -> Iterator[list[LsEntry]]:
    """Each line's entries. Without `is_folder`, a file is known by being printed as typed."""
    typed = command.paths or ["."]
    has_headers = len(typed) > 1 or command.has("--recursive")
    folder = "" if has_headers or command.has("--directory") else typed[0]
    if is_folder:
        folder *= is_folder(os.path.join(cwd, folder)) and not _is_link_row(lines, command)
    elif len(lines) == 1 and [name for name, _ in _names(lines[0], command, on_terminal)] == typed:
        folder = ""
    for place, line in enumerate(lines):
        if has_headers and line.endswith(":") and not (place and lines[place - 1]):
            folder = _unquoted(line[:-1]) if on_terminal else line[:-1]
            yield []
            continue
        yield [
            LsEntry(os.path.normpath(os.path.join(cwd, folder, name)), is_marked)
            for name, is_marked in _names(line, command, on_terminal)
            if not folder or name not in (".", "..")
        ]


def _is_link_row(lines: Sequence[str], command: ParsedCommand) -> bool:
    """With -l, a link to a folder is listed as itself."""
    return command.has("-l") and bool(lines) and not _TOTAL.fullmatch(lines[0])


def _names(line: str, command: ParsedCommand, on_terminal: bool) -> Iterator[tuple[str, bool]]:
    is_folder = False
    if command.has("-l"):
        if not (row := _LONG_ROW.fullmatch(line)):
            return
        cells = [row["name"].partition(" -> ")[0] if row["type"] == "l" else row["name"]]
        is_folder = row["type"] == "d"
    else:
        cells = _CELL.findall(line) if on_terminal else [line]
    for cell in filter(None, cells):
        name = _unquoted(cell.lstrip()) if on_terminal else cell
        marks = "/*@|=" if command.has("--classify") else "/" * command.has("-p")
        bare = name[:-1] if len(name) > 1 and name[-1] in marks else name
        yield bare, is_folder or name.endswith("/")


def _unquoted(cell: str) -> str:
    return found[2] + found[3] if (found := _QUOTED.fullmatch(cell)) else cell
