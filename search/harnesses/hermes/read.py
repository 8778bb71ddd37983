"""Hermes's read_file, which runs `sed -n` and numbers the lines afterwards."""

import os
from collections.abc import Iterator

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.hermes.payload import error_answer, to_json
from grepglass.search.harnesses.hermes.privacy import (
    SECRET_FILES,
    access_denied,
    is_secret_file,
    mask_secrets,
)
from grepglass.search.harnesses.hermes.reply_parser import CAP_NOTICES, parse_file
from grepglass.search.harnesses.hermes.state import Region, located, state_of
from grepglass.search.harnesses.hermes.suggestions import similar_files
from grepglass.search.harnesses.kit.file_types import (
    converted_file_error,
    extensions,
    is_mostly_controls,
)
from grepglass.search.harnesses.kit.reading import count_split_lines, hide_and_refuse
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.order import modified_ns
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, joined, quote
from grepglass.search.scope.text import head_of

_MOST_LINES = 2000
_BLOCKED_AT = 3
_PAST_END = Flag(FlagKind.MISLEADING, "shows an empty line past the end of the file")
_LARGE_BYTES, _MANY_LINES = 512_000, 200
_SNIFFED_BYTES = 1000
_CONTROL_BYTES = bytes(byte for byte in range(32) if byte not in b"\t\r\n")
_CONVERTED_ENDINGS = (".ipynb", ".docx", ".xlsx")
_BINARY_EXTENSIONS = extensions("""
    png jpg jpeg gif bmp ico webp tiff tif mp4 mov avi mkv webm wmv flv m4v mpeg mpg mp3 wav ogg
    flac aac m4a wma aiff opus zip tar gz bz2 7z rar xz z tgz iso exe dll so dylib bin o a obj lib
    app msi deb rpm doc xls ppt pptx odt ods odp ttf otf woff woff2 eot pyc pyo class jar war ear
    node wasm rlib sqlite sqlite3 db mdb idx psd ai eps sketch fig xd blend 3ds max swf fla lockb
    dat data
""")
_BINARY = "Binary file - cannot display as text. Use appropriate tools to handle this file type."
_UNCHANGED = (
    "File unchanged since last read. The content from the earlier read_file result in this"
    " conversation is still current — refer to that instead of re-reading."
)
_BLOCKED = (
    "BLOCKED: You have called read_file on this exact region {} times and the file has NOT changed."
    " STOP calling read_file for this path — the content from your earlier read_file result in this"
    " conversation is still current. Proceed with your task using the information you already have."
)
_LARGE = (
    "This file is large ({:,} bytes). Consider reading only the section you need with offset and"
    " limit to keep context usage efficient."
)
_BLANK: dict[str, object] = {
    "content": "",
    "total_lines": 0,
    "file_size": 0,
    "truncated": False,
    "is_binary": False,
    "is_image": False,
}


def _run(args: Args, context: Context) -> Answer:
    typed, behaviour = args["path"], context.behaviour
    path = located(typed, context)
    _refuse_by_name(typed, path, context)
    first = max(behaviour.line_at(args["offset"]), 1)
    limit = min(max(args["limit"], 1), max(_MOST_LINES, behaviour.limit or 0))
    if repeat := _answer_if_repeated((os.path.realpath(path), first, limit), typed, context):
        return repeat
    if not os.path.exists(path) or os.path.isdir(path):
        fields = _BLANK | {"error": f"File not found: {typed}"}
        similar = similar_files(typed, context)
        return error_answer(
            ErrorKind.MISSING, fields | ({"similar_files": similar} if similar else {})
        )
    lines = context.read(path)
    if _looks_binary(path):
        lines.hide_unless(lambda _: False, Cause.BINARY)
        facts = {"file_size": lines.source.file.size, "is_binary": True, "error": _BINARY}
        return error_answer(ErrorKind.BINARY, _BLANK | facts)
    return _page(lines, first, limit, context)


def _refuse_by_name(typed: str, path: str, context: Context) -> None:
    ending = os.path.splitext(path)[1].lower()
    if ending in _CONVERTED_ENDINGS:
        raise converted_file_error(path, context, "Hermes")
    if ending[1:] in _BINARY_EXTENSIONS:
        advice = "Use vision_analyze for images, or terminal to inspect binary files."
        message = f"Cannot read binary file '{typed}' ({ending}). {advice}"
        hide_and_refuse(path, context, Cause.BINARY, message)
    if is_secret_file(path):
        hide_and_refuse(
            path, context, Cause.EXCLUDED, access_denied(os.path.realpath(path)), SECRET_FILES
        )


def _answer_if_repeated(region: Region, typed: str, context: Context) -> Answer | None:
    state, modified = state_of(context), modified_ns(region[0])
    if not os.path.exists(region[0]) or state.read_at.get(region) != modified:
        state.read_at[region], state.rereads[region] = modified, 0
        state.in_a_row.record(region)
        return None
    state.rereads[region] += 1
    if (reads := state.rereads[region] + 1) >= _BLOCKED_AT:
        fields = {"error": _BLOCKED.format(reads), "path": typed, "already_read": reads}
        return error_answer(ErrorKind.REFUSED, fields)
    stub = {"status": "unchanged", "message": _UNCHANGED, "path": typed}
    return Answer(to_json({**stub, "dedup": True, "content_returned": False}))


def _looks_binary(path: str) -> bool:
    """Hermes counts characters rather than bytes, so each character is first made one byte."""
    head = head_of(path, _SNIFFED_BYTES).decode("utf-8", "replace")
    return is_mostly_controls(head.encode("ascii", "replace"), _CONTROL_BYTES)


def _page(lines: Selection[FileLines], first: int, limit: int, context: Context) -> Answer:
    behaviour, file = context.behaviour, lines.source.file
    total = count_split_lines(lines) - 1  # As `wc -l` counts.
    rows = _numbered(lines.hide_first(first - 1).hide_after(limit), first, context)
    fitted = fit_lines(rows, size=behaviour.output_limit, measure=Measure.CHARACTERS)
    last = first - 1 + (limit if fitted.next is None else len(fitted.kept))
    following, showing = behaviour.offset_of(last + 1), f"{first}-{last} of {total}"
    is_capped = last < total or fitted.next is not None
    fields: dict[str, object] = {"content": mask_secrets(joined(fitted.kept), context)}
    fields |= {"total_lines": total, "file_size": file.size, "truncated": is_capped}
    if first - 1 + limit < total:
        fields["hint"] = f"Use offset={following} to continue reading (showing {showing} lines)"
    fields |= {"is_binary": False, "is_image": False}
    if fitted.next is not None:
        fields |= {"truncated_by": "bytes", "next_offset": following}
        fields["hint"] = (
            f"Output truncated at the {behaviour.output_limit:,}-char read budget after"
            f" {len(fitted.kept)} line(s) (showing lines {showing})."
            f" Use offset={following} to continue."
        )
    if is_capped and file.size > _LARGE_BYTES and limit > _MANY_LINES:
        fields["_hint"] = _LARGE.format(file.size)
    return Answer(
        to_json(fields),
        says_capped=is_capped,
        says_total=total,
        flags=(_PAST_END,) if first > max(len(lines), 1) else (),
        next_args={"offset": following},
    )


def _numbered(page: Selection[FileLines], first: int, context: Context) -> Iterator[Text]:
    """Number the lines. Hermes splits at every newline, so the last adds an empty row."""
    behaviour, ending = context.behaviour, "\n"
    for hit in page:
        line = hit.text.removeprefix("\ufeff") if hit.line == 1 else hit.text
        text = quote(hit, line) + hit.ending.removesuffix("\n")
        clipped = Measure.CHARACTERS.clip(text, behaviour.line_limit, "... [truncated]")
        yield f"{behaviour.offset_of(hit.line or 1)}|" + clipped
        ending = hit.ending
    if ending:
        yield f"{behaviour.offset_of(first + len(page))}|"


READ_FILE = Tool(
    "read_file",
    ToolKind.READ,
    (
        Param("path", default="", role=Role.PATH),
        Param("offset", int, role=Role.OFFSET),
        Param("limit", int, role=Role.LIMIT),
    ),
    _run,
    Behaviour(limit=500, line_limit=2000, output_limit=100_000, says_cap=True, says_total=True),
    parse_reply=parse_file,
    cap_notices=CAP_NOTICES,
)
