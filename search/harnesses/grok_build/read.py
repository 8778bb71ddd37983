"""Grok Build's read_file: 1,000 lines with no notice, and a number on every tenth."""

import os
from collections.abc import Iterator
from itertools import chain

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.grok_build import reply_parser, wording
from grepglass.search.harnesses.kit.attachments import image_type
from grepglass.search.harnesses.kit.file_lines import (
    Window,
    extension_of,
    is_under_a_file,
    measurable,
    not_imitated,
    refuse,
    split_count,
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
from grepglass.search.scope.text import head_of

_SNIFFED_BYTES = 8192
_CONTROL_BYTES = bytes([*range(9), *range(14, 32)])
_CONTROL_SHARE = 0.3
_NUMBERED_EVERY = 10
_CONVERTED = ("pdf", "pptx")
_BINARY = (
    "7z a avi avif bin bmp class dat dll doc docx dylib exe gif gz ico jar jpeg jpg lib mov mp3 "
    "mp4 o obj odp ods odt png ppt pyc pyo rar so tar tif tiff war wasm webp xls xlsx zip"
)
_ONE_LINE = (
    "\nNote: the requested read is a single very long line, so line-based offset/limit cannot "
    "narrow it further. Use the 'run_terminal_command' tool to extract the parts you need "
    "(e.g. `jq`, `python3`, or `cut -c`)."
)


def _run(args: Args, context: Context) -> Answer:
    behaviour, offset = context.behaviour, args["offset"]
    lines = context.read(path := _readable(args["target_file"], context))
    if not lines:
        return Answer("File is empty.")
    if os.path.basename(path) in reply_parser.SENT_WHOLE:
        return Answer(joined(_numbered(window_of(lines, 1, None), 1, behaviour)))
    first = max(1, len(lines) + 2 + offset if offset and offset < 0 else behaviour.line_at(offset))
    window = window_of(lines, first, min(args["limit"], behaviour.limit or args["limit"]))
    if not window.size:
        total = split_count(lines)
        why = f": the requested window is past the end of the file; the file has {total} lines"
        return Answer(f"(no lines returned{why * (first > total and (offset or 0) > 0)})")
    text, most = measurable(joined(_numbered(window, first, behaviour))), behaviour.output_limit
    if most and (tokens := Measure.BYTES.of(text) // BYTES_PER_TOKEN) > most // BYTES_PER_TOKEN:
        message = _too_many_tokens(tokens, most // BYTES_PER_TOKEN, context.call.args)
        raise Refusal(ErrorKind.LIMIT, message + _ONE_LINE * (len(window.lines) == 1))
    # A range that the model chose, and got, needs no notice.
    following = first + window.size
    chose_end = context.call.args.get("limit") == window.size and following <= len(lines)
    return Answer(text, chose_end, next_args={"offset": behaviour.offset_of(following)})


def _numbered(window: Window, first: int, behaviour: Behaviour) -> Iterator[Text]:
    texts = (Measure.CHARACTERS.clip(quote(hit), behaviour.line_limit) for hit in window.lines)
    start = behaviour.offset_of(first)
    for number, text in enumerate(chain(texts, [TrackedText()] * bool(window.empty_last)), start):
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


def _readable(typed: str, context: Context) -> str:
    path, shown = wording.located(typed, context)
    if scope := context.behaviour.scope:
        judge = ScopeRules(context.roots, Area(context.cwd, (path,), scope), path, {})
        if verdict := judge.exclusion_of(path, os.path.isdir(path)):
            message = f"Error: {shown} is ignored by .gitignore and cannot be read."
            refuse(path, context, verdict.cause, message, verdict.rule)
    if is_under_a_file(path):
        message = f"Failed to read file: {shown}, IO Error: Not a directory (os error 20)"
        raise Refusal(ErrorKind.MISSING, message)
    if not os.path.exists(path):
        raise wording.missing(shown)
    if os.path.isdir(path):
        raise Refusal(ErrorKind.NOT_A_FILE, f"Error: {shown} is a directory, not a file.")
    head = head_of(path, _SNIFFED_BYTES) if os.path.isfile(path) else b""
    if image_type(head) or extension_of(path) in _CONVERTED:
        raise not_imitated(path, context, "Grok Build")
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    if extension_of(path) in _BINARY.split() or 0 in head or controls > len(head) * _CONTROL_SHARE:
        refuse(path, context, Cause.BINARY, f"Cannot read binary file: {shown}")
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
    prepare=wording.lenient,
    parse_reply=reply_parser.read_file,
)
