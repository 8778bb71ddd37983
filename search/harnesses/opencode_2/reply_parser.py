"""Turns the logged replies of opencode 2's file tools into rows."""

import re
from dataclasses import replace

from grepglass.search.harnesses.kit.logged import (
    located,
    numbered_rows,
)
from grepglass.search.harnesses.opencode import reply_parser as version_1
from grepglass.search.harnesses.opencode_2.wording import FAILURE_START
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import (
    ParsedReply,
)

NO_MATCHES = "No matches found"
NO_FILES = version_1.NOTHING
TRUNCATED = "\n[Output truncated."

_TITLE = re.compile(
    r"Read (file|directory) (.*), (?:0 (?:lines|entries)|(?:lines|entries) \d+-\d+)"
)
_LONG_LINE_MARK = re.compile(r"\.\.\. \(line truncated to \d+ chars\)\Z|\r\Z")


def grep(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    if text.startswith(FAILURE_START):
        return ParsedReply(failed=True)
    return ParsedReply() if text == NO_MATCHES else version_1.grep(args, text, cwd, behaviour)


def glob(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    if text.startswith(FAILURE_START):
        return ParsedReply(failed=True)
    return version_1.glob(args, text, cwd, behaviour)


def read(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    if text.startswith(FAILURE_START):
        return ParsedReply(failed=True)
    shown, notice, _advice = text.partition(TRUNCATED)
    first_line, _newline, body = shown.partition("\n")
    if not (title := _TITLE.fullmatch(first_line)):
        return ParsedReply(None)
    path = located(cwd, title[2])
    if title[1] == "directory":
        names = filter(None, body.split("\n"))
        rows = [Row(located(path, name), folder=name.endswith("/")) for name in names]
    else:
        lines = numbered_rows(body, path, ": ")
        rows = [replace(row, text=_LONG_LINE_MARK.sub("", row.text)) for row in lines]
    return ParsedReply(tuple(rows), says_capped=bool(notice))
