"""Reads the lines that rg, grep or git grep printed as rows."""

import os
import re
from collections.abc import Iterator, Sequence

from grepglass.search.model import Row
from grepglass.search.shell.commands import ParsedCommand

_NUMBERED = re.compile(r"(\d{1,12})([:-])(.*)", re.ASCII)
_NAMED_AND_NUMBERED = re.compile(r"(.+?):(\d{1,12}):(.*)", re.ASCII)
_COUNTED = re.compile(r"(?:(.+):)?(\d+)", re.ASCII)
_NOTICE = re.compile(
    r"--|Binary file .* matches|.*(?:binary file matches|stopped searching binary file).*"
)
_GLOB = re.compile(r"[*?$]|\{.*,.*\}")


def matches_in(
    lines: Sequence[str], command: ParsedCommand, cwd: str, *, on_terminal: bool
) -> tuple[Row, ...] | None:
    """Matching lines only, without their context. None if the text does not name their files."""
    lines = [line for line in lines if not _NOTICE.fullmatch(line)]
    is_rg = command.program == "rg"
    numbers = command.chosen("--line-number", "--no-line-number")
    is_numbered = numbers == "--line-number" or (is_rg and on_terminal and not numbers)
    heading = command.chosen("--heading", "--no-heading")
    only = _only_file(lines, command, is_numbered)
    if command.has("--null", "--json", "--vimgrep") or (command.has("--no-filename") and not only):
        return None
    found: Iterator[tuple[str, int | None, str]]
    if command.has("--count"):
        counts = filter(None, map(_COUNTED.fullmatch, lines))
        found = ((row[1] or only, None, "") for row in counts if row[2].strip("0"))
    elif not is_numbered and command.has("--context", "--after-context", "--before-context"):
        return None
    elif only or heading == "--heading" or (is_rg and on_terminal and not heading):
        found = _under_headings(lines, only, is_numbered)
    else:
        found = _with_names(lines, is_numbered)
    return tuple(Row(os.path.normpath(os.path.join(cwd, name)), n, text) for name, n, text in found)


def _only_file(lines: Sequence[str], command: ParsedCommand, is_numbered: bool) -> str:
    """The one file that was searched, if that is why no line names it."""
    if len(command.paths) != 1 or command.program == "git grep" or command.has("--with-filename"):
        return ""
    typed = command.paths[0]
    if _GLOB.search(typed) or typed in (".", "..") or typed.endswith("/"):
        return ""
    if is_numbered and not command.has("--count"):
        return (
            typed
            if lines and _NUMBERED.fullmatch(lines[0]) and not lines[0].startswith(typed)
            else ""
        )
    inside = typed.removeprefix("./") + "/"
    return "" if any(line.removeprefix("./").startswith(inside) for line in lines[:1]) else typed


def _under_headings(
    lines: Sequence[str], only: str, is_numbered: bool
) -> Iterator[tuple[str, int | None, str]]:
    name = only
    for line in lines:
        if not only and not (name and line):
            name = line
        elif not is_numbered:
            yield name, None, line
        elif (row := _NUMBERED.fullmatch(line)) and row[2] == ":":
            yield name, int(row[1]), row[3]


def _with_names(lines: Sequence[str], is_numbered: bool) -> Iterator[tuple[str, int | None, str]]:
    if not is_numbered:
        parts = (line.partition(":") for line in lines)
        yield from ((name, None, text) for name, colon, text in parts if colon)
        return
    rows = list(filter(None, map(_NAMED_AND_NUMBERED.fullmatch, lines)))
    names = {row[1] for row in rows}
    for row in rows:
        # A context line whose text holds `:12:` starts with a matching file's name, and `-7-`.
        if not any(row[1][: dash.start()] in names for dash in re.finditer(r"-\d+-", row[1])):
            yield row[1], int(row[2]), row[3]
