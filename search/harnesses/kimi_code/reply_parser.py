"""Turns Kimi Code's logged replies into rows."""

import re
from typing import NamedTuple

from grepglass.search.harnesses.kimi_code.cut import POINTER
from grepglass.search.harnesses.kimi_code.wording import REMINDER
from grepglass.search.harnesses.kit import logged
from grepglass.search.harnesses.kit.grep_options import CONTENT
from grepglass.search.harnesses.kit.logged import (
    FAILED,
    NUMBER,
    UNPARSED,
    fixed_replies,
    located,
    number_in,
)
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.grep_output_parser import count_rows, named_rows
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

CUT_NOTICES = (POINTER, "Tool output exceeded ")

_WALL_TIME = r"(?:Wall time: \S+ seconds\n)?"
_ERROR = r"<system>ERROR.*?</system>\n?"
_OPENING = re.compile(rf"{_WALL_TIME}({_ERROR})?")
_PREVIEWS = re.compile(
    r"Tool output exceeded \d+ characters.*?\n\[preview: chars [^\n]*\n(.*?)"
    r"\n\n\[elided: chars [^\n]*\n\n\[preview: chars [^\n]*\n(.*)",
    re.DOTALL,
)
_POINTER = re.compile(rf"{re.escape(POINTER)}\n.*\n.*\]")
_NOTICE = re.compile(
    r"No (?:non-sensitive |more )?matches (?:found|at )|Filtered \d+ sensitive "
    r"|Found \d+ (?:total|matches)"
    r"|Results truncated to |Showing matches \d|Continue with the same |To remove the match-count"
    r"|\[Output truncated at |\[Truncated at |<system>"
)
_GREP_TOTAL = re.compile(rf"^Results truncated to \d+ lines \(total: ({NUMBER})\)", re.MULTILINE)
_GLOB_TOTAL = re.compile(rf"Showing matches \d+–({NUMBER}) of ({NUMBER})\.")
_READ_TOTAL = re.compile(rf"Total lines in file: ({NUMBER})\.")
_READ_CUT = re.compile(r"Character limit reached|Max \d+ (?:lines|bytes) reached")
_FAILURE = re.compile(_WALL_TIME + _ERROR)


class KimiOutput(NamedTuple):
    """A tool's own words, without what Kimi Code puts around them."""

    text: str
    tail: str | None
    """What follows the part that was elided, if one was."""
    failed: bool
    is_cut: bool

    @property
    def whole_lines(self) -> str:
        if self.tail is None:
            return self.text
        return self.text[: self.text.rfind("\n") + 1] + self.tail.partition("\n")[2]


def unwrapped(text: str) -> KimiOutput:
    opening = _OPENING.match(text)
    body = text[opening.end() if opening else 0 :].partition(REMINDER)[0]
    failed = bool(opening and opening[1])
    if previews := _PREVIEWS.match(body):
        return KimiOutput(previews[1], previews[2], failed, True)
    body, pointers = _POINTER.subn("", body)
    return KimiOutput(body, None, failed, pointers > 0)


@fixed_replies({_FAILURE: FAILED})
def grep(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    output = unwrapped(text)
    body, is_cut = output.whole_lines, output.is_cut
    lines, mode, paged = _results(body), args.get("output_mode"), _GREP_TOTAL.search(body)
    total, is_cut = number_in(paged), is_cut or bool(paged)
    if mode != CONTENT:
        rows_of = count_rows if mode == "count_matches" else logged.file_rows
        return ParsedReply(rows_of(lines, cwd), is_cut, total)
    total = None if any(args.get(flag) for flag in ("-A", "-B", "-C")) else total
    rows = named_rows(lines, cwd)
    is_parsed = not lines or (rows and args.get("-n") is not False)
    return ParsedReply(rows if is_parsed else None, is_cut, total)


@fixed_replies({_FAILURE: FAILED})
def glob(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    output = unwrapped(text)
    body, is_cut = output.whole_lines, output.is_cut
    rows = logged.file_rows(_results(body), located(cwd, args.get("path")))
    if paged := _GLOB_TOTAL.match(body):
        return ParsedReply(rows, is_cut or paged[1] != paged[2], int(paged[2]))
    return ParsedReply(rows, is_cut or "[Truncated at " in body)


@fixed_replies({_FAILURE: FAILED})
def read(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    output = unwrapped(text)
    status, path = text.rpartition("\n")[2], located(cwd, args.get("path"))
    total = number_in(_READ_TOTAL.search(status))
    rows = logged.numbered_rows(output.text, path, "\t")
    if not rows and "No lines read" not in status:
        return UNPARSED
    return ParsedReply(rows, bool(_READ_CUT.search(status)), total)


def _results(body: str) -> list[str]:
    return [line for line in body.split("\n") if line and not _NOTICE.match(line)]
