"""Turns Claude Code's logged replies into rows, from version 1.0 on."""

import re
from dataclasses import replace

from grepglass.search.harnesses.claude_code.wording import SAVED
from grepglass.search.harnesses.kit import logged
from grepglass.search.harnesses.kit.grep_options import CONTENT
from grepglass.search.harnesses.kit.logged import (
    EMPTY,
    FAILED,
    NUMBER,
    STUB,
    UNPARSED,
    fixed_replies,
    located,
    number_in,
    split_footer,
)
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.grep_output_parser import count_rows, named_rows, single_file_rows
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply
from grepglass.search.scope.roots import as_prefix

NEVER_RAN = (
    "<tool_use_error>",
    "[Request interrupted",
    "The user doesn't want",
    "Permission to read ",
    "Permission to use ",
    "Claude requested permissions",
)
"""How a reply starts when the harness or the user stopped the call."""
CUT_NOTICES = (SAVED, " lines truncated] ...")
PARTIAL_VIEW = "\n[Truncated: PARTIAL view"

_FAILURE = re.compile(
    r"Search failed — |(?:Path|Directory|File) does not exist|Path is not a dir"
    r"|(?:File|Notebook) content \(|Notebook (?:file is not|has \d)"
    r"|E[A-Z]{4,}: |Ripgrep search timed out"
)
_NOTHING = ("No matches found", "No files found", "No entries at this offset")
_UNCHANGED = ("File unchanged since", "Wasted call — file unchanged since")
_NOTEBOOK = "<cell id="
"""A notebook's cells do not tell which lines of the file they are."""
_REMINDERS = "\n\n<system-reminder>\n"
_PREVIEW = re.compile(r"Preview \(first [^)]*\):\n(.*?)(?:\n\.\.\.)?\n</persisted-output>", re.S)
_OLD_CUT = re.compile(r"\n\n\.\.\. \[\d+ lines truncated\] \.\.\.\Z")
_FOOTER = re.compile(r"\n\n(?:\[Showing results with pagination|Found \d+ total occ).*\Z")
_PAGE_LIMIT = re.compile(rf"limit: ({NUMBER})(, offset: 0)?")
_FILES_HEADER = re.compile(rf"Found ({NUMBER}) files?\b.*")
_ACROSS = re.compile(rf"across ({NUMBER}) file")
_OMITTED_LINES = ("[Omitted long matching line]", "[Omitted long context line]")
_GLOB_NOTICE = re.compile(rf"\n\((?:Showing \d+ of ({NUMBER}) |Results are truncated).*\Z")


def tool_output(text: str) -> tuple[str, bool]:
    """The tool's own words without the harness's reminders, and whether their end was cut off."""
    if text.startswith(SAVED) and (preview := _PREVIEW.search(text)):
        return preview[1], True
    output, cut = split_footer(text.partition(_REMINDERS)[0], _OLD_CUT)
    # Older versions cut in the middle of a line, so that line is left out.
    return (output.rpartition("\n")[0], True) if cut else (output, False)


@fixed_replies({NEVER_RAN: FAILED, _FAILURE: FAILED, _NOTHING: EMPTY})
def grep(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    body, is_cut = tool_output(text)
    body, found = split_footer(body, _FOOTER)
    lines, footer = body.split("\n"), found[0] if found else ""
    if args.get("output_mode") == CONTENT:
        parsed = ParsedReply(_content_rows(lines, args, cwd), is_cut)
        return _with_paging(parsed, footer, len(lines))
    if header := _FILES_HEADER.fullmatch(lines[0]):
        parsed = ParsedReply(logged.file_rows(lines[1:], cwd) or None, is_cut, int(header[1]))
        return _with_paging(parsed, header[0], len(lines) - 1)
    if len(lines) == 1 and lines[0].isdecimal():
        # Older versions print one file's count without its name, and then total it as 0.
        return ParsedReply((Row(located(cwd, args.get("path"))),))
    total = number_in(_ACROSS.search(footer))
    parsed = ParsedReply(count_rows(lines, cwd) or None, is_cut, total)
    return _with_paging(parsed, footer, len(lines))


@fixed_replies({NEVER_RAN: FAILED, _FAILURE: FAILED, _NOTHING: EMPTY})
def glob(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    body, is_cut = tool_output(text)
    body, notice = split_footer(body, _GLOB_NOTICE)
    names = body.split("\n")
    total = number_in(notice)
    return ParsedReply(logged.file_rows(names, cwd) or None, is_cut or bool(notice), total)


@fixed_replies({NEVER_RAN: FAILED, _FAILURE: FAILED, _UNCHANGED: STUB, _NOTEBOOK: UNPARSED})
def read(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    body, is_cut = tool_output(text)
    rows = logged.numbered_rows(body, located(cwd, args.get("file_path")), "[\t→]")
    if not rows:
        return ParsedReply(() if "Warning: the file exists but" in text else None)
    if len(rows) != logged.whole_number(args, "limit"):
        rows = logged.without_empty_last(rows)
    return ParsedReply(rows, is_cut or PARTIAL_VIEW in text)


def _with_paging(parsed: ParsedReply, notice: str, shown: int) -> ParsedReply:
    """Add what a paging notice means, given how many lines the page has.

    Today the limit is named only if it left something out. Older versions, which also print
    "offset: 0", repeat any limit that the call gave, so there it says nothing of a cap.
    """
    limit = _PAGE_LIMIT.search(notice)
    if not limit or shown < int(limit[1]):
        return parsed
    is_older_version = bool(limit[2])
    if is_older_version:
        return replace(parsed, fills_cap=True)
    return replace(parsed, says_capped=True)


def _content_rows(lines: list[str], args: Args, cwd: str) -> tuple[Row, ...] | None:
    if args.get("-n") in (False, "false"):
        return None
    rows = single_file_rows(lines, located(cwd, args.get("path")))
    is_one_file = args.get("path") and rows and len(rows) >= len(lines) - lines.count("--") - 1
    if not is_one_file:
        # Older versions make a path relative only on a line that has a colon.
        prefix = as_prefix(cwd)
        rows = named_rows([line.removeprefix(prefix) for line in lines], cwd)
    return tuple(map(_without_placeholder, rows)) or None


def _without_placeholder(row: Row) -> Row:
    return replace(row, text="", clipped=True) if row.text in _OMITTED_LINES else row
