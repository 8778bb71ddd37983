"""Turns the logged replies of Gemini CLI's file tools, old and new, into rows."""

import os
import re
from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.gemini_cli.additions import CUT_NOTICE, PROJECT_CONTEXT
from grepglass.search.harnesses.gemini_cli.matches import LIMITED
from grepglass.search.harnesses.kit.logged import (
    FAILED,
    NONE_FOUND,
    NUMBER,
    UNPARSED,
    file_rows,
    fixed_replies,
    located,
    without_empty_last,
)
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

WORKSPACE = "in the workspace directory"
PARTIAL_READ = "\nIMPORTANT: The file content has been truncated."

_FAILURE = re.compile(
    r"params[/ ]|Path (?:not in workspace|does not exist|is (?:not )?a )|Invalid path: "
    r"|Invalid (?:exclude )?regular expression|Error (?:during g|listing dir|reading file )"
    r"|Error: Path is not|Search path (?:does|is) not|The '\w+' parameter |start_line cannot be"
    r"|File (?:not found: |path '|size exceeds the )|Cannot display content of "
    r"|Could not read file because|\[Operation Cancelled\]"
)
_NOT_THE_TEXT = ("<tool_output_masked>", "Binary content ", "Output too large. ")
_EMPTY_FOLDER = re.compile(r"Directory .* is empty\.\Z", re.DOTALL)
_GREP_HEADER = re.compile(rf"Found ({NUMBER}) (match|files with matches).*?:\n", re.DOTALL)
_MATCH_LINE = re.compile(rf"L({NUMBER})([:-]) ?(.*)")
_EMPTY_LAST_CONTEXT = re.compile(r"^L\d+- \n(?=---$)", re.MULTILINE)
_GLOB_HEADER = re.compile(rf"Found ({NUMBER}) file\(s\) matching ")
_LISTING_HEADER = re.compile(r"Directory listing for (.*):")
_ENTRY = re.compile(r"\[DIR\] (?P<folder>.+)|(?P<file>.+?)(?: \(\d+ bytes\))?")
_RANGE = re.compile(
    rf"{re.escape(PARTIAL_READ)}\nStatus: Showing lines ({NUMBER})-({NUMBER}) of ({NUMBER}) .*\n"
    r".*\n\n--- FILE CONTENT \(truncated\) ---\n"
)


@fixed_replies({_FAILURE: FAILED})
def grep(args: Args, text: str, cwd: str, _: Behaviour, *, by_ripgrep: bool) -> ParsedReply | None:
    """Only a search without a path shows, by its header, which backend ran."""
    first_line = text.partition("\n")[0]
    if not args.get("dir_path") and (f'" {WORKSPACE}' in first_line) == by_ripgrep:
        return None
    if text.startswith("No matches found"):
        return NONE_FOUND
    body, is_cut = _tool_output(text)
    if not (header := _GREP_HEADER.match(body)):
        return UNPARSED
    lines, top = body[header.end() :].split("\n"), located(cwd, args.get("dir_path"))
    is_limited = LIMITED in header[0]
    if header[2] == "match":
        if not by_ripgrep:
            # That backend's context makes one more, empty line of a file's final newline.
            lines = _EMPTY_LAST_CONTEXT.sub("", "\n".join(lines)).split("\n")
        total = None if is_limited else int(header[1])
        return ParsedReply(tuple(_match_rows(lines, top)) or None, is_limited or is_cut, total)
    rows = tuple(Row(_file_under(top, name)) for name in lines)
    return ParsedReply(rows, is_limited or is_cut)


@fixed_replies({_FAILURE: FAILED, "No files found": NONE_FOUND})
def glob(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    body, is_cut = _tool_output(text)
    if not (header := _GLOB_HEADER.match(body)):
        return UNPARSED
    return ParsedReply(file_rows(body.split("\n")[1:], cwd) or None, is_cut, int(header[1]))


@fixed_replies({_FAILURE: FAILED, _EMPTY_FOLDER: NONE_FOUND})
def listing(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    body, is_cut = _tool_output(text)
    first_line, *lines = body.partition("\n\n")[0].split("\n")
    if not (header := _LISTING_HEADER.fullmatch(first_line)):
        return UNPARSED
    folder = located(cwd, header[1])
    rows = (
        Row(located(folder, entry["folder"] or entry["file"]), folder=bool(entry["folder"]))
        for entry in map(_ENTRY.fullmatch, lines)
        if entry
    )
    return ParsedReply(tuple(rows), is_cut)


@fixed_replies({_NOT_THE_TEXT: UNPARSED})
def read(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    body, is_cut = _tool_output(text)
    # A file's text comes bare, so only a reply of one line is taken for a failure.
    if "\n" not in body and _FAILURE.match(body):
        return FAILED
    first, reaches_end, is_capped = 1, not is_cut, is_cut
    if header := _RANGE.match(body):
        first, last, total = map(int, header.groups())
        body = body[header.end() :]
        reaches_end, is_capped = reaches_end and last == total, is_cut or last < total
    path, lines = located(cwd, args.get("file_path")), enumerate(body.split("\n"), first)
    rows = tuple(Row(path, number, line.removesuffix("... [truncated]")) for number, line in lines)
    return ParsedReply(without_empty_last(rows) if reaches_end else rows, is_capped)


def _tool_output(text: str) -> tuple[str, bool]:
    """The tool's own whole lines, and whether the harness cut their end off."""
    kept, notice, _ = text.partition(CUT_NOTICE)
    if notice:
        return kept.rpartition("\n")[0], True
    return text.partition(PROJECT_CONTEXT)[0], False


def _match_rows(lines: Iterable[str], top: str) -> Iterator[Row]:
    path = None
    for line in lines:
        if line.startswith("File: "):
            path = _file_under(top, line.removeprefix("File: "))
        elif path and (match := _MATCH_LINE.fullmatch(line)):
            shown = match[3].removesuffix("... [truncated]")
            yield Row(path, int(match[1]), shown, context=match[2] == "-")


def _file_under(top: str, name: str) -> str:
    """A file that was searched alone is printed by its base name."""
    return top if name == os.path.basename(top) else located(top, name)
