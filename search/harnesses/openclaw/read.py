"""OpenClaw's read."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import coerce_types
from grepglass.search.harnesses.kit.folders import sibling_names
from grepglass.search.harnesses.kit.reading import hide_and_refuse, read_without_bom
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.harnesses.openclaw import reply_parser
from grepglass.search.harnesses.openclaw.budget import LARGEST_BUDGET
from grepglass.search.harnesses.openclaw.paging import ReadPage, ReadPager, ReadPosition
from grepglass.search.harnesses.pi import paths
from grepglass.search.harnesses.pi.notices import MAX_LINES
from grepglass.search.harnesses.pi.read import image_answer
from grepglass.search.harnesses.pi.reply_parser import READ_CAP_NOTICES
from grepglass.search.model import Cause, Failure, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.order import locale_key
from grepglass.search.pipeline.params import Args, ArgumentError, ArgumentProblem, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.words import size_text

POSITION_ARGUMENTS = ("offset", "cursor")

_DAILY_NOTES = re.compile(r"(?:\./)*memory/\d{4}-\d\d-\d\d\.md")
_ENV_FILE = re.compile(r"(?:/\.env\.[^/]+|\.env)\Z", re.IGNORECASE)
_REDACTED = Flag(FlagKind.STAND_IN, "the harness masks secrets in this file; we do not")
_SUGGESTIONS = 3


@dataclass(frozen=True, slots=True)
class OpenClawRead:
    """The tool's `run`. `read_bytes` follows the model's window: see `ReadPager`."""

    read_bytes: int | None

    def __call__(self, args: Args, context: Context) -> Answer:
        start, typed = _start(args, context), args["path"]
        asked = paths.resolve(typed, context)
        path = asked if os.path.exists(asked) else next(paths.respellings(asked, context), None)
        if path is None:
            return _missing(asked, args, context)
        if os.path.isdir(path):
            advice = "List the directory, then read a specific file."
            message = f"Read requires a file path, but {typed} is a directory. {advice}"
            raise Refusal(ErrorKind.NOT_A_FILE, message)
        if os.path.islink(path) or not os.path.isfile(path):
            hide_and_refuse(path, context, Cause.SYMLINK, "path must be a regular file")
        if image := image_answer(path):
            return image
        pager = ReadPager(read_without_bom(path, context), context.behaviour, self.read_bytes)
        pager.lines.hide_first(start.line - 1).hide_after(start.limit)
        if sentence := _no_text_notice(pager, start):
            return Answer(sentence)
        page = pager.read(start)
        names = f"{os.path.basename(asked)} -> {os.path.basename(path)}"
        note = "" if path == asked else f"[Resolved filename: {names}.]\n"
        redaction = (_REDACTED,) if _ENV_FILE.search(path) else ()
        return Answer(
            note + _blank_or_text(pager, start, page) + page.notice,
            says_capped=bool(page.notice),
            flags=(*self._overstated_cap_flags(page), *redaction),
            next_args=page.next and {"cursor": 0} | pager.arguments(page.next),
        )

    def _overstated_cap_flags(self, page: ReadPage) -> tuple[Flag, ...]:
        size = Measure.BYTES.of(page.text)
        if not self.read_bytes or "capped" not in page.notice or size > 0.9 * self.read_bytes:
            return ()
        message = f"says capped at {size_text(self.read_bytes)}, but stops at {size_text(size)}"
        return (Flag(FlagKind.MISLEADING, message),)


def _prepare(params: Sequence[Param], given: Args) -> Args:
    """A fraction is rounded as a limit, but refused as a position."""
    places = {
        name: given[name] for name in POSITION_ARGUMENTS if isinstance(given.get(name), float)
    }
    return {**coerce_types(params, given), **places}


def _start(args: Args, context: Context) -> ReadPosition:
    if (line := context.behaviour.line_at(args["offset"])) < 1:
        least = context.behaviour.line_base
        offset = Param("offset", int, minimum=least)
        message = f"offset must be at least {least}"
        raise ArgumentError(offset, ArgumentProblem.TOO_SMALL, args["offset"], message)
    if not args["path"].strip():
        missing = "Missing required parameter: path (received: path=<empty-string>)"
        message = f"{missing}. Supply correct parameters before retrying."
        raise Refusal(ErrorKind.BAD_ARGUMENT, message)
    limit = None if context.call.args.get("limit") is None else max(1, args["limit"])
    return ReadPosition(line, args["cursor"], limit)


def _no_text_notice(pager: ReadPager, start: ReadPosition) -> str | None:
    """The sentence for a read that has no text to show. OpenClaw does not count it as an error."""
    total, size = len(pager.lines), pager.lines.source.file.size
    offset_of = pager.behaviour.offset_of
    if not total:
        return (
            f"File contains no readable text ({size} bytes)."
            if size
            else "File is empty (0 bytes)."
        )
    if start.line > total:
        beyond = f"Offset {offset_of(start.line)} is beyond end of file ({total} lines total)."
        return f"{beyond} Retry with offset <= {offset_of(total)}."
    width = Measure.UTF16.of(next(pager.texts(ReadPosition(start.line)), ""))
    if start.cursor and start.cursor >= width:
        advice = f" Use offset={offset_of(start.line + 1)} to continue."
        where = f"at or beyond the end of line {start.line} ({width} characters)"
        return f"Cursor {start.cursor} is {where}.{advice if start.line < total else ''}"
    return None


def _blank_or_text(pager: ReadPager, start: ReadPosition, page: ReadPage) -> TrackedText:
    if any(pager.texts(start)):
        return page.text
    count = pager.last_line(start) - start.line + 1
    what = "File" if count == len(pager.lines) else "Selected range"
    # The sentence tells the model all that these lines hold, so they count as shown.
    shown = page.text.map_text(lambda _: "")
    return shown + f"{what} contains {plural(count, 'blank line')}."


def _missing(path: str, args: Args, context: Context) -> Answer:
    typed, optional = args["path"], args["optional"]
    if optional or (optional is None and _DAILY_NOTES.fullmatch(typed)):
        failure = Failure(ErrorKind.MISSING, f"{typed}: no such file")
        return Answer(f"Optional file not found: {typed}.", error=failure)
    wanted = os.path.basename(path)
    furthest = max(1, int(len(wanted) * 0.4))
    near = [
        (distance, locale_key(name), name)
        for name in sibling_names(path, context)
        if name != wanted and abs(len(name) - len(wanted)) <= furthest
        if (distance := _edit_distance(wanted.lower(), name.lower())) <= furthest
    ]
    names = ", ".join(name for *_, name in sorted(near)[:_SUGGESTIONS])
    hint = f" Did you mean: {names}?" if names else ""
    raise Refusal(ErrorKind.MISSING, f"File not found: {path}.{hint}")


def _edit_distance(one: str, other: str) -> int:
    """The Levenshtein distance between two names."""
    above = list(range(len(other) + 1))
    for row, letter in enumerate(one, 1):
        costs = [row]
        for place, rival in enumerate(other):
            costs.append(min(above[place] + (letter != rival), above[place + 1] + 1, costs[-1] + 1))
        above = costs
    return above[-1]


READ = Tool(
    "read",
    ToolKind.READ,
    (
        Param("path", role=Role.PATH, required=True),
        Param("offset", int, role=Role.OFFSET),
        Param("limit", int, role=Role.LIMIT),
        Param("cursor", int, minimum=0),
        Param("optional", bool),
    ),
    OpenClawRead(128 * 1024),
    Behaviour(limit=MAX_LINES, output_limit=LARGEST_BUDGET, says_cap=True, says_total=False),
    prepare=_prepare,
    parse_reply=reply_parser.lines,
    cap_notices=READ_CAP_NOTICES,
)
