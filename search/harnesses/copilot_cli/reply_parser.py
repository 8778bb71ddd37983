"""Turns the logged replies of Copilot CLI's file tools, old and new, into rows."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.copilot_cli.match_lists import GAP_END
from grepglass.search.harnesses.copilot_cli.path_lists import OMITTED
from grepglass.search.harnesses.copilot_cli.wording import PREVIEW, TOO_LARGE
from grepglass.search.harnesses.kit.grep_options import CONTENT
from grepglass.search.harnesses.kit.logged import (
    EMPTY,
    FAILED,
    NUMBER,
    UNPARSED,
    exactly,
    file_rows,
    fixed_replies,
    located,
    number_in,
    only_line,
    whole_number,
    without_empty_last,
)
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.grep_output_parser import count_rows, named_rows
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

NO_MATCHES = "No matches found."
NO_FILES = "No files matched the pattern."
IMAGE = "Viewed image file successfully."
SKIPPED_PATHS = "\n\n(Warning: Some search paths were skipped"
VIEW_CUT = "\n\n[Output truncated."
CAP_NOTICES = (TOO_LARGE, f"\n{OMITTED}", GAP_END, " more file(s) omitted")

_SEARCH_FAILURES = ("Error: ", "Invalid input: ")
_VIEW_FAILURE = re.compile(
    r"Invalid (?:input|view_range)|Path .*does not exist|File too large to read|view_range out of"
)
_CONTENT_HEADER = re.compile(
    rf"\[grep content: ({NUMBER}) matches across \d+ file\(s\)"
    r"(?: under (.*?))?(; compact summary)?\]"
)
_FILE_HEADING = re.compile(r"(\S.*) \(\d+ match\(es\)\):")
_INDENTED_LINE = re.compile(rf"  ({NUMBER})([:-]) ?(.*)")
_ONLY_LINE = re.compile(rf"(\S.*?):({NUMBER})([:-]) ?(.*)")
_PATHS_HEADER = re.compile(
    rf"\[(?:glob|grep-paths): ({NUMBER}) path\(s\)(?: under (.*))?"
    r"; (grouped by directory|concrete paths)\]"
)
_GROUP_HEADING = re.compile(r"(\S.*)/ \(\d+ path\(s\)\)")
_COUNT_HEADER = re.compile(rf"\[grep count: \d+ match\(es\) across ({NUMBER}) file")
_TOP_FILE = re.compile(r" *\d+  (.+)")
_NOTES = (OMITTED, "[extensions: ")


def paths_of(args: Args) -> list[str]:
    """The paths that a search names. `paths` may be one or a list, and may be called `path`."""
    given = args.get("paths") or args.get("path")
    candidates = given if isinstance(given, list) else [given]
    return [path for path in candidates if path and isinstance(path, str)] or ["."]


@fixed_replies({_SEARCH_FAILURES: FAILED, NO_MATCHES: EMPTY})
def grep(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    lines, is_capped = _lines_of(text)
    if args.get("output_mode") == CONTENT:
        return _content(lines, is_capped, args, cwd)
    if args.get("output_mode") != "count":
        return _paths(lines, is_capped, cwd)
    if not (header := _COUNT_HEADER.match(text)):
        return ParsedReply(count_rows(lines, cwd) or None, is_capped)
    names = (top[1] for top in map(_TOP_FILE.fullmatch, lines) if top)
    return ParsedReply(file_rows(names, cwd), is_capped, int(header[1]))


@fixed_replies({_SEARCH_FAILURES: FAILED, exactly(NO_FILES): EMPTY})
def glob(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    return _paths(*_lines_of(text), cwd)


@fixed_replies({only_line(_VIEW_FAILURE): FAILED, exactly(IMAGE): UNPARSED})
def view(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply:
    body, notice, _advice = text.partition(VIEW_CUT)
    path, lines = located(cwd, args.get("path")), body.split("\n")
    first, last = _range_of(args, behaviour)
    numbered = list(enumerate(lines, first))
    if all(line.startswith(f"{number}.") for number, line in numbered):
        # Earlier versions number the lines.
        numbered = [(number, line.removeprefix(f"{number}.")[1:]) for number, line in numbered]
    elif not args.get("view_range") and _is_listing(lines, path):
        return ParsedReply(file_rows(lines, path))
    rows = tuple(Row(path, number, line.removesuffix("\r")) for number, line in numbered)
    if notice:
        return ParsedReply(rows[:-1] or None, says_capped=True)
    return ParsedReply(rows if rows[-1].line == last else without_empty_last(rows))


def _lines_of(text: str) -> tuple[list[str], bool]:
    """A search's whole lines, and whether the reply says that some were left out."""
    if text.startswith(TOO_LARGE):
        return text.partition(PREVIEW)[2].split("\n")[:-1] or [""], True
    lines = text.partition(SKIPPED_PATHS)[0].split("\n")
    notes = (line for line in lines if line.startswith((OMITTED, "  ... ")))
    return lines, any(
        "match(es)" in note or "path(s)" in note or "file(s)" in note for note in notes
    )


def _content(lines: list[str], is_capped: bool, args: Args, cwd: str) -> ParsedReply:
    header = _CONTENT_HEADER.fullmatch(lines[0])
    total = number_in(header)
    if args.get("-n") is not True:
        return ParsedReply(None, is_capped, total)
    if header:
        rows = tuple(_grouped_rows(lines[1:], located(cwd, header[2])))
    else:
        rows = named_rows(lines, cwd)
    per_file = Counter(row.path for row in rows if not row.context)
    limit = whole_number(args, "head_limit")
    fills_cap = bool(limit and max(per_file.values(), default=0) >= limit)
    return ParsedReply(rows or None, is_capped, total, fills_cap)


def _grouped_rows(lines: Iterable[str], folder: str) -> Iterator[Row]:
    path = folder
    for line in lines:
        if indented := _INDENTED_LINE.fullmatch(line):
            yield Row(path, int(indented[1]), indented[3], context=indented[2] == "-")
        elif heading := _FILE_HEADING.fullmatch(line):
            path = located(folder, heading[1])
        elif only := _ONLY_LINE.fullmatch(line):
            yield Row(located(folder, only[1]), int(only[2]), only[4], context=only[3] == "-")


def _paths(lines: list[str], is_capped: bool, cwd: str) -> ParsedReply:
    if not (header := _PATHS_HEADER.fullmatch(lines[0])):
        return ParsedReply(file_rows(lines, cwd) or None, is_capped)
    folder, rows = located(cwd, header[2]), []
    is_grouped = header[3] == "grouped by directory"
    for line in lines[1:]:
        if is_grouped and (heading := _GROUP_HEADING.fullmatch(line)):
            folder = located(cwd, heading[1])
        elif line and not line.startswith(_NOTES):
            rows.append(Row(located(folder, line.removeprefix("  ") if is_grouped else line)))
    return ParsedReply(tuple(rows), is_capped, int(header[1]))


def _range_of(args: Args, behaviour: Behaviour) -> tuple[int, int | None]:
    match args.get("view_range"):
        case [int(first), int(last), *_]:
            return behaviour.line_at(first), behaviour.line_at(last)
        case [int(first)]:
            return behaviour.line_at(first), None
    return 1, None


def _is_listing(lines: list[str], path: str) -> bool:
    """Nothing marks a folder's reply, so we go by its look: bare names in byte order."""
    if os.path.splitext(path)[1]:
        return False
    are_names = all(line and line == line.strip() and "/" not in line for line in lines)
    return are_names and lines == sorted(set(lines))
