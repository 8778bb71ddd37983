"""Grok Build's read_file: 1,000 lines with no notice, and a number on every tenth."""

import os
from collections.abc import Iterator
from itertools import chain

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.grok_build import reply_parser, wording
from grepglass.search.harnesses.kit.file_types import (
    USUAL_BINARY_EXTENSIONS,
    BinaryGuard,
    converted_file_error,
    extension_of,
    extensions,
    image_type,
)
from grepglass.search.harnesses.kit.path_checks import require_file
from grepglass.search.harnesses.kit.reading import (
    LineWindow,
    count_split_lines,
    hide_and_refuse,
    require_whole_lines,
    window_of,
)
from grepglass.search.model import BYTES_PER_TOKEN, Cause
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote
from grepglass.search.scope.area import Area
from grepglass.search.scope.rules import ScopeRules

_NUMBERED_EVERY = 10
_CONVERTED = ("pdf", "pptx")
_BINARY = BinaryGuard(
    8192,
    USUAL_BINARY_EXTENSIONS
    | extensions("avi avif bmp dylib gif ico jpeg jpg mov mp3 mp4 png rar tif tiff webp"),
)
_ONE_LINE = (
    "\nNote: the requested read is a single very long line, so line-based offset/limit cannot "
    "narrow it further. Use the 'run_terminal_command' tool to extract the parts you need "
    "(e.g. `jq`, `python3`, or `cut -c`)."
)


def _run(args: Args, context: Context) -> Answer:
    behaviour, offset = context.behaviour, args["offset"]
    lines = context.read(path := _readable_path(args["target_file"], context))
    if not lines:
        return Answer("File is empty.")
    if os.path.basename(path) in reply_parser.SENT_WHOLE:
        return Answer(joined(_numbered(window_of(lines, 1, None), 1, behaviour)))
    counts_from_end = offset is not None and offset < 0
    first = max(1, len(lines) + 2 + offset if counts_from_end else behaviour.line_at(offset))
    window = window_of(lines, first, min(args["limit"], behaviour.limit or args["limit"]))
    if not window.size:
        total = count_split_lines(lines)
        why = f": the requested window is past the end of the file; the file has {total} lines"
        is_past_end = first > total and (offset or 0) > 0
        return Answer(f"(no lines returned{why if is_past_end else ''})")
    text, most = (
        require_whole_lines(joined(_numbered(window, first, behaviour))),
        behaviour.output_limit,
    )
    if most and (tokens := Measure.BYTES.of(text) // BYTES_PER_TOKEN) > most // BYTES_PER_TOKEN:
        message = _too_many_tokens(tokens, most // BYTES_PER_TOKEN, context.call.args)
        raise Refusal(ErrorKind.LIMIT, message + _ONE_LINE if len(window.lines) == 1 else message)
    # A range that the model chose, and got, needs no notice.
    following = first + window.size
    chose_end = context.call.args.get("limit") == window.size and following <= len(lines)
    return Answer(text, chose_end, next_args={"offset": behaviour.offset_of(following)})


def _numbered(window: LineWindow, first: int, behaviour: Behaviour) -> Iterator[Text]:
    texts = (Measure.CHARACTERS.clip(quote(hit), behaviour.line_limit) for hit in window.lines)
    start = behaviour.offset_of(first)
    empty_last = [TrackedText()] if window.empty_last else []
    for number, text in enumerate(chain(texts, empty_last), start):
        yield f"{number}→" + text if number == start or not number % _NUMBERED_EVERY else text


def _too_many_tokens(tokens: int, most: int, given: Args) -> str:
    offset, limit = given.get("offset"), given.get("limit")
    if offset is None and limit is None:
        return (
            f"File content ({tokens} tokens) exceeds maximum allowed tokens ({most} tokens).\n"
            "Please use offset and limit parameters to read a shorter range, or use the 'grep' to "
            "search for specific content."
        )
    return (
        f"The requested line range (offset={1 if offset is None else offset}, "
        f"limit={limit or 'to end'}) contains {tokens} tokens, which exceeds the maximum allowed "
        f"tokens ({most} tokens).\nTry a smaller `limit`, a different starting `offset`, or use "
        "the 'grep' tool to search for specific content."
    )


def _readable_path(typed: str, context: Context) -> str:
    path, shown = wording.located(typed, context)
    if scope := context.behaviour.scope:
        rules = ScopeRules(context.roots, Area(context.cwd, (path,), scope), path, {})
        if exclusion := rules.exclusion_of(path, os.path.isdir(path)):
            message = f"Error: {shown} is ignored by .gitignore and cannot be read."
            hide_and_refuse(path, context, exclusion.cause, message, exclusion.rule)
    require_file(
        path,
        missing=wording.missing(shown),
        is_folder=f"Error: {shown} is a directory, not a file.",
        under_a_file=f"Failed to read file: {shown}, IO Error: Not a directory (os error 20)",
    )
    if image_type(path) or extension_of(path) in _CONVERTED:
        raise converted_file_error(path, context, "Grok Build")
    if _BINARY.refuses(path):
        hide_and_refuse(path, context, Cause.BINARY, f"Cannot read binary file: {shown}")
    return path


READ_FILE = Tool(
    "read_file",
    ToolKind.READ,
    (
        Param("target_file", role=Role.PATH, required=True),
        Param("offset", int, role=Role.OFFSET),
        Param("limit", int, role=Role.LIMIT, minimum=0),
    ),
    _run,
    Behaviour(limit=1000, output_limit=25_000 * BYTES_PER_TOKEN, says_cap=False, says_total=False),
    prepare=wording.coerce_all_but_counts,
    parse_reply=reply_parser.read_file,
)
