"""Works out from its flags how a logged rg, grep or git grep laid out its lines, and reads them."""

import os
import re
from collections.abc import Sequence

from grepglass.search.model import Row
from grepglass.search.pipeline import grep_output_parser as parser
from grepglass.search.pipeline.grep_output import GAP
from grepglass.search.shell.program import COUNT_MODES, NAME_MODES, PrintedText
from grepglass.search.shell.programs.kit.listing import name_rows
from grepglass.search.shell.syntax.command import ParsedCommand

_CONTEXT_FLAGS = ("--context", "--after-context", "--before-context")
_BINARY_NOTICE = re.compile(
    r"Binary file .* matches|.*(?:binary file matches|stopped searching binary file).*"
)
_STARTS_WITH_A_NUMBER = re.compile(r"[0-9]{1,12}[:-]")


def search_rows(
    command: ParsedCommand,
    logged: PrintedText,
    *,
    is_numbered: bool,
    has_headings: bool = False,
    names_single_file: bool = False,
) -> tuple[Row, ...] | None:
    """The rows of a logged search, context included. None if the text does not name their files."""
    if command.has("--null", "--json", "--vimgrep"):
        return None
    if command.has(*NAME_MODES):
        return name_rows(logged)
    lines = [line for line in logged.lines if line != GAP and not _BINARY_NOTICE.fullmatch(line)]
    is_count = command.has(*COUNT_MODES)
    only_file = (
        "" if names_single_file else _only_file(lines, command, is_numbered and not is_count)
    )
    if lines and not only_file and _lacks_names(lines, command):
        return None
    if is_count:
        return parser.count_rows(lines, logged.cwd, only_file)
    if not is_numbered and command.has(*_CONTEXT_FLAGS):
        return None if lines else ()
    if only_file:
        return _rows_of_file(
            lines, os.path.normpath(os.path.join(logged.cwd, only_file)), is_numbered
        )
    if has_headings:
        files = parser.files_under_headings(lines, logged.cwd)
        return tuple(row for path, own in files for row in _rows_of_file(own, path, is_numbered))
    return (parser.named_rows if is_numbered else parser.unnumbered_rows)(lines, logged.cwd)


def keeps_lines(command: ParsedCommand) -> bool:
    """Whether the search, as a filter, prints its input's lines unchanged."""
    changes = ("--line-number", "--only-matching", "--replace", *COUNT_MODES, *NAME_MODES)
    return not (command.has(*changes) or command.unlisted)


def _rows_of_file(lines: Sequence[str], path: str, is_numbered: bool) -> tuple[Row, ...]:
    if is_numbered:
        return parser.single_file_rows(lines, path)
    return tuple(Row(path, None, line) for line in lines)


def _only_file(lines: Sequence[str], command: ParsedCommand, is_numbered: bool) -> str:
    """The one file that was searched, if that is why no line names it."""
    if len(command.paths) != 1 or command.has("--with-filename") or command.may_have_more_paths:
        return ""
    typed, first_line = command.paths[0], lines[0] if lines else ""
    if typed in (".", "..") or typed.endswith("/"):
        return ""
    if command.has("--no-filename") and not os.path.splitext(typed)[1]:
        return ""  # It may be a folder.
    if is_numbered:
        is_unnamed = _STARTS_WITH_A_NUMBER.match(first_line) and not first_line.startswith(typed)
        return typed if is_unnamed else ""
    inside = typed.removeprefix("./").removeprefix(".\\")
    name = first_line.removeprefix("./").removeprefix(".\\")
    return "" if name.startswith((f"{inside}/", f"{inside}\\", f"{inside}:")) else typed


def _lacks_names(lines: Sequence[str], command: ParsedCommand) -> bool:
    """A glob or another program may have given the search one file, which it does not name."""
    if command.has("--no-filename"):
        return True
    if not command.may_have_more_paths or command.has("--with-filename") or len(command.paths) > 1:
        return False
    name, colon, _ = lines[0].partition(":")
    is_context = command.has(*_CONTEXT_FLAGS) and not _STARTS_WITH_A_NUMBER.match(lines[0])
    return not is_context and not (colon and re.fullmatch(r"\S*[./]\S*\w", name))
