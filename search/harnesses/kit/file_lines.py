"""A file's lines as read tools count them, and the reasons for which they refuse a file."""

import codecs
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, NoReturn

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.tool import Refusal
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.scope import text
from grepglass.search.scope.pages import MAX_LINE_BYTES, PagedFile
from grepglass.search.words import size_text

Lines = Selection[FileLines]

_BLOCK = 1024 * 1024
_ERROR_KINDS = {Cause.BINARY: ErrorKind.BINARY, Cause.ENCODING: ErrorKind.ENCODING}


class Window(NamedTuple):
    """Some lines of a text that was split at every newline."""

    lines: Lines
    empty_last: int | None
    """The number of the empty line that follows a final newline, if the window reaches it."""

    @property
    def size(self) -> int:
        return len(self.lines) + (self.empty_last is not None)


def read_without_mark(path: str, context: Context) -> Lines:
    """The file's lines, less a UTF-8 byte order mark."""
    shown = context.roots.display(path)
    with text.opened(path, shown) as file:
        skip = len(text.UTF8_MARK) * (file.read(len(text.UTF8_MARK)) == text.UTF8_MARK)
    return context.add(FileLines(context.roots, PagedFile(path, shown, skip=skip), context.cancel))


def split_count(lines: Lines) -> int:
    """How many parts the whole file splits into: a final newline makes one more."""
    last = next(lines.source.file.lines(len(lines) or 1), b"\n")
    return len(lines) + last.endswith(b"\n")


def window_of(lines: Lines, first: int, count: int | None) -> Window:
    """`count` of those parts, from the one numbered `first`."""
    total = split_count(lines)
    reaches_end = first <= total and (count is None or first + count > total)
    empty_last = total if reaches_end and total > len(lines) else None
    return Window(lines.hide_first(first - 1).hide_after(count), empty_last)


def blocks(path: str, context: Context) -> Iterator[bytes]:
    with text.opened(path, context.roots.display(path)) as file:
        while block := file.read(_BLOCK):
            context.cancel.check()
            yield block


def is_valid_utf8(path: str, context: Context) -> bool:
    with suppress(UnicodeDecodeError):
        for _ in codecs.iterdecode(blocks(path, context), "utf-8"):
            pass
        return True
    return False


def extension_of(path: str) -> str:
    """In lower case, without its dot."""
    return os.path.splitext(path)[1][1:].lower()


def measurable(text: TrackedText) -> TrackedText:
    """For a harness that states a size. Of a huge line we hold only the start."""
    if hit := next((hit for hit in text.hits() if hit.partial), None):
        message = f"line {hit.line} is over {size_text(MAX_LINE_BYTES)}, too long to measure"
        raise GrepglassError(ErrorKind.LIMIT, message)
    return text


def is_under_a_file(path: str) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, NotADirectoryError)
    return False


def refuse(
    path: str, context: Context, cause: Cause, message: str, rule: Rule | None = None
) -> NoReturn:
    """Fail in the harness's words, with all the file's lines counted under `cause`."""
    with suppress(GrepglassError):
        context.read(path).hide_unless(lambda _: False, cause, rule)
    raise Refusal(_ERROR_KINDS.get(cause, ErrorKind.REFUSED), message)


def not_imitated(path: str, context: Context, harness: str) -> GrepglassError:
    """For a picture or a document that the harness converts with code of its own."""
    message = f"{context.roots.display(path)}: not replayed: {harness} converts this kind of file"
    return GrepglassError(ErrorKind.NOT_REPLAYED, message)
