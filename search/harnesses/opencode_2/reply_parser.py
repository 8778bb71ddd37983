"""Turns the logged replies of opencode 2's file tools into rows."""

import re
from dataclasses import replace

from grepglass.search.harnesses.kit.logged import (
    EMPTY,
    FAILED,
    UNPARSED,
    exactly,
    fixed_replies,
    located,
    numbered_rows,
)
from grepglass.search.harnesses.opencode import reply_parser as version_1
from grepglass.search.harnesses.opencode_2.wording import FAILURE_START
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

NO_MATCHES = "No matches found"
NO_FILES = version_1.NOTHING
TRUNCATED = "\n[Output truncated."

_TITLE = re.compile(
    r"Read (file|directory) (.*), (?:0 (?:lines|entries)|(?:lines|entries) \d+-\d+)"
)
_LONG_LINE_MARK = re.compile(r"\.\.\. \(line truncated to \d+ chars\)\Z|\r\Z")


grep = fixed_replies({FAILURE_START: FAILED, exactly(NO_MATCHES): EMPTY})(version_1.grep)
glob = fixed_replies({FAILURE_START: FAILED})(version_1.glob)


@fixed_replies({FAILURE_START: FAILED})
def read(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    shown, notice, _advice = text.partition(TRUNCATED)
    first_line, _newline, body = shown.partition("\n")
    if not (title := _TITLE.fullmatch(first_line)):
        return UNPARSED
    path = located(cwd, title[2])
    if title[1] == "directory":
        names = filter(None, body.split("\n"))
        rows = [Row(located(path, name), folder=name.endswith("/")) for name in names]
    else:
        lines = numbered_rows(body, path, ": ")
        rows = [replace(row, text=_LONG_LINE_MARK.sub("", row.text)) for row in lines]
    return ParsedReply(tuple(rows), says_capped=bool(notice))
