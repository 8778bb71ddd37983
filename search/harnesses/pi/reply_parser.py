"""Turns the logged replies of pi's file tools back into rows."""

import os
import re

from grepglass.search.harnesses.kit.logged import (
    EMPTY,
    FAILED,
    exactly,
    fixed_replies,
    number_in,
    split_footer,
    whole_number,
)
from grepglass.search.harnesses.pi.paths import absolute
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

NO_OUTPUT = "(no tool output)"
LIMIT_REACHED = "limit reached"
READ_CAP_NOTICES = (" to continue", " limit. Use bash: ")

_NOTHING = ("No matches found", "No files found matching pattern", "(empty directory)", NO_OUTPUT)
_FAILURE = re.compile(
    r'Validation failed for tool "|Tool \S+ not found\Z|Operation aborted\Z|rg: |regex parse error'
    r"|\[fd error\]|Path not found: |Not a directory: |Cannot read directory: |E[A-Z]+: .*, \w+"
    r"|Offset \d+ is beyond end of file \(\d+ lines total\)\Z|.* could not be downloaded\Z"
)
_NOTICE = re.compile(r"\n\n\[(.*(?:limit reached|lines truncated).*)\]\Z")
_LINE = re.compile(r"(?P<path>.+?)(?P<mark>[:-])(?P<line>\d{1,12})(?P=mark) (?P<text>.*)")
_CONTINUATION = re.compile(
    r"\n\n\[(?:Showing lines \d+-\d+ of (\d{1,12}))?"
    r".*Use (?:read with )?offset=.* to continue\.?\]\Z"
)
_NO_LINES = re.compile(r"\[Line \d+ is .* exceeds .*\]\Z")


@fixed_replies({exactly(*_NOTHING): EMPTY, _FAILURE: FAILED})
def grep(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    body, says_capped = _without_notice(text)
    found = [match for line in body.split("\n") if (match := _LINE.fullmatch(line))]
    if not found:
        return None
    base = absolute(args.get("path"), cwd)
    if base != cwd and all(match["path"] == os.path.basename(base) for match in found):
        base = os.path.dirname(base)
    rows = (
        Row(
            os.path.join(base, match["path"]),
            behaviour.line_at(int(match["line"])),
            match["text"].removesuffix("... [truncated]"),
            context=match["mark"] == "-",
        )
        for match in found
    )
    return ParsedReply(tuple(rows), says_capped)


@fixed_replies({exactly(*_NOTHING): EMPTY, _FAILURE: FAILED})
def names(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    (body, says_capped), base = _without_notice(text), absolute(args.get("path"), cwd)
    rows = (
        Row(os.path.normpath(os.path.join(base, name)), folder=name.endswith("/"))
        for name in filter(None, body.split("\n"))
    )
    return ParsedReply(tuple(rows), says_capped)


@fixed_replies(
    {
        exactly(NO_OUTPUT): EMPTY,
        "Read image file [": EMPTY,
        _FAILURE: FAILED,
        _NO_LINES: ParsedReply(says_capped=True),
    }
)
def lines(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    body, continuation = split_footer(text, _CONTINUATION)
    body = body if continuation else body.removesuffix("\n")
    path, first = absolute(args.get("path"), cwd), first_line(args, behaviour)
    numbered = enumerate(body.split("\n") if body or text == "\n" else (), first)
    rows = tuple(Row(path, number, line.removesuffix("\r")) for number, line in numbered)
    return ParsedReply(rows, bool(continuation), number_in(continuation))


def first_line(args: Args, behaviour: Behaviour) -> int:
    return max(1, behaviour.line_at(whole_number(args, "offset")))


def _without_notice(text: str) -> tuple[str, bool]:
    body, notice = split_footer(text, _NOTICE)
    return body, bool(notice and LIMIT_REACHED in notice[1])
