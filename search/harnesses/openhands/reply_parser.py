"""Turns OpenHands' logged replies into rows."""

import re
from dataclasses import replace

from grepglass.search.harnesses.kit.logged import (
    FAILED,
    NONE_FOUND,
    UNPARSED,
    fixed_replies,
    located,
    numbered_rows,
)
from grepglass.search.harnesses.openhands.cut import CLIP_MARK
from grepglass.search.harnesses.openhands.wrapper import ERROR_HEADER
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

FAILURES = (ERROR_HEADER, "Error validating tool", "ERROR:")

_FOUND = re.compile(r"Found (\d{1,12}) file\(s\) .*?:\n(?=/)", re.DOTALL)
_CLAMPED = re.compile(r"NOTE: We only show up to (\d{1,12}) ")


@fixed_replies({FAILURES: FAILED, "No files found": NONE_FOUND})
def parse_files(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply | None:
    if not (header := _FOUND.match(text)):
        return None
    names, _gap, notice = text[header.end() :].partition("\n\n")
    return ParsedReply(tuple(map(Row, names.split("\n"))), bool(notice), int(header[1]))


@fixed_replies({FAILURES: FAILED, "Image file ": UNPARSED})
def parse_view(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply | None:
    if args.get("command", "view") != "view":
        return UNPARSED
    if text.startswith("Here's the files and directories"):
        lines = (line for line in text.split("\n")[2:] if line[:1] == "/" and CLIP_MARK not in line)
        entries = (Row(line.rstrip("/"), folder=line.endswith("/")) for line in lines)
        return ParsedReply(tuple(entries), says_capped=CLIP_MARK in text)
    if "the result of running `cat -n`" not in text:
        return None
    path = located(cwd, args.get("path"))
    head, mark, tail = text.partition(CLIP_MARK)
    rows, late = (list(numbered_rows(part, path, "\t")) for part in (head, tail))
    # The numbers after the cut are wrong. They can be put right only from a known last line.
    if last := _last_line(args, text):
        rows += [replace(row, line=n) for n, row in enumerate(late, last - len(late) + 1)]
    return ParsedReply(tuple(rows), says_capped=bool(mark))


def _last_line(args: Args, text: str) -> int | None:
    if clamped := _CLAMPED.match(text):
        return int(clamped[1])
    match args.get("view_range"):
        case [_, int(last)] if last > 0:
            return last
    return None
