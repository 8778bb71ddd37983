"""A file's lines as read tools count and decode them, and how those tools refuse a file."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, NoReturn

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Cause, Flag, FlagKind, Rule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.tool import Refusal
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.scope import text
from grepglass.search.scope.pages import MAX_LINE_BYTES, PagedFile
from grepglass.search.words import size_text

Lines = Selection[FileLines]

PAST_END = Flag(FlagKind.MISLEADING, "names a range past the end of the file")

_BLOCK = 1024 * 1024
_SAMPLE_BYTES = 64 * 1024
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{3}")
_ERROR_KINDS = {Cause.BINARY: ErrorKind.BINARY, Cause.ENCODING: ErrorKind.ENCODING}


class LineWindow(NamedTuple):
    """Some lines of a text that was split at every newline."""

    lines: Lines
    empty_last: int | None
    """The number of the empty line that follows a final newline, if the window reaches it."""

    @property
    def size(self) -> int:
        return len(self.lines) if self.empty_last is None else len(self.lines) + 1


def read_without_bom(path: str, context: Context) -> Lines:
    """Read a file's lines, leaving out a UTF-8 byte order mark."""
    shown = context.roots.display(path)
    with text.opened(path, shown) as file:
        has_mark = file.read(len(text.UTF8_MARK)) == text.UTF8_MARK
    skip = len(text.UTF8_MARK) if has_mark else 0
    return context.add(FileLines(context.roots, PagedFile(path, shown, skip=skip), context.cancel))


def count_split_lines(lines: Lines) -> int:
    """Count lines as a split at every newline does: a final newline makes one more, empty line."""
    last = next(lines.source.file.lines(len(lines) or 1), b"\n")
    return len(lines) + 1 if last.endswith(b"\n") else len(lines)


def window_of(lines: Lines, first: int, count: int | None) -> LineWindow:
    """Keep `count` of those split lines, starting at line `first`, and hide the rest."""
    total = count_split_lines(lines)
    reaches_end = first <= total and (count is None or first + count > total)
    empty_last = total if reaches_end and total > len(lines) else None
    return LineWindow(lines.hide_first(first - 1).hide_after(count), empty_last)


def read_blocks(path: str, context: Context) -> Iterator[bytes]:
    with text.opened(path, context.roots.display(path)) as file:
        while block := file.read(_BLOCK):
            context.cancel.check()
            yield block


def is_valid_utf8(path: str, context: Context) -> bool:
    with suppress(UnicodeDecodeError):
        for _ in codecs.iterdecode(read_blocks(path, context), "utf-8"):
            pass
        return True
    return False


def require_whole_lines(text: TrackedText) -> TrackedText:
    """Fail if the text has a line too long for us to hold, since its size would be misstated."""
    if hit := next((hit for hit in text.hits() if hit.partial), None):
        message = f"line {hit.line} is over {size_text(MAX_LINE_BYTES)}, too long to measure"
        raise GrepglassError(ErrorKind.LIMIT, message)
    return text


def hide_and_refuse(
    path: str, context: Context, cause: Cause, message: str, rule: Rule | None = None
) -> NoReturn:
    """Fail in the harness's words, with all the file's lines counted under `cause`."""
    with suppress(GrepglassError):
        context.read(path).hide_unless(lambda _: False, cause, rule)
    raise Refusal(_ERROR_KINDS.get(cause, ErrorKind.REFUSED), message)


def guess_and_decode(data: bytes) -> bytes:
    """Convert to UTF-8 as the harnesses that guess do: by a byte order mark, or else by content."""
    if text.is_utf8(data := text.to_utf8(data)):
        return data
    encoding = "cp1252"  # A few accents among ASCII letters are too little to guess from.
    if foreign := _FOREIGN_WORD.search(data):
        from charset_normalizer import from_bytes

        start = data.rfind(b"\n", 0, foreign.start()) + 1
        sample = data[start : data.find(b"\n", start + _SAMPLE_BYTES) + 1 or None]
        encoding = best.encoding if (best := from_bytes(sample).best()) else encoding
    return data.decode(encoding, "replace").encode()
