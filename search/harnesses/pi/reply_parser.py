"""Turns the logged replies of pi's file tools back into rows."""

import os
import re

from grepglass.search.harnesses.kit.logged import whole_number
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


def grep(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    if parsed := _without_results(text):
        return parsed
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


def names(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    if parsed := _without_results(text):
        return parsed
    (body, says_capped), base = _without_notice(text), absolute(args.get("path"), cwd)
    rows = (
        Row(os.path.normpath(os.path.join(base, name)), folder=name.endswith("/"))
        for name in filter(None, body.split("\n"))
    )
    return ParsedReply(tuple(rows), says_capped)


def lines(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    if text == NO_OUTPUT or text.startswith("Read image file ["):
        return ParsedReply()
    if is_failure(text):
        return ParsedReply(failed=True)
    if _NO_LINES.match(text):
        return ParsedReply(says_capped=True)
    continuation = _CONTINUATION.search(text)
    body = text[: continuation.start()] if continuation else text.removesuffix("\n")
    path, first = absolute(args.get("path"), cwd), first_line(args, behaviour)
    numbered = enumerate(body.split("\n") if body or text == "\n" else (), first)
    rows = tuple(Row(path, number, line.removesuffix("\r")) for number, line in numbered)
    return ParsedReply(
        rows, bool(continuation), int(continuation[1]) if continuation and continuation[1] else None
    )


def first_line(args: Args, behaviour: Behaviour) -> int:
    return max(1, behaviour.line_at(whole_number(args, "offset")))


def is_failure(text: str) -> bool:
    return bool(_FAILURE.match(text))


def _without_results(text: str) -> ParsedReply | None:
    if text in _NOTHING:
        return ParsedReply()
    return ParsedReply(failed=True) if is_failure(text) else None


def _without_notice(text: str) -> tuple[str, bool]:
    notice = _NOTICE.search(text)
    return (text[: notice.start()], LIMIT_REACHED in notice[1]) if notice else (text, False)
