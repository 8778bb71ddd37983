"""The names and times that a ZIP's entries had on the machine that packed them."""

import re
import struct
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Sequence

_UTF8_FLAG = 0x800
_UNICODE_PATH = 0x7075
_UNIX_TIME = 0x5455
_WESTERN_PAGES = ("cp437", "cp850", "cp1252")
_OTHER_PAGES = ("cp932", "gbk", "cp949", "cp950", "cp866")
_LONG_FOREIGN_RUN = re.compile(rb"[\x80-\xff]{3}|(?:[\x80-\xff].){3}")


def entry_names(entries: Sequence[zipfile.ZipInfo]) -> list[str]:
    """Each entry's name, with `/` between folders."""
    names = [_unicode_name(entry) for entry in entries]
    page = _code_page([name for name in names if isinstance(name, bytes)])
    decoded = (name.decode(page) if isinstance(name, bytes) else name for name in names)
    # Only now: in Shift JIS, a backslash's byte can be the second half of a character.
    return [name.replace("\\", "/") for name in decoded]


def entry_time(entry: zipfile.ZipInfo) -> float:
    """When the entry was last changed. The basic field is local time, to two seconds."""
    exact = _extra_field(entry, _UNIX_TIME)
    if len(exact) >= 5 and exact[0] & 1:
        return int.from_bytes(exact[1:5], "little")
    return time.mktime((*entry.date_time, 0, 0, -1))


def _unicode_name(entry: zipfile.ZipInfo) -> str | bytes:
    """The name, or its bytes where they are in some legacy code page."""
    if entry.flag_bits & _UTF8_FLAG:
        return entry.orig_filename
    raw = entry.orig_filename.encode("cp437")
    field = _extra_field(entry, _UNICODE_PATH)
    is_current = field[1:5] == struct.pack("<I", zlib.crc32(raw))
    try:
        # macOS writes UTF-8 and leaves the flag off.
        return (field[5:] if is_current else raw).decode()
    except UnicodeDecodeError:
        return raw


def _code_page(names: Sequence[bytes]) -> str:
    """A guess, as a ZIP does not say. One machine wrote all the names, so they vote together."""
    sample = b"\n".join(names)
    if not _LONG_FOREIGN_RUN.search(sample):
        for page in _WESTERN_PAGES:
            if all(_is_latin(letter) for letter in sample.decode(page, "replace")):
                return page
    from charset_normalizer import from_bytes

    guess = from_bytes(sample, cp_isolation=list(_OTHER_PAGES)).best()
    return guess.encoding if guess else "cp437"


def _is_latin(letter: str) -> bool:
    return letter.isascii() or unicodedata.name(letter, "").startswith("LATIN")


def _extra_field(entry: zipfile.ZipInfo, wanted: int) -> bytes:
    rest = entry.extra
    while len(rest) >= 4:
        kind, length = struct.unpack_from("<HH", rest)
        if kind == wanted:
            return rest[4 : 4 + length]
        rest = rest[4 + length :]
    return b""
