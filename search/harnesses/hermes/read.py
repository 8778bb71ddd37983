"""read_file: `sed -n`, with numbers put on afterwards."""

import os
from collections.abc import Iterator

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.hermes.payload import dumped, failed
from grepglass.search.harnesses.hermes.privacy import SECRET_FILES, denial, is_secret_file, masked
from grepglass.search.harnesses.hermes.reply_parser import CAP_NOTICES, parse_file
from grepglass.search.harnesses.hermes.state import Region, located, state_of
from grepglass.search.harnesses.hermes.suggestions import similar_files
from grepglass.search.harnesses.kit.file_lines import not_imitated, refuse, split_count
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
_SNIFF_BYTES, _MOST_CONTROLS = 1000, 0.3
_CONVERTED_ENDINGS = (".ipynb", ".docx", ".xlsx")
_BINARY_ENDINGS = """
    png jpg jpeg gif bmp ico webp tiff tif mp4 mov avi mkv webm wmv flv m4v mpeg mpg mp3 wav ogg
    flac aac m4a wma aiff opus zip tar gz bz2 7z rar xz z tgz iso exe dll so dylib bin o a obj lib
    app msi deb rpm doc xls ppt pptx odt ods odp ttf otf woff woff2 eot pyc pyo class jar war ear
    node wasm rlib sqlite sqlite3 db mdb idx psd ai eps sketch fig xd blend 3ds max swf fla lockb
    dat data
"""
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
    if repeat := _repeated((os.path.realpath(path), first, limit), typed, context):
        return repeat
    if not os.path.exists(path) or os.path.isdir(path):
        fields = _BLANK | {"error": f"File not found: {typed}"}
        similar = similar_files(typed, context)
        return failed(ErrorKind.MISSING, fields | ({"similar_files": similar} if similar else {}))
    lines = context.read(path)
    if _looks_binary(path):
        lines.hide_unless(lambda _: False, Cause.BINARY)
        facts = {"file_size": lines.source.file.size, "is_binary": True, "error": _BINARY}
        return failed(ErrorKind.BINARY, _BLANK | facts)
    return _page(lines, first, limit, context)


def _refuse_by_name(typed: str, path: str, context: Context) -> None:
    ending = os.path.splitext(path)[1].lower()
    if ending in _CONVERTED_ENDINGS:
        raise not_imitated(path, context, "Hermes")
    if ending[1:] in _BINARY_ENDINGS.split():
        advice = "Use vision_analyze for images, or terminal to inspect binary files."
        message = f"Cannot read binary file '{typed}' ({ending}). {advice}"
        refuse(path, context, Cause.BINARY, message)
    if is_secret_file(path):
        refuse(path, context, Cause.EXCLUDED, denial(os.path.realpath(path)), SECRET_FILES)


def _repeated(region: Region, typed: str, context: Context) -> Answer | None:
    state, modified = state_of(context), modified_ns(region[0])
    if not os.path.exists(region[0]) or state.read_at.get(region) != modified:
        state.read_at[region], state.rereads[region] = modified, 0
        state.in_a_row.extend(region)
        return None
    state.rereads[region] += 1
    if (reads := state.rereads[region] + 1) >= _BLOCKED_AT:
        fields = {"error": _BLOCKED.format(reads), "path": typed, "already_read": reads}
        return failed(ErrorKind.REFUSED, fields)
    stub = {"status": "unchanged", "message": _UNCHANGED, "path": typed}
    return Answer(dumped({**stub, "dedup": True, "content_returned": False}))


def _looks_binary(path: str) -> bool:
    head = head_of(path, _SNIFF_BYTES).decode("utf-8", "replace")
    return sum(c < " " and c not in "\t\r\n" for c in head) > _MOST_CONTROLS * len(head)


def _page(lines: Selection[FileLines], first: int, limit: int, context: Context) -> Answer:
    behaviour, file = context.behaviour, lines.source.file
    total = split_count(lines) - 1  # As `wc -l` counts.
    rows = _numbered(lines.hide_first(first - 1).hide_after(limit), first, context)
    fitted = fit_lines(rows, size=behaviour.output_limit, measure=Measure.CHARACTERS)
    last = first - 1 + (limit if fitted.next is None else len(fitted.kept))
    following, showing = behaviour.offset_of(last + 1), f"{first}-{last} of {total}"
    is_capped = last < total or fitted.next is not None
    fields: dict[str, object] = {"content": masked(joined(fitted.kept), context)}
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
        dumped(fields),
        says_capped=is_capped,
        says_total=total,
        flags=(_PAST_END,) * (first > max(len(lines), 1)),
        next_args={"offset": following},
    )


def _numbered(page: Selection[FileLines], first: int, context: Context) -> Iterator[Text]:
    """A split at each newline, so that the last one starts a row that is not a line."""
    behaviour, ending = context.behaviour, "\n"
    for hit in page:
        text = quote(hit, hit.text.removeprefix("\ufeff" * (hit.line == 1))) + hit.ending[:-1]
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
