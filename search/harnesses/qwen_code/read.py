"""Qwen Code's read_file: lines with no numbers, from an offset that counts from 0."""

import os
from collections.abc import Iterable
from functools import partial
from itertools import chain

from grepglass.search.backends.javascript import WHITE_SPACE
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.file_types import (
    BinaryGuard,
    converted_file_error,
    extension_of,
    extensions,
)
from grepglass.search.harnesses.kit.ignore_rules import workspace_rules
from grepglass.search.harnesses.kit.path_checks import require_file
from grepglass.search.harnesses.kit.reading import (
    PAST_END,
    count_split_lines,
    guess_and_decode,
    hide_and_refuse,
    window_of,
)
from grepglass.search.harnesses.kit.truncation import fill_with_lines
from grepglass.search.harnesses.qwen_code.cut import start_of_line
from grepglass.search.harnesses.qwen_code.ignoring import OWN_RULES
from grepglass.search.harnesses.qwen_code.reply_parser import parse_file
from grepglass.search.model import Cause
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, joined, quote
from grepglass.search.scope.text import MAX_IN_MEMORY, UTF8_MARK, UTF16_MARKS, file_status

_CUT_MARK = "... [truncated]"
_BINARY = BinaryGuard(
    4096,
    text_extensions=extensions("txt md log csv html css js ts svg"),
    text_marks=(UTF8_MARK, *UTF16_MARKS),
)
_CONVERTED = extensions(
    "png jpg jpeg gif webp bmp ico tif tiff pdf ipynb mp3 wav ogg flac m4a mp4 mov avi webm"
)
_UNCHANGED = (
    "[File {} unchanged since last read in this session — the full content was provided earlier"
    " in this conversation. If you cannot retrieve that prior content (e.g. after context"
    " compaction) or you suspect the file was modified outside the read/edit tools (shell command,"
    " MCP tool, another process), re-read with explicit offset/limit to fetch current content.]"
)


class _WholeReads(dict[str, tuple[int, int]]):
    """The time and size that each file had when the model last got all of it."""


def _run(args: Args, context: Context) -> Answer:
    path = _checked_path(args, context)
    shown = os.path.relpath(path, context.cwd)
    status = file_status(path, shown)
    _refuse_other_than_text(path, shown, context)
    version, known = (status.st_mtime_ns, status.st_size), context.conversation.memory(_WholeReads)
    asks_for_all = all(context.call.args.get(name) is None for name in ("offset", "limit", "pages"))
    if asks_for_all and known.get(path) == version:
        return Answer(_UNCHANGED.format(shown))
    answer = _lines(args, context, path, status.st_size)
    if asks_for_all and not answer.says_capped:
        known[path] = version
    return answer


def _lines(args: Args, context: Context, path: str, size: int) -> Answer:
    behaviour = context.behaviour
    lines = context.read(path, guess_and_decode if size <= MAX_IN_MEMORY else None)
    total, start = count_split_lines(lines), max(behaviour.line_at(args["offset"]) - 1, 0)
    page, empty_last = window_of(lines, start + 1, args["limit"])
    is_svg = path.lower().endswith(".svg")
    rows: Iterable[Text] = (
        Measure.UTF16.clip(
            quote(hit).rstrip("" if is_svg else WHITE_SPACE), behaviour.line_limit, "..."
        )
        for hit in page
    )
    if empty_last:
        rows = chain(rows, [""])
    shorten = partial(start_of_line, mark=_CUT_MARK)
    kept, overflowing, _, _ = fill_with_lines(rows, behaviour.output_limit, shorten)
    end = start + max(len(kept), 1)
    if not start and end == total and overflowing is None:
        return Answer(joined(kept))
    header = f"Showing lines {start + 1}-{end} of {total} total lines.\n\n---\n\n"
    return Answer(
        header + joined(kept),
        says_capped=end < len(lines) or overflowing is not None or not start,
        flags=(PAST_END,) if start >= total else (),
        next_args={"offset": behaviour.offset_of(end + 1)},
    )


def _checked_path(args: Args, context: Context) -> str:
    typed = args["file_path"]
    if not typed.strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "The 'file_path' parameter must be non-empty.")
    if not os.path.isabs(typed):
        message = f"File path must be absolute, but was relative: {typed}."
        raise Refusal(ErrorKind.BAD_ARGUMENT, f"{message} You must provide an absolute path.")
    if (args["offset"] or 0) < 0:
        raise Refusal(ErrorKind.BAD_ARGUMENT, "Offset must be a non-negative integer")
    if args["limit"] < 1:
        raise Refusal(ErrorKind.BAD_ARGUMENT, "Limit must be a positive integer")
    path = context.resolve(typed)
    if (exclusion := workspace_rules(OWN_RULES, context)(path)) and exclusion.rule:
        message = f"File path '{typed}' is ignored by {exclusion.rule.source} pattern(s)."
        hide_and_refuse(path, context, exclusion.cause, message, exclusion.rule)
    failed = f"Error reading file {os.path.relpath(path, context.cwd)}"
    require_file(
        path,
        missing=f"File not found: {typed}",
        is_folder=f"Path is a directory, not a file: {typed}",
        under_a_file=f"{failed}: ENOTDIR: not a directory, stat '{path}'",
    )
    return path


def _refuse_other_than_text(path: str, shown: str, context: Context) -> None:
    if extension_of(path) in _CONVERTED:
        raise converted_file_error(path, context, "Qwen Code")
    if _BINARY.refuses(path):
        hide_and_refuse(
            path, context, Cause.BINARY, f"Cannot display content of binary file: {shown}"
        )


READ_FILE = Tool(
    "read_file",
    ToolKind.READ,
    (
        Param("file_path", role=Role.PATH, required=True, absolute=True),
        Param("offset", int, role=Role.OFFSET),
        Param("limit", int, role=Role.LIMIT),
        Param("pages"),
    ),
    _run,
    Behaviour(limit=1000, output_limit=25_000, line_base=0, says_cap=True, says_total=True),
    parse_reply=parse_file,
    cap_notices=("Showing lines ",),
)
