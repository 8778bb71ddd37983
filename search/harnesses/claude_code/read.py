"""Claude Code's Read: it caps tokens and not lines, and sends the cap's notice apart."""

import math
import os
from collections.abc import Iterator
from itertools import accumulate, takewhile

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.claude_code import paths, reply_parser, wording
from grepglass.search.harnesses.claude_code.notebook import read_notebook
from grepglass.search.harnesses.claude_code.tokens import (
    CHARACTERS_A_TOKEN,
    ESTIMATED,
    MOST_BYTES,
    NARROW,
    most_tokens,
    token_cap,
    tokens_in,
)
from grepglass.search.harnesses.kit.arguments import coerce_strings
from grepglass.search.harnesses.kit.file_types import converted_file_error, extension_of, extensions
from grepglass.search.harnesses.kit.folders import sibling_names
from grepglass.search.harnesses.kit.path_checks import require_file
from grepglass.search.harnesses.kit.reading import (
    Lines,
    LineWindow,
    count_split_lines,
    hide_and_refuse,
    is_valid_utf8,
    read_without_bom,
    require_whole_lines,
    window_of,
)
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote
from grepglass.search.scope import text

_MARGIN = 0.85
_RETRIES, _SHRINKAGE = 6, 0.7
_SNIFFED_BYTES = 8192
_UTF16_LE, _UTF16_BE = text.UTF16_MARKS
_CONVERTED = ("png", "jpg", "jpeg", "gif", "webp", "pdf")
_BINARY = extensions(
    "3ds 7z a aac ai aiff apk app avi avif bin blend bmp bz2 class dat data db deb dll dmg doc "
    "docx dylib ear eot eps exe fig fla flac flv gz heic heif ico idx iso jar lib lockb lz4 m4a "
    "m4v max mdb mkv mov mp3 mp4 mpeg mpg msi node npy o obj odp ods odt ogg opus otf parquet ppt "
    "pptx psd pyc pyo rar rlib rpm sketch so sqlite sqlite3 swf tar tgz tif tiff ttf war wasm wav "
    "webm wma wmv woff woff2 xd xls xlsx xz z zip zst"
)
_ANYWAY = (
    "To read it anyway, up to what still fits in your context, call Read again with allow_large: "
    "true — only if you genuinely need all of it or the user asked for the whole file."
)
_NOT_EDITABLE = (
    "Edit and Write will refuse it: to change it, use a shell command that keeps its encoding and "
    "other bytes, or ask the user whether to convert it to UTF-8 or repair it."
)
_NOTICE_APART = Flag(FlagKind.MISLEADING, "the partial-view notice comes in a separate message")


def run_read(args: Args, context: Context, *, has_partial_view: bool = True) -> Answer:
    """Without `has_partial_view`, a whole file that is over the token cap is refused."""
    path, behaviour = _readable_path(args["file_path"], context), context.behaviour
    if extension_of(path) == "ipynb":
        return read_notebook(path, args, context)
    head = text.head_of(path, _SNIFFED_BYTES)
    is_utf16 = head.startswith(_UTF16_LE)
    lines = context.read(path, text.to_utf8) if is_utf16 else read_without_bom(path, context)
    first = max(1, behaviour.line_at(args["offset"]))
    limit = max(0, args["limit"] or 0) or None
    if (size := lines.source.file.size) > MOST_BYTES and not (limit or args["allow_large"]):
        sizes = f"({wording.size_name(size)}) exceeds maximum allowed size (256KB)"
        raise Refusal(ErrorKind.LIMIT, f"File content {sizes}. {NARROW} {_ANYWAY}")
    note = "" if is_utf16 else _encoding_note(path, head, context)
    window = window_of(lines, first, limit)
    if not window.size or not len(lines):
        return Answer(_no_lines_warning(lines, first, args["offset"]) + note)
    following = first + window.size
    cap = None if args["allow_large"] else behaviour.output_limit
    budget = _TokenBudget(window, cap)
    if budget.tokens > budget.most:
        if args["allow_large"]:
            raise GrepglassError(ErrorKind.LIMIT, "the read is over a million tokens")
        context.flags.append(ESTIMATED)
        if limit or first > 1 or not has_partial_view:
            raise Refusal(ErrorKind.LIMIT, budget.refusal())
        return _partial_view(window.lines, budget, note, behaviour)
    # A range that the model chose needs no notice.
    chose_end = context.call.args.get("limit") is not None and following <= len(lines)
    body = joined(_numbered(window, behaviour)) + note
    return Answer(body, chose_end, next_args={"offset": behaviour.offset_of(following)})


class _TokenBudget:
    """Measures the lines that were asked for against the cap on tokens."""

    def __init__(self, window: LineWindow, characters: int | None) -> None:
        sizes = [Measure.UTF16.of(require_whole_lines(quote(hit))) + 1 for hit in window.lines]
        if window.empty_last:
            sizes.append(1)
        self.ends = [end - 1 for end in accumulate(sizes)]
        self.most = most_tokens(characters)
        self.tokens = tokens_in(self.ends[-1])
        self.characters = math.floor(self.most * CHARACTERS_A_TOKEN * _MARGIN)

    def whole_lines(self) -> int | None:
        """How many lines a partial view holds; None if it has to cut by characters."""
        count = max(1, math.floor(len(self.ends) * self.most / self.tokens * _MARGIN))
        for _ in range(_RETRIES):
            if tokens_in(self.ends[count - 1]) <= self.most:
                return count
            count = max(1, math.floor(count * _SHRINKAGE))
        return None

    def lines_within(self) -> int:
        return sum(1 for _ in takewhile(lambda end: end <= self.characters, self.ends))

    def refusal(self) -> str:
        advice = NARROW
        if fitting := self.lines_within():
            advice = (
                "That count is for the range asked for. With this offset, set limit to "
                f"{fitting} or less, or search for specific content."
            )
        counts = f"({self.tokens} tokens) exceeds maximum allowed tokens ({self.most})"
        return f"File content {counts}. {advice} {_ANYWAY}"


def _partial_view(lines: Lines, budget: _TokenBudget, note: str, behaviour: Behaviour) -> Answer:
    rule, whole = token_cap(budget.most), budget.whole_lines()
    count = whole or budget.lines_within()
    kept = lines.hide_after(count if whole else count + 1, rule)
    shown = list(_numbered(LineWindow(kept, None), behaviour))
    if not whole:
        left = budget.characters - (budget.ends[count - 1] + 1 if count else 0)
        prefix, last = f"{behaviour.offset_of(count + 1)}\t", shown.pop()
        if left >= 0:
            shown.append(prefix + Measure.UTF16.head(last[len(prefix) :], left))
    following = {"offset": behaviour.offset_of(count + 1), "limit": max(1, count)}
    text = joined(shown) + note
    return Answer(text, says_capped=True, next_args=following, flags=(_NOTICE_APART,))


def _numbered(window: LineWindow, behaviour: Behaviour) -> Iterator[TrackedText]:
    for hit in window.lines:
        line = Measure.UTF16.clip(quote(hit, hit.text.replace("\0", " ")), behaviour.line_limit)
        yield f"{behaviour.offset_of(hit.index + 1)}\t" + line
    if window.empty_last:
        yield TrackedText(f"{behaviour.offset_of(window.empty_last)}\t")


def _readable_path(typed: str, context: Context) -> str:
    path = paths.resolve(typed, context)
    if (extension := extension_of(path)) in _BINARY:
        message = (
            f"This tool cannot read binary files. The file appears to be a binary .{extension} "
            "file. Use a skill for this file type if one is available, or a shell command or "
            "script that can read the format."
        )
        hide_and_refuse(path, context, Cause.BINARY, wording.tool_error(message))
    require_file(
        path,
        missing=lambda: (
            f"File does not exist. {paths.reminder(context)}{_suggestion(path, context)}"
        ),
        is_folder=f"EISDIR: illegal operation on a directory, read '{path}'",
        under_a_file=f"ENOTDIR: not a directory, open '{path}'",
    )
    if extension in _CONVERTED:
        raise converted_file_error(path, context, "Claude Code")
    text.file_status(path, typed)
    return path


def _suggestion(path: str, context: Context) -> str:
    folder, stem = os.path.dirname(path), os.path.splitext(path)[0]
    siblings = (os.path.join(folder, name) for name in sibling_names(path, context))
    similar = (other for other in siblings if os.path.splitext(other)[0] == stem and other != path)
    return next((f" Did you mean {other}?" for other in similar), "")


def _no_lines_warning(lines: Lines, first: int, offset: int | None) -> str:
    fault = "the contents are empty."
    if first > 1:
        total = count_split_lines(lines)
        fault = f"is shorter than the provided offset ({offset}). The file has {total} lines."
    return f"<system-reminder>Warning: the file exists but {fault}</system-reminder>"


def _encoding_note(path: str, head: bytes, context: Context) -> str:
    if head.startswith(_UTF16_BE):
        fault = "is UTF-16 big-endian (it starts FE FF), which these tools cannot write."
    elif b"\0" in head:
        fault = (
            "has NUL bytes in its first 8 KB: binary data, UTF-32, UTF-16 without a byte-order "
            "mark, or text with embedded NULs."
        )
    elif not is_valid_utf8(path, context):
        fault = (
            "is not valid UTF-8: it uses a legacy encoding such as Windows-1252, Shift-JIS or GBK, "
            "it is UTF-8 with damaged or cut-off characters, or it is binary. Its undecodable "
            "bytes show above as U+FFFD."
        )
    else:
        return ""
    return f"\n\n[This file {fault} {_NOT_EDITABLE}]"


READ = Tool(
    "Read",
    ToolKind.READ,
    (
        Param("file_path", role=Role.PATH, required=True),
        Param("offset", int, role=Role.OFFSET),
        Param("limit", int, role=Role.LIMIT),
        Param("pages"),
        Param("allow_large", bool, False),
    ),
    run_read,
    Behaviour(output_limit=25_000 * CHARACTERS_A_TOKEN, says_cap=False, says_total=False),
    prepare=coerce_strings,
    parse_reply=reply_parser.read,
    cap_notices=(*reply_parser.CUT_NOTICES, reply_parser.PARTIAL_VIEW),
)
