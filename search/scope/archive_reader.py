"""Reads a ZIP's entries under budgets that count the bytes really inflated."""

import bz2
import copy
import lzma
import os
import struct
import sys
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Protocol, Self

from grepglass.search.errors import ErrorKind, GrepglassError, path_error

MIB = 1024 * 1024
MAX_ENTRIES = 10_000
MAX_ENTRY_BYTES = 64 * MIB
MAX_ARCHIVE_BYTES = 512 * MIB
TOO_LARGE, OVER_BUDGET = "too-large", "over-budget"
SIZE_PROBLEMS = {
    TOO_LARGE: f"inflates past the limit of {MAX_ENTRY_BYTES // MIB} MiB for one entry",
    OVER_BUDGET: f"did not fit in the {MAX_ARCHIVE_BYTES // MIB} MiB that are read of one archive",
}

_CHUNK = MIB
_ZSTANDARD = 93
_END_RECORD = b"PK\x05\x06"
_END_RECORD_SIZE = 22
_OTHER_FORMATS = (
    (0, b"\x1f\x8b", "gzip"),
    (0, b"BZh", "bzip2"),
    (0, b"\xfd7zXZ", "xz"),
    (0, b"\x28\xb5\x2f\xfd", "Zstandard"),
    (0, b"7z\xbc\xaf", "7-Zip"),
    (0, b"Rar!\x1a", "RAR"),
    (257, b"ustar", "tar"),
)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
)


class _Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


class BudgetExceeded(Exception):
    """An entry was not read to its end, because of the limit that `cause` names."""

    def __init__(self, cause: str) -> None:
        self.cause = cause


class ArchiveReader:
    """One open ZIP. Use it in a `with` block, during which other archives wait their turn.

    That keeps the whole process within one archive's budget at any moment.
    """

    _one_at_a_time = threading.RLock()

    def __init__(self, path: str) -> None:
        self._path = path
        self._bytes_left = MAX_ARCHIVE_BYTES
        self._zip = self._open()

    def __enter__(self) -> Self:
        self._one_at_a_time.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._one_at_a_time.release()
        self._zip.close()

    def entries(self) -> list[zipfile.ZipInfo]:
        entries = self._zip.infolist()
        self._check_count(len(entries))
        return entries

    def chunks(self, entry: zipfile.ZipInfo, name: str) -> Iterator[bytes]:
        """Yield the entry's bytes, or raise `BudgetExceeded`. `name` is what an error calls it.

        The bytes of an entry that is given up on count too, so a bomb runs out of budget.
        """
        declares_too_much = entry.file_size > MAX_ENTRY_BYTES
        out_of_budget = BudgetExceeded(TOO_LARGE if declares_too_much else OVER_BUDGET)
        # A video is as large packed as unpacked, so there is no need to read it to find that out.
        if declares_too_much and entry.compress_size > MAX_ENTRY_BYTES:
            raise BudgetExceeded(TOO_LARGE)
        if min(entry.file_size, MAX_ENTRY_BYTES) > self._bytes_left:
            raise out_of_budget
        size = checksum = 0
        try:
            with self._stream(entry) as stream:
                while chunk := stream.read(_CHUNK):
                    size += len(chunk)
                    self._bytes_left -= len(chunk)
                    if size > MAX_ENTRY_BYTES:
                        raise BudgetExceeded(TOO_LARGE)
                    if self._bytes_left < 0:
                        raise out_of_budget
                    checksum = zlib.crc32(chunk, checksum)
                    yield chunk
        except _DAMAGE:
            raise self._refusal(f"the archive is damaged: {name} cannot be inflated") from None
        if checksum != entry.CRC:
            raise self._refusal(f"the archive is damaged: {name} fails its checksum")

    def _open(self) -> zipfile.ZipFile:
        head, tail = _ends(self._path)
        is_zip = head.startswith(b"PK")
        for offset, magic, name in _OTHER_FORMATS:
            if not is_zip and head.startswith(magic, offset):
                raise self._refusal(f"a {name} file; only ZIP archives open, so unpack it first")
        # Listing millions of entries takes seconds, so believe an archive that admits to them.
        if (end := tail.rfind(_END_RECORD)) >= 0 and is_zip:
            self._check_count(int.from_bytes(tail[end + 10 : end + 12], "little"))
        try:
            return zipfile.ZipFile(self._path)
        except _DAMAGE:
            damaged = "the archive is damaged or cut short: its list of entries cannot be read"
            raise self._refusal(damaged if is_zip else "not a folder or a ZIP archive") from None

    @contextmanager
    def _stream(self, entry: zipfile.ZipInfo) -> Iterator[_Stream]:
        # zipfile stops at the declared size, and bounds the memory of deflate alone. So it is
        # told no size, and for the other methods hands over the bytes as they are stored.
        unsized = copy.copy(entry)
        unsized.file_size = sys.maxsize
        del unsized.CRC
        if entry.compress_type != zipfile.ZIP_DEFLATED:
            unsized.compress_type = zipfile.ZIP_STORED
        with self._zip.open(unsized) as stream:
            yield _DECODERS[entry.compress_type](stream)

    def _check_count(self, count: int) -> None:
        if count > MAX_ENTRIES:
            message = f"{self._path}: it has more than the limit of {MAX_ENTRIES:,} entries"
            raise GrepglassError(ErrorKind.LIMIT, message)

    def _refusal(self, problem: str) -> GrepglassError:
        return GrepglassError(ErrorKind.ARCHIVE, f"{self._path}: {problem}")


def is_encrypted(entry: zipfile.ZipInfo) -> bool:
    return bool(entry.flag_bits & 0x41)


def can_inflate(entry: zipfile.ZipInfo) -> bool:
    return entry.compress_type in _DECODERS


def _ends(path: str) -> tuple[bytes, bytes]:
    """Read a file's start, which tells its format, and its end, which has a ZIP's end record."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise GrepglassError(ErrorKind.NOT_A_FILE, f"{path}: not a regular file")
    try:
        with open(path, "rb") as file:
            head = file.read(512)
            file.seek(max(0, os.fstat(file.fileno()).st_size - _END_RECORD_SIZE - 0xFFFF))
            return head, file.read()
    except OSError as error:
        raise path_error(path, error) from None


def _lzma(stream: IO[bytes]) -> _Stream:
    _version, _length, packed, dictionary = struct.unpack("<HHBI", stream.read(9))
    options = {"lc": packed % 9, "lp": packed // 9 % 5, "pb": packed // 45}
    options |= {"id": lzma.FILTER_LZMA1, "dict_size": min(dictionary, MAX_ENTRY_BYTES)}
    return lzma.LZMAFile(stream, format=lzma.FORMAT_RAW, filters=[options])


class _Zstandard:
    def __init__(self, stream: IO[bytes]) -> None:
        import zstandard

        self._reader = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
        self._error = zstandard.ZstdError

    def read(self, size: int) -> bytes:
        try:
            return self._reader.read(size)
        except self._error as error:
            raise zipfile.BadZipFile from error


_DECODERS: dict[int, Callable[[IO[bytes]], _Stream]] = {
    zipfile.ZIP_STORED: lambda stream: stream,
    zipfile.ZIP_DEFLATED: lambda stream: stream,
    zipfile.ZIP_BZIP2: bz2.BZ2File,
    zipfile.ZIP_LZMA: _lzma,
    _ZSTANDARD: _Zstandard,
}
