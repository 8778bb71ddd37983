"""Which files Kimi Code's Read takes as text, and what it remarks about them."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kimi_code import sensitive
from grepglass.search.harnesses.kit.file_types import extension_of, extensions, image_type
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.kit.reading import (
    Lines,
    hide_and_refuse,
    is_valid_utf8,
    read_blocks,
    read_without_bom,
)
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.tool import Refusal
from grepglass.search.scope import text

_SNIFFED_BYTES = 512
_VIDEO = extensions("3gp avi flv m4v mkv mov mp4 mpeg mpg ogv webm wmv")
_NOT_TEXT = extensions(
    "7z aac ai apk avif bin bmp bz2 class db deb dll dmg doc docx dylib eps exe flac gif gz heic "
    "heif ico iso jar jpeg jpg lz4 m4a mp3 odp ods odt ogg opus otf pdf png ppt pptx psd pyc pyo "
    "rar rpm rtf so sqlite sqlite3 tar tgz tif tiff ttf wasm wav webp wma woff woff2 xls xlsx xz "
    "zip zst"
)
_UNREADABLE = "is not readable as UTF-8 text. Only text files can be read."
_MIXED = (
    r"Mixed or lone carriage-return line endings are shown as \r. "
    r"Use exact \r\n or \r escapes in Edit.old_string for those lines."
)
_LOSSY = (
    "Lossy UTF-16 decoding: malformed sequences were replaced with U+FFFD. "
    "The decoded text may differ from the original file."
)
_GUESSED = Flag(FlagKind.MISLEADING, "read as UTF-16 on a guess from its NUL bytes")


class DecodedFile(NamedTuple):
    """A file's lines, and what Read tells the model about their encoding and endings."""

    lines: Lines
    shows_returns: bool
    remarks: tuple[str, ...]


def decode_file(typed: str, context: Context) -> DecodedFile:
    path = _regular_file(typed, context)
    head = text.head_of(path, _SNIFFED_BYTES)
    if image_type(path):
        message = (
            "is an image file. Only text files can be read; "
            "use ReadMediaFile for image and video files."
        )
        hide_and_refuse(path, context, Cause.BINARY, f'"{typed}" {message}')
    if extension_of(path) in _VIDEO:
        message = (
            "is a video file. The current model does not support video input (missing video_in "
            "capability), so this agent cannot view it. Only text files can be read."
        )
        hide_and_refuse(path, context, Cause.BINARY, f'"{typed}" {message}')
    if order := _utf16_order(head):
        if head[:2] not in text.UTF16_MARKS:
            context.flags.append(_GUESSED)
        return _from_utf16(path, order, context)
    if extension_of(path) in _NOT_TEXT or text.first_nul(path) is not None:
        hide_and_refuse(path, context, Cause.BINARY, f'"{typed}" {_UNREADABLE}')
    if not is_valid_utf8(path, context):
        message = (
            "is not valid UTF-8 or UTF-16 text. Only UTF-8 and UTF-16 text files can be read; for "
            "other encodings (e.g. GBK), convert the file to UTF-8 first (e.g. with `iconv`)."
        )
        hide_and_refuse(path, context, Cause.ENCODING, f'"{typed}" {message}')
    is_mixed = _has_mixed_endings(read_blocks(path, context))
    return DecodedFile(read_without_bom(path, context), is_mixed, (_MIXED,) if is_mixed else ())


def _regular_file(typed: str, context: Context) -> str:
    if sensitive.is_sensitive(path := sensitive.resolve(typed, context)):
        message = (
            f'"{typed}" matches a sensitive-file pattern (env / credential / SSH key). '
            "Access is blocked to protect secrets."
        )
        hide_and_refuse(path, context, Cause.EXCLUDED, message, sensitive.RULE)
    require_path(path, missing=f'"{typed}" does not exist.')
    if not os.path.isfile(path):
        raise Refusal(ErrorKind.NOT_A_FILE, f'"{typed}" is not a file.')
    return path


def _utf16_order(head: bytes) -> str | None:
    if head[:2] in text.UTF16_MARKS:
        return "LE" if head[:2] == text.UTF16_MARKS[0] else "BE"
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) < 2 or (even and odd):
        return None
    return "LE" if odd else "BE"


def _from_utf16(path: str, order: str, context: Context) -> DecodedFile:
    raw, codec = text.read_whole(path, context.roots.display(path)), f"utf-16-{order}"
    whole = raw.decode(codec, "replace")
    data = whole.removeprefix("\ufeff").encode()
    is_mixed = _has_mixed_endings([data])
    transcoded = (
        f"Detected file encoding: UTF-16 {order}; content transcoded to UTF-8 for display. Edit "
        "and Write expect UTF-8 — convert the file's encoding first (e.g. `iconv` via Bash)."
    )
    remarks = [_MIXED, transcoded] if is_mixed else [transcoded]
    if whole.encode(codec) != raw:
        remarks.append(_LOSSY)
    return DecodedFile(context.read(path, lambda _: data), is_mixed, tuple(remarks))


def _has_mixed_endings(parts: Iterable[bytes]) -> bool:
    returns = feeds = pairs = 0
    last = b""
    for part in parts:
        returns, feeds = returns + part.count(b"\r"), feeds + part.count(b"\n")
        pairs, last = pairs + (last + part).count(b"\r\n"), part[-1:]
    return returns > 0 and not returns == feeds == pairs
