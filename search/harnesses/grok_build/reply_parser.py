"""Turns Grok Build's logged replies into rows."""

import os
import re
from collections.abc import Iterator

from grepglass.search.harnesses.kit import logged
from grepglass.search.harnesses.kit.logged import (
    EMPTY,
    FAILED,
    NUMBER,
    UNPARSED,
    fixed_replies,
    located,
)
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.grep_output_parser import (
    count_rows,
    files_under_headings,
    single_file_rows,
)
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

SENT_WHOLE = ("SKILL.md", "AGENTS.md", "CLAUDE.md")
"""The files that a read returns in full, whatever range it asks for."""

_FOUND = re.compile(
    rf"Found (?P<sum>\d+ across )?(?P<floor>at least )?(?P<count>{NUMBER}) (?P<noun>matching|files)"
)
_FOOTER = re.compile(r"\.\.\. \[.*lines truncated\] \.\.\.")
_ENTRY = re.compile(r"^((?:  )+)- (.*)", re.MULTILINE)
_SUMMARY = re.compile(r"^ +\[\d+ files? in subtree: |^Note: this directory is too", re.MULTILINE)
_READ_FAILURES = ("Error", "Failed", "Cannot", "File content", "The requested")
_NO_LINES = ("File is empty.", "(no lines returned")
_FIRST_LINE = re.compile(rf"({NUMBER})→")


def grep(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    if not text.startswith("<workspace_result"):
        return FAILED
    lines = text.partition("\n</workspace_result>")[0].split("\n")[1:]
    if not lines or not (header := _FOUND.match(lines[0])):
        return ParsedReply(() if "No matches found" in lines else None)
    is_cut = bool(_FOOTER.fullmatch(lines[-1]))
    body = lines[1 : -1 if is_cut else None]
    if header["noun"] == "matching":
        rows = tuple(_matches(body, cwd))
    else:
        rows = (count_rows if header["sum"] else logged.file_rows)(body, cwd)
    total = None if header["floor"] else int(header["count"])
    return ParsedReply(rows, is_cut or bool(header["floor"]), total)


def _matches(lines: list[str], cwd: str) -> Iterator[Row]:
    for path, own in files_under_headings(lines, cwd):
        yield from single_file_rows(own, path)


def list_dir(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    if not text.startswith("- "):
        return FAILED
    folders, rows = [located(cwd, args.get("target_directory"))], []
    for indent, name in _ENTRY.findall(text):
        del folders[len(indent) // 2 :]
        folders.append(located(folders[-1], name))
        rows.append(Row(folders[-1], folder=name.endswith("/")))
    return ParsedReply(tuple(rows), says_capped=bool(_SUMMARY.search(text)))


@fixed_replies({_READ_FAILURES: FAILED, _NO_LINES: EMPTY})
def read_file(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply:
    if not (opening := _FIRST_LINE.match(text)):
        return UNPARSED
    path = located(cwd, args.get("target_file"))
    numbered = enumerate(text.partition("\n\n<system-reminder>")[0].split("\n"), int(opening[1]))
    rows = tuple(Row(path, number, line.removeprefix(f"{number}→")) for number, line in numbered)
    asked, is_whole = logged.whole_number(args, "limit"), os.path.basename(path) in SENT_WHOLE
    is_full = len(rows) in (behaviour.limit, asked) and not is_whole
    fills_cap = is_full and len(rows) != asked
    return ParsedReply(rows if is_full else logged.without_empty_last(rows), fills_cap=fills_cap)
