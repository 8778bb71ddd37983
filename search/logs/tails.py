"""Reads a JSONL log, and later only what has been appended to it."""

import io
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, Any

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.records import MAX_RECORD, is_half_written, parse_records
from grepglass.search.logs.session import SkipReason, stamp_of

_OPENS_A_RECORD = b'{"'
_SAMPLE = 4096


@dataclass(frozen=True, slots=True)
class _Bookmark:
    """How far a file was read, and enough of it to tell when another file has taken its place."""

    offset: int
    inode: int
    ends: bytes

    @classmethod
    def at(cls, stream: IO[bytes], offset: int) -> "_Bookmark":
        length = min(offset, _SAMPLE)
        ends = _bytes_at(stream, 0, length) + _bytes_at(stream, offset - length, length)
        return cls(offset, os.fstat(stream.fileno()).st_ino, ends)


class Tail:
    """Hands each record of a file to `add`. `finish` runs after each batch of records."""

    def __init__(
        self,
        file: LogFile,
        builder: SessionBuilder,
        add: Callable[[Record], None],
        ignore: re.Pattern[str] | None = None,
        finish: Callable[[], None] = lambda: None,
    ) -> None:
        self.path = file.path
        self.ends_in_half_a_record = False
        self._builder, self._add, self._ignore, self._finish = builder, add, ignore, finish
        self._bookmark: _Bookmark | None = None
        builder.watch(file)
        is_plain = not builder.head_only and file.starts_with(_OPENS_A_RECORD)
        # A member of a ZIP cannot be opened by its path.
        if not (is_plain and self._read_from(None)):
            self._add_all(file.records(ignore))

    def read_on(self) -> bool:
        """Read what was appended. False means that the file must be read from its start."""
        self._builder.stamps[self.path] = stamp_of(self.path)
        return self._bookmark is not None and self._read_from(self._bookmark)

    def _read_from(self, bookmark: _Bookmark | None) -> bool:
        try:
            stream = self.path.open("rb", buffering=0)
        except OSError:
            return False
        with stream:
            start, size = bookmark.offset if bookmark else 0, os.fstat(stream.fileno()).st_size
            if bookmark and (size <= start or bookmark != _Bookmark.at(stream, start)):
                return False
            last_line = _last_line(stream, start, size)
            self.ends_in_half_a_record = is_half_written(last_line)
            end = size - len(last_line) if self.ends_in_half_a_record else size
            next_bookmark = _Bookmark.at(stream, end)
            ends_well = self._add_all(parse_records(_ByteRange(stream, start, end), self._ignore))
        # What is broken at the very end may yet turn out to be the start of something whole.
        self._bookmark = next_bookmark if ends_well else None
        return True

    def _add_all(self, records: Iterable[Record | SkipReason]) -> bool:
        """Add the records, and say whether the last was whole."""
        skipped = self._builder.skipped
        known = skipped.total()
        for record in self._builder.keep_valid(records):
            self._add(record)
            known = skipped.total()
        self._finish()
        return known == skipped.total()


class _ByteRange(io.RawIOBase):
    """The bytes of a file between two offsets, which stay the same while the file grows."""

    def __init__(self, stream: IO[bytes], start: int, end: int) -> None:
        self._stream, self._position, self._end = stream, start, end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = _bytes_at(self._stream, self._position, min(len(buffer), self._end - self._position))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _bytes_at(stream: IO[bytes], offset: int, length: int) -> bytes:
    return os.pread(stream.fileno(), length, offset)


def _last_line(stream: IO[bytes], start: int, end: int) -> bytes:
    """Give what follows the last newline, unless that is too long to be a record."""
    length = _SAMPLE
    while length <= MAX_RECORD:
        length = min(length, end - start)
        _, newline, line = _bytes_at(stream, end - length, length).rpartition(b"\n")
        if newline or length == end - start:
            return line
        length *= 8
    return b""
