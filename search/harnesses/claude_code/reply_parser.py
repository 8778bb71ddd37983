"""Turns Claude Code's logged replies into rows, from version 1.0 on."""

import re
from typing import NamedTuple

from grepglass.search.harnesses.claude_code.wording import SAVED
from grepglass.search.harnesses.kit import logged
from grepglass.search.harnesses.kit.grep_options import CONTENT
from grepglass.search.harnesses.kit.logged import NUMBER, located
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

_FAILURE = re.compile(
    r"<tool_use_error>|Search failed — |(?:Path|Directory|File) does not exist|Path is not a dir"
    r"|File content \(|E[A-Z]{4,}: |Ripgrep search timed out|\[Request interrupted"
    r"|The user doesn't want|Permission to (?:read|use) |Claude requested permissions"
)
_NOTHING = ("No matches found", "No files found", "No entries at this offset")
_REMINDERS = "\n\n<system-reminder>\n"
_PREVIEW = re.compile(r"Preview \(first [^)]*\):\n(.*?)(?:\n\.\.\.)?\n</persisted-output>", re.S)
_FOOTER = re.compile(r"\n\n(?:\[Showing results with pagination|Found \d+ total occ).*\Z")
_FILES_HEADER = re.compile(rf"Found ({NUMBER}) files?\b.*")
_ACROSS = re.compile(rf"across ({NUMBER}) file")
_GLOB_NOTICE = re.compile(rf"\n\((?:Showing \d+ of ({NUMBER}) |Results are truncated).*\Z")
_OLD_CUT = re.compile(r"\n\n\.\.\. \[\d+ lines truncated\] \.\.\.\Z")


class Unwrapped(NamedTuple):
    text: str
    is_cut: bool


def unwrapped(text: str) -> Unwrapped:
    """The tool's own words: without reminders, and only the preview of what was saved."""
    if text.startswith(SAVED) and (preview := _PREVIEW.search(text)):
        return Unwrapped(preview[1], True)
    text, cuts = _OLD_CUT.subn("", text.partition(_REMINDERS)[0])
    return Unwrapped(text, bool(cuts))


def grep(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    if _FAILURE.match(text):
        return ParsedReply(failed=True)
    body, is_cut = unwrapped(text)
    if body.startswith(_NOTHING):
        return ParsedReply()
    footer = found[0] if (found := _FOOTER.search(body)) else ""
    lines, is_cut = body.removesuffix(footer).split("\n"), is_cut or "limit: " in footer
    if args.get("output_mode") == CONTENT:
        rows = logged.bare_rows(lines, located(cwd, args.get("path")))
        if not args.get("path") or len(rows) < sum(line != "--" for line in lines) - 1:
            rows = ()
        rows = rows or logged.flat_rows(lines, cwd)
        is_numbered = rows and args.get("-n") not in (False, "false")
        return ParsedReply(rows if is_numbered else None, is_cut)
    if header := _FILES_HEADER.fullmatch(lines[0]):
        is_cut = is_cut or "limit: " in header[0]
        return ParsedReply(logged.file_rows(lines[1:], cwd), is_cut, int(header[1]))
    total = _ACROSS.search(footer)
    return ParsedReply(
        logged.count_rows(lines, cwd) or None, is_cut, int(total[1]) if total else None
    )


def glob(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    if _FAILURE.match(text):
        return ParsedReply(failed=True)
    body, is_cut = unwrapped(text)
    if body.startswith(_NOTHING):
        return ParsedReply()
    notice = _GLOB_NOTICE.search(body)
    rows = logged.file_rows(body[: notice.start() if notice else None].split("\n"), cwd)
    return ParsedReply(
        rows, is_cut or bool(notice), int(notice[1]) if notice and notice[1] else None
    )


def read(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    if _FAILURE.match(text):
        return ParsedReply(failed=True)
    rows = logged.numbered_rows(text, located(cwd, args.get("file_path")), "[\t→]")
    if not rows:
        return ParsedReply(() if "Warning: the file exists but" in text else None)
    is_whole_range = len(rows) == logged.whole_number(args, "limit")
    is_partial = "\n[Truncated: PARTIAL view" in text
    return ParsedReply(rows if is_whole_range else logged.without_empty_last(rows), is_partial)
