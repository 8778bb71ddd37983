"""Turns the logged replies of OpenClaw's read and ls back into rows."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace

from grepglass.search.harnesses.kit.logged import EMPTY, FAILED, exactly, fixed_replies
from grepglass.search.harnesses.pi import reply_parser as pi
from grepglass.search.harnesses.pi.paths import absolute
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

_FAILURE = re.compile(
    r'\{\s+"status": "error",\s+"tool": |Validation failed for tool "|Optional file not found: '
    r'|workdir ".*" is unavailable'
    r"|(?:Read requires a file path|File not found: /|Missing required parameter: ).*\Z"
    r"|path must be a regular file\Z"
)
_NO_LINES = re.compile(
    r"File is empty \(0 bytes\)\.\Z|File contains no readable text|Cursor \d+ is at or beyond"
    r"|Offset \d+ is beyond end of file \(\d+ lines total\)\. Retry"
)
_BLANK = re.compile(r"\A(?:File|Selected range) contains (\d{1,5}) blank lines?\.")
_RESOLVED = re.compile(r"\A\[Resolved filename: .*\]\n")


def is_failure(text: str) -> bool:
    return bool(_FAILURE.match(text))


@fixed_replies({_FAILURE: FAILED, _NO_LINES: EMPTY})
def lines(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    parsed = pi.lines(args, _RESOLVED.sub("", text), cwd, behaviour)
    if not (parsed and (blank := _BLANK.match(text))):
        return parsed
    path, first = absolute(args.get("path"), cwd), pi.first_line(args, behaviour)
    return replace(parsed, rows=tuple(Row(path, first + n) for n in range(int(blank[1]))))


@fixed_replies({_FAILURE: FAILED, exactly("(empty directory)"): EMPTY})
def names(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    (body, _, notice), folder = text.partition("\n\n"), absolute(args.get("path"), cwd)
    rows = []
    for line in body.split("\n"):
        with suppress(ValueError):
            if line.startswith('"'):
                name = json.loads(line)
                rows.append(Row(os.path.join(folder, name.rstrip("/")), folder=name.endswith("/")))
    return ParsedReply(tuple(rows), notice.startswith("[More entries. ")) if rows else None
