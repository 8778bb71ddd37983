"""The names and times that a ZIP's entries had on the machine that packed them."""

import re
import struct
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

_UTF8_FLAG = 0x800
_UNICODE_PATH = 0x7075
_UNIX_TIME = 0x5455
_WESTERN_PAGES = ("cp437", "cp850", "cp1252")
# Each page's common characters. Names are too short for a statistical guess, but names in one
# page seldom fall wholly among the common characters of another. The narrowest come first.
_COMMON_CHARACTERS = {
    "cp949": re.compile(rb"(?:[\0-\x7f]*[\xb0-\xc8][\xa1-\xfe]){3,}[\0-\x7f]*"),
    "cp866": re.compile(rb"[\0-\xaf\xe0-\xf1\xfc]*"),
    "cp932": re.compile(rb"(?:[\0-\x7f]|[\x81-\x9f][\x40-\xfc])*"),
    "gbk": re.compile(rb"(?:[\0-\x7f]|[\xa1-\xa3\xb0-\xf7][\xa1-\xfe])*"),
    "cp950": re.compile(rb"(?:[\0-\x7f]|[\xa1-\xc6][\x40-\xfe])*"),
}
_KATAKANA = re.compile(rb"(?:\x83[\x40-\x96]){2}")
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")


def entry_names(entries: Sequence[zipfile.ZipInfo]) -> list[str]:
    """Each entry's name, with `/` between folders."""
    names = [_unicode_name(entry) for entry in entries]
    page = _code_page([name for name in names if isinstance(name, bytes)])
    decoded = (name.decode(page) if isinstance(name, bytes) else name for name in names)
    # This comes after decoding, since in Shift JIS a backslash's byte can end a character.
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
    """Guess the code page, which a ZIP does not record, from all the names together."""
    sample = b"\n".join(names)
    likely = [page for page in _WESTERN_PAGES if _reads_as_western(sample, page)]
    likely += [page for page, common in _COMMON_CHARACTERS.items() if common.fullmatch(sample)]
    if "cp866" in likely and not _reads_as_cyrillic(sample):
        likely.remove("cp866")
    return next((page for page in likely if _decodes(sample, page)), "cp437")


def _reads_as_western(sample: bytes, page: str) -> bool:
    """Whether the words are mostly ASCII, with an accent here and there."""
    words = [word.decode(page, "replace") for word in _WORD.findall(sample) if not word.isascii()]
    letters = "".join(words)
    accented = [letter for letter in letters if not letter.isascii()]
    return (
        len(accented) * 2 <= len(letters)
        and not _KATAKANA.search(sample)
        and all(unicodedata.name(letter, "").startswith("LATIN") for letter in accented)
        and not any(a.islower() and b.isupper() and b in accented for a, b in _pairs(words))
    )


def _reads_as_cyrillic(sample: bytes) -> bool:
    """Shift JIS uses the same bytes, but then capitals turn up in the middle of words."""
    words = [word.decode("cp866") for word in _WORD.findall(sample) if not word.isascii()]
    plain = [word for word in words if word.islower() or word.istitle()]
    return any(re.fullmatch("[А-яЁё]{3,}", word) for word in plain)


def _pairs(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    return (pair for word in words for pair in pairwise(word))


def _decodes(sample: bytes, page: str) -> bool:
    return "\ufffd" not in sample.decode(page, "replace")


def _extra_field(entry: zipfile.ZipInfo, wanted: int) -> bytes:
    rest = entry.extra
    while len(rest) >= 4:
        kind, length = struct.unpack_from("<HH", rest)
        if kind == wanted:
            return rest[4 : 4 + length]
        rest = rest[4 + length :]
    return b""
