"""Copilot CLI's view: a file's bare text, or the names in a folder."""

import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, chain, islice, takewhile

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.copilot_cli import reply_parser, wording
from grepglass.search.harnesses.kit.file_types import ATTACHED, image_type
from grepglass.search.harnesses.kit.folders import LISTING, entries_of
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.kit.reading import Lines, count_split_lines, window_of
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, ArgumentError, ArgumentProblem, Param, Role
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote

_BLOCK_BYTES = 65_536
_LINE_SKIPPED = Flag(FlagKind.MISLEADING, "the advice skips the rest of the line that was cut")


def _run(args: Args, context: Context) -> Answer:
    wanted = _checked_range(args["view_range"] or [])
    path = context.resolve(args["path"])
    require_path(path, missing=f"Path {path} does not exist. Please provide a valid path.")
    if os.path.isdir(path):
        lister = replace(context, behaviour=replace(LISTING, order=Order.CODE_POINT))
        return Answer(
            joined(quote(hit, os.path.basename(hit.path)) for hit in entries_of(path, lister))
        )
    if image_type(path):
        return Answer(reply_parser.IMAGE, flags=(ATTACHED,))
    limit = None if args["forceReadLargeFiles"] else context.behaviour.output_limit
    lines = context.read(path)
    if wanted:
        return _range(lines, wanted, limit, context)
    size = lines.source.file.size
    if limit is not None and size > limit:
        lines.hide_unless(lambda _: False, Cause.TOO_LARGE)
        message = (
            f"File too large to read at once ({wording.size_name(size)}). Consider using the grep "
            "tool to search within the file, or view with view_range to read specific sections."
        )
        raise Refusal(ErrorKind.LIMIT, message)
    page = lines.hide_after(context.behaviour.limit)
    return Answer(TrackedText(*(_line(hit, context) + hit.ending for hit in page)))


def _checked_range(given: list[object]) -> list[int]:
    for index, number in enumerate(given):
        if not isinstance(number, int) or isinstance(number, bool):
            item = Param(f"view_range.{index}", int)
            raise ArgumentError(
                item, ArgumentProblem.TYPE, number, f"{item.name} must be an integer"
            )
    return [number for number in given if isinstance(number, int)]


def _line(hit: Hit, context: Context) -> TrackedText:
    return Measure.CHARACTERS.clip(quote(hit), context.behaviour.line_limit)


def _range(lines: Lines, wanted: list[int], limit: int | None, context: Context) -> Answer:
    behaviour, total = context.behaviour, count_split_lines(lines) if lines else 0
    first, last = behaviour.line_at(wanted[0]), wanted[1] if wanted[1:] else -1
    _raise_if_invalid(first, last, total)
    count = None if last == -1 else behaviour.line_at(last) - first + 1
    window = window_of(lines, first, min(filter(None, (count, behaviour.limit)), default=None))
    rows: Iterable[Text] = (_line(hit, context) for hit in window.lines)
    if window.empty_last:
        rows = chain(rows, [""])
    fitted = fit_lines(rows, size=limit)
    if limit is None or fitted.next is None:
        # A range that the model chose needs no notice.
        following = behaviour.offset_of(first + window.size)
        chose_end = count is not None and first + window.size <= len(lines)
        next_args = {"view_range": [following, following + window.size - 1]}
        return Answer(joined(fitted.kept), chose_end, next_args=next_args)
    text = Measure.BYTES.head(joined([*fitted.kept, fitted.next]), limit)
    cut_line = first + len(fitted.kept)
    notice = (
        f"{reply_parser.VIEW_CUT} Use view_range=[{cut_line + 1}, ...] to continue reading. In "
        "your next response, you may batch this with other view calls. File has at least "
        f"{_lines_scanned(lines, cut_line)} lines.]"
    )
    next_args = {"view_range": [behaviour.offset_of(max(cut_line, first + 1)), last]}
    return Answer(text + notice, says_capped=True, flags=(_LINE_SKIPPED,), next_args=next_args)


def _raise_if_invalid(first: int, last: int, total: int) -> None:
    kind = ErrorKind.BAD_ARGUMENT
    if first < 1:
        fault = f"start line ({first}) must be greater than or equal to 1."
    elif last < 1 and last != -1:
        fault = (
            f"end line ({last}) must be greater than or equal to 1, or -1 to read to the end of "
            "the file."
        )
    elif last != -1 and last < first:
        fault = f"end line ({last}) must be greater than or equal to start line ({first})."
    elif first > total:
        kind = ErrorKind.MISSING
        fault = f"start line ({first}) is beyond the end of the file. The file has {total} lines."
    else:
        return
    raise Refusal(kind, f"Invalid view_range: {fault}")


def _lines_scanned(lines: Lines, cut_line: int) -> int:
    """Copilot reads in blocks, and counts the lines up to one block past the cut line."""
    file = lines.source.file
    cut = sum(map(len, islice(file.lines(1, lines.cancel), cut_line)))
    scanned = (cut // _BLOCK_BYTES + 2) * _BLOCK_BYTES
    ends = accumulate(len(raw) for raw in file.lines(1, lines.cancel) if raw.endswith(b"\n"))
    return 1 + sum(1 for _ in takewhile(lambda end: end <= scanned, ends))


VIEW = Tool(
    "view",
    ToolKind.READ,
    (
        Param("path", role=Role.PATH, required=True),
        Param("view_range", list, role=Role.RANGE),
        Param("forceReadLargeFiles", bool, False),
    ),
    _run,
    Behaviour(output_limit=wording.OUTPUT_LIMIT, says_cap=True, says_total=False),
    parse_reply=reply_parser.view,
    cap_notices=(reply_parser.VIEW_CUT,),
)
