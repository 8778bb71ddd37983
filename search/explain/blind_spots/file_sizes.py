"""Measures files in each of the ways by which a reader may cut them short."""

import os
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.scope import text

_BLOCK_BYTES = 1024 * 1024
"""No reader shows more than this, so only the size and lines of the rest are counted."""
_CONTROL_BYTES = bytes([*range(0x09), *range(0x0E, 0x20)])
_SNIFFED_BYTES = 512
_SIGNATURE_BYTES = 4
_WIDEST_LINE_NUMBER = 8
"""The most that a reader adds to a line, with the number's padding and separator."""


class FileKind(NamedTuple):
    """What a reader may look at, other than size, when it decides how to treat a file."""

    ending: str
    """The name's extension, or the whole name if it has none."""
    binary_start: bytes
    """The first bytes, which name a format, if a NUL byte soon follows. Otherwise it is empty."""
    is_plain_text: bool


class FileFacts(NamedTuple):
    bytes: int
    lines: int
    kind: FileKind


class Sizes(NamedTuple):
    """The size of the lines that one read asks for. Readers differ in how they count it."""

    numbered_bytes: int
    """In bytes, with wide line numbers and JSON's escapes."""
    bytes: int
    characters: int
    """The length in characters, once long lines have been clipped."""
    whole_file: int
    """The whole file's bytes. A reader may refuse by this size, or read past its line limit."""
    has_more_lines: bool


class FileSizes:
    """Measures files, and caches the results so that several profiles can share them."""

    def __init__(self, cancel: CancelToken) -> None:
        self._cancel = cancel
        self.of = cache(self._facts)
        self._sizes = cache(_sizes)

    def as_read(self, path: str, most_lines: int | None, width: int | None) -> Sizes:
        """The sizes of the part of the file that a reader with these limits would show.

        A limit that the file is within is dropped, so that more readers share one measurement.
        """
        self._cancel.check()
        facts = self.of(path)
        most_lines = most_lines if most_lines and facts.lines > most_lines else None
        width = width if width and facts.bytes > width else None
        return self._sizes(path, facts.bytes, most_lines, width)

    def _facts(self, path: str) -> FileFacts:
        ending = os.path.splitext(path)[1] or os.path.basename(path)
        try:
            with open(path, "rb") as file:
                start = last = file.read(_BLOCK_BYTES)
                size, lines = len(start), start.count(b"\n")
                for last in iter(partial(file.read, _BLOCK_BYTES), b""):
                    self._cancel.check()
                    size, lines = size + len(last), lines + last.count(b"\n")
        except OSError:
            # It counts as a kind of its own, so that a read is tried and gives the reason.
            return FileFacts(1, 1, FileKind(path, binary_start=b"", is_plain_text=False))
        self._cancel.check()
        is_plain = len(start.translate(None, _CONTROL_BYTES)) == len(start) and text.is_utf8(start)
        binary_start = start[:_SIGNATURE_BYTES] if b"\0" in start[:_SNIFFED_BYTES] else b""
        kind = FileKind(ending, binary_start, is_plain)
        return FileFacts(size, lines + (not last.endswith(b"\n")), kind)


def _sizes(path: str, size: int, most_lines: int | None, width: int | None) -> Sizes:
    data = text.head_of(path, min(size, _BLOCK_BYTES))
    if most_lines:
        data = b"\n".join(islice(data.split(b"\n", most_lines), most_lines))
    decoded = data.decode(errors="replace")
    characters = len(decoded)
    if width:
        characters -= sum(n - width for n in map(len, decoded.split("\n")) if n > width)
    escapes = len(data) - len(data.translate(None, b'"\\\t\r'))
    numbered_bytes = len(data) + escapes + _WIDEST_LINE_NUMBER * data.count(b"\n")
    return Sizes(numbered_bytes, len(data), characters, size, has_more_lines=bool(most_lines))
