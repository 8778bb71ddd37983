"""Opens files safely, and tells text from binary."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.words import size_text

UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
UTF8_MARK = b"\xef\xbb\xbf"
MAX_IN_MEMORY = 64 * 1024 * 1024
"""The largest file that is read whole, to be converted."""

_BLOCK = 1024 * 1024


def file_status(path: str, shown: str) -> os.stat_result:
    """Stat a file or folder. Anything else is refused, since opening a FIFO would wait for ever."""
    try:
        status = os.stat(path)
    except OSError as error:
        raise path_error(shown, error) from None
    if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
        return status
    kind = "a FIFO (named pipe)" if stat.S_ISFIFO(status.st_mode) else "a device or socket"
    raise GrepglassError(ErrorKind.NOT_A_FILE, f"{shown}: {kind}, not a regular file")


@contextmanager
def opened(path: str, shown: str) -> Iterator[BinaryIO]:
    """Open a regular file; `shown` is its name in any error."""
    if stat.S_ISDIR(file_status(path, shown).st_mode):
        raise GrepglassError(ErrorKind.NOT_A_FILE, f"{shown}: a folder, not a file")
    try:
        with open(path, "rb") as file:
            yield file
    except OSError as error:
        raise path_error(shown, error) from None


def read_whole(path: str, shown: str) -> bytes:
    """Read a whole file, unless it is over `MAX_IN_MEMORY`."""
    with opened(path, shown) as file:
        if os.fstat(file.fileno()).st_size > MAX_IN_MEMORY:
            message = f"{shown}: over {size_text(MAX_IN_MEMORY)}, too large to convert"
            raise GrepglassError(ErrorKind.LIMIT, message)
        return file.read()


def head_of(path: str, size: int) -> bytes:
    """The first bytes of a regular file; none if it cannot be read."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return b""
    try:
        return os.read(descriptor, size)
    except OSError:
        return b""
    finally:
        os.close(descriptor)


def is_utf16(path: str) -> bool:
    return head_of(path, 2) in UTF16_MARKS


def first_nul(path: str) -> int | None:
    """The offset of the NUL byte that makes a file binary. UTF-16 with its mark is text."""
    try:
        with open(path, "rb") as file:
            is_wide = file.peek(2)[:2] in UTF16_MARKS
            while block := file.read(_BLOCK):
                if (offset := _wide_nul(block) if is_wide else block.find(b"\0")) >= 0:
                    return file.tell() - len(block) + offset
    except OSError:
        pass
    return None


def _wide_nul(block: bytes) -> int:
    """The offset of the first NUL character in UTF-16, or -1."""
    offset = block.find(b"\0\0")
    while offset > 0 and offset % 2:
        offset = block.find(b"\0\0", offset + 1)
    return offset


def looks_binary(head: bytes) -> bool:
    if head[:2] in UTF16_MARKS:
        return "\0" in head.decode("utf-16", "replace")
    return b"\0" in head


def to_utf8(data: bytes) -> bytes:
    """Decode as ripgrep does: by the byte order mark, which is dropped, or else not at all."""
    if data[:2] in UTF16_MARKS:
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(UTF8_MARK)


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def line_text(raw: bytes) -> str:
    """A line's text without its LF or CRLF; bad bytes become U+FFFD."""
    text = raw.decode("utf-8", "replace")
    return text[:-1].removesuffix("\r") if text[-1:] == "\n" else text
