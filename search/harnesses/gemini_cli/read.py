"""Gemini CLI's read_file: lines with no numbers. It refuses an ignored file."""

import codecs
import os
import re
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.gemini_cli import additions, paths, reply_parser
from grepglass.search.harnesses.kit.file_types import (
    ATTACHED,
    USUAL_BINARY_EXTENSIONS,
    extension_of,
    extensions,
    sniff,
)
from grepglass.search.harnesses.kit.path_checks import require_file
from grepglass.search.harnesses.kit.reading import (
    PAST_END,
    Lines,
    count_split_lines,
    hide_and_refuse,
    window_of,
)
from grepglass.search.model import Cause, Failure, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote
from grepglass.search.scope.text import UTF8_MARK, UTF16_MARKS, file_status, to_utf8

_MEGABYTE = 1024 * 1024
_MOST_MEGABYTES = 20
_CUT_MARK = "... [truncated]"
_TYPESCRIPT = extensions("ts mts cts")
_ATTACHED = extensions("apng avif bmp gif heic heif ico jpeg jpg pdf png tif tiff webp")
_SOUND_AND_VIDEO = extensions("aac aiff avi flac m4a mov mp3 mp4 mpeg mpg ogg wav webm")
_BINARY = USUAL_BINARY_EXTENSIONS | extensions("bz2 dylib pak rar rpa")
_UTF32_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_SNIFFED_BYTES = 512
_SUSPICIOUS = re.compile("[\x01-\x06\x0f-\x1f\ufffd]")
_MOST_SUSPICIOUS = 0.1
_RANGE_OVERSTATED = Flag(FlagKind.MISLEADING, "the header names lines that the cut then removed")


def _run(args: Args, context: Context) -> Answer:
    path = _checked_path(args, context)
    answer = _content(path, args, context)
    return replace(answer, text=answer.text + additions.project_context(path, context))


def _checked_path(args: Args, context: Context) -> str:
    typed = args["file_path"]
    if not typed.strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "The 'file_path' parameter must be non-empty.")
    if typed.startswith("@") and not os.path.exists(context.resolve(typed.partition("/")[0])):
        typed = typed.lstrip("@/")
    named = context.resolve(typed)
    path = paths.real_path(named, context)
    if exclusion := paths.blocked(path, context):
        message = paths.refusal_of(path, exclusion, context)
        hide_and_refuse(path, context, exclusion.cause, message, exclusion.rule)
    if args["start_line"] and args["end_line"] and args["start_line"] > args["end_line"]:
        raise Refusal(ErrorKind.BAD_ARGUMENT, "start_line cannot be greater than end_line")
    ignore_test = paths.ignore_test({}, context.behaviour.effective_scope, context)
    if exclusion := ignore_test(named) or ignore_test(path):
        message = f"File path '{path}' is ignored by configured ignore patterns."
        hide_and_refuse(path, context, exclusion.cause, message, exclusion.rule)
    require_file(
        path,
        missing=f"File not found: {path}",
        is_folder=f"Path is a directory, not a file: {path}",
    )
    return path


def _content(path: str, args: Args, context: Context) -> Answer:
    shown, extension = os.path.relpath(path, context.cwd), extension_of(path)
    size = file_status(path, shown).st_size
    if size > _MOST_MEGABYTES * _MEGABYTE:
        sizes = f"{_MOST_MEGABYTES}MB limit: {path} ({size / _MEGABYTE:.2f}MB)"
        hide_and_refuse(path, context, Cause.TOO_LARGE, f"File size exceeds the {sizes}")
    if extension == "svg":
        if size > _MEGABYTE:
            message = f"Cannot display content of SVG file larger than 1MB: {shown}"
            hide_and_refuse(path, context, Cause.TOO_LARGE, message)
        return Answer(
            TrackedText(*(quote(hit) + hit.ending for hit in context.read(path, _decode)))
        )
    is_binary = extension in _BINARY or (extension not in _TYPESCRIPT and _looks_binary(path))
    if extension in _ATTACHED or (is_binary and extension in _SOUND_AND_VIDEO):
        return Answer("Binary content provided (1 item(s)).", flags=(ATTACHED,))
    if is_binary:
        message = f"Cannot display content of binary file: {shown}"
        context.read(path).hide_unless(lambda _: False, Cause.BINARY)
        return Answer(message, error=Failure(ErrorKind.BINARY, message))
    return _page(context.read(path, _decode), args, context.behaviour)


def _looks_binary(path: str) -> bool:
    """The test of npm's `isbinaryfile`, less its guess at protocol buffers."""
    head = sniff(path, _SNIFFED_BYTES)
    if head.startswith((UTF8_MARK, *UTF16_MARKS, *_UTF32_MARKS)):
        return False
    if b"\0" in head or head.startswith(b"%PDF-"):
        return True
    suspicious = _SUSPICIOUS.findall(head.decode("utf-8", "replace"))
    return len(suspicious) > _MOST_SUSPICIOUS * len(head)


def _decode(data: bytes) -> bytes:
    if data.startswith(_UTF32_MARKS):
        return data.decode("utf-32", "replace").encode()
    return to_utf8(data)


def _page(lines: Lines, args: Args, behaviour: Behaviour) -> Answer:
    total = count_split_lines(lines)
    first = min(behaviour.line_at(args["start_line"]), total + 1)
    # The cap on lines does not apply to a range whose end is given.
    count = behaviour.line_at(args["end_line"]) - first + 1 if args["end_line"] else behaviour.limit
    window = window_of(lines, first, count)
    whole = [quote(hit) for hit in window.lines]
    rows = [Measure.UTF16.clip(line, behaviour.line_limit, _CUT_MARK) for line in whole]
    text = joined([*rows, ""] if window.empty_last else rows)
    last = first + window.size - 1
    is_clipped = any(row.plain != line.plain for row, line in zip(rows, whole, strict=True))
    if first == 1 and last == total and not is_clipped:
        return Answer(text)
    following = behaviour.offset_of(last + 1)
    header = (
        f"{reply_parser.PARTIAL_READ}\nStatus: Showing lines {first}-{last} of {total} total lines."
        "\nAction: To read more of the file, you can use the 'start_line' and 'end_line' parameters"
        " in a subsequent 'read_file' call. For example, to read the next section of the file, use"
        f" start_line: {following}.\n\n--- FILE CONTENT (truncated) ---\n"
    )
    text = header + text
    flags = [PAST_END] if first > total else []
    if behaviour.output_limit and Measure.BYTES.of(text) > behaviour.output_limit:
        flags.append(_RANGE_OVERSTATED)
    next_args = {"start_line": following}
    if args["end_line"]:
        next_args["end_line"] = following + window.size - 1
    return Answer(text, last < len(lines), flags=tuple(flags), next_args=next_args)


READ_FILE = Tool(
    "read_file",
    ToolKind.READ,
    (
        Param("file_path", role=Role.PATH, required=True),
        Param("start_line", int, role=Role.OFFSET, minimum=1),
        Param("end_line", int, role=Role.LAST_LINE, minimum=1),
    ),
    _run,
    Behaviour(
        scope=paths.IGNORE_RULES,
        limit=2000,
        line_limit=2000,
        output_limit=additions.OUTPUT_LIMIT,
        says_cap=True,
        says_total=True,
    ),
    parse_reply=reply_parser.read,
    cap_notices=(reply_parser.PARTIAL_READ, additions.CUT_NOTICE),
)
