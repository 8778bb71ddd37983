"""read_file: lines with no numbers, from an offset that counts from 0."""

import os
from collections.abc import Iterable
from itertools import chain

from grepglass.search.backends.javascript import WHITE_SPACE
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.file_lines import (
    is_under_a_file,
    not_imitated,
    refuse,
    split_count,
    window_of,
)
from grepglass.search.harnesses.kit.guessed_encoding import guessed_to_utf8
from grepglass.search.harnesses.qwen_code.ignoring import OWN_RULES, rules
from grepglass.search.harnesses.qwen_code.reply_parser import parse_file
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, joined, quote
from grepglass.search.scope.text import (
    MAX_IN_MEMORY,
    UTF8_MARK,
    UTF16_MARKS,
    file_status,
    head_of,
)

_UNITS = Measure.UTF16
_CUT_MARK = "... [truncated]"
_PAST_END = Flag(FlagKind.MISLEADING, "names a range past the end of the file")
_LEAST_OF_A_LINE = 10
_SNIFF_BYTES = 4096
_MOST_CONTROL_BYTES = 0.3
_BINARY_ENDINGS = (
    *(".zip", ".tar", ".gz", ".7z", ".exe", ".dll", ".so", ".class", ".jar", ".war", ".wasm"),
    *(".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".ods", ".odp"),
    *(".bin", ".dat", ".obj", ".o", ".a", ".lib", ".pyc", ".pyo"),
)
_CONVERTED_ENDINGS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico", ".tif", ".tiff", ".pdf", ".ipynb"),
    *(".mp3", ".wav", ".ogg", ".flac", ".m4a", ".mp4", ".mov", ".avi", ".webm"),
)
_TEXT_ENDINGS = (".txt", ".md", ".log", ".csv", ".html", ".css", ".js", ".ts", ".svg")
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
    lines = context.read(path, guessed_to_utf8 if size <= MAX_IN_MEMORY else None)
    total, start = split_count(lines), max(behaviour.line_at(args["offset"]) - 1, 0)
    page, empty_last = window_of(lines, start + 1, args["limit"])
    is_svg = path.lower().endswith(".svg")
    rows: Iterable[Text] = (
        _UNITS.clip(quote(hit).rstrip("" if is_svg else WHITE_SPACE), behaviour.line_limit, "...")
        for hit in page
    )
    if empty_last:
        rows = chain(rows, [""])
    kept, overflowing, _, used = fit_lines(rows, size=behaviour.output_limit, measure=_UNITS)
    if behaviour.output_limit and overflowing is not None:
        room = max(behaviour.output_limit - used - bool(kept), _LEAST_OF_A_LINE)
        kept.append(_UNITS.head(overflowing, room) + _CUT_MARK)
    end = start + max(len(kept), 1)
    if not start and end == total and overflowing is None:
        return Answer(joined(kept))
    header = f"Showing lines {start + 1}-{end} of {total} total lines.\n\n---\n\n"
    return Answer(
        header + joined(kept),
        says_capped=end < len(lines) or overflowing is not None or not start,
        flags=(_PAST_END,) * (start >= total),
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
    if (verdict := rules(OWN_RULES, context)(path)) and verdict.rule:
        message = f"File path '{typed}' is ignored by {verdict.rule.source} pattern(s)."
        refuse(path, context, verdict.cause, message, verdict.rule)
    if is_under_a_file(path):
        failed = f"Error reading file {os.path.relpath(path, context.cwd)}"
        raise Refusal(ErrorKind.MISSING, f"{failed}: ENOTDIR: not a directory, stat '{path}'")
    if not os.path.exists(path):
        raise Refusal(ErrorKind.MISSING, f"File not found: {typed}")
    if os.path.isdir(path):
        raise Refusal(ErrorKind.NOT_A_FILE, f"Path is a directory, not a file: {typed}")
    return path


def _refuse_other_than_text(path: str, shown: str, context: Context) -> None:
    ending = os.path.splitext(path)[1].lower()
    if ending in _CONVERTED_ENDINGS:
        raise not_imitated(path, context, "Qwen Code")
    if ending in _BINARY_ENDINGS or (ending not in _TEXT_ENDINGS and _looks_binary(path)):
        refuse(path, context, Cause.BINARY, f"Cannot display content of binary file: {shown}")


def _looks_binary(path: str) -> bool:
    head = head_of(path, _SNIFF_BYTES)
    if head.startswith((UTF8_MARK, *UTF16_MARKS)):
        return False
    controls = sum(byte < ord("\t") or ord("\r") < byte < ord(" ") for byte in head)
    return b"\0" in head or controls > _MOST_CONTROL_BYTES * len(head)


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
