"""Turns a log's bytes into JSON records, however it was compressed, encoded or laid out."""

import codecs
import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from typing import IO, Any

import jiter
import zstandard

from grepglass.search.logs.fields import Record
from grepglass.search.logs.session import SkipReason

MAX_RECORD = 128 * 2**20
"""Bytes in one line, or in all of a log that spreads its records over many lines."""
MAX_LOG = 2 * 2**30
"""Bytes in one file, which bounds what a compression bomb can cost."""

# zipfile raises RuntimeError for a password, and a subclass of it for an unknown method.
READ_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    zstandard.ZstdError,
)

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_AS_WINDOWS_1252 = "grepglass.windows-1252"
_BUFFER = 2**16
_LINE_START = 256
# Each fault in a spread-out log costs a pass over the text before it.
_MAX_FAULTS = 200
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x00\x1a\x1e]*")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _name: None)


class _Frames(io.RawIOBase):
    """Inflates zstd a step at a time, so that a damaged frame does not take earlier ones along."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._reader = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._reader.readinto1(buffer)


class _Recoded(io.RawIOBase):
    """Gives text in another encoding as UTF-8."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._ready = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        ready = self._ready or self._text.read(_BUFFER).encode()
        size = min(len(buffer), len(ready))
        buffer[:size], self._ready = ready[:size], ready[size:]
        return size


def decoded(stream: IO[bytes], newline: str | None = None) -> IO[str]:
    """The text of a seekable stream, which may be zstd frames and may be UTF-16 or UTF-32."""
    return io.TextIOWrapper(_as_utf8(stream), "utf-8", _AS_WINDOWS_1252, newline)


def parse_records(
    stream: IO[bytes], ignore: re.Pattern[str] | None = None
) -> Generator[Record | SkipReason, None, None]:
    """Each record, or why it is lost. Lines that start with a match of `ignore` are not parsed."""
    data, size, started = _as_utf8(stream), 0, False
    while line := data.readline(MAX_RECORD):
        size += len(line)
        if len(line) == MAX_RECORD:
            size += _drain_line(data, line)
            yield SkipReason.TOO_LARGE
        elif ignore and ignore.match(line[:_LINE_START].decode("latin-1")) and line[-1:] == b"\n":
            pass
        elif type(record := _parse_quickly(line)) is dict:
            started = True
            yield record
        else:
            if line.strip() == b"{" or (not started and _is_unfinished(_text_of(line))):
                line += data.read(MAX_RECORD) + data.readline(MAX_RECORD)
            yield from _parse_run(_text_of(line))
        if size > MAX_LOG:
            yield SkipReason.TOO_LARGE
            return


def parse_value(text: object) -> Any:
    """The JSON that a string field or a column holds, or None."""
    if type(text) is not str:
        return None
    try:
        return _parse_quickly(text.encode(errors="surrogatepass")) or _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def parse_table(text: object) -> Record:
    """The JSON object that a string field or a column holds, or an empty one."""
    value = text if type(text) is dict else parse_value(text)
    return value if type(value) is dict else {}


def json_fault(text: str) -> str | None:
    """Where a text that opens as JSON breaks off or goes wrong, if it does."""
    try:
        _DECODER.raw_decode(text.lstrip())
    except json.JSONDecodeError as error:
        return f"line {error.lineno}, column {error.colno}"
    except (ValueError, RecursionError):
        pass
    return None


def unzstd(frame: bytes) -> str | None:
    """The text of one compressed record, or None if it is damaged."""
    try:
        with decoded(io.BytesIO(frame)) as text:
            return text.read(MAX_RECORD)
    except READ_ERRORS:
        return None


def _as_utf8(stream: IO[bytes]) -> IO[bytes]:
    compressed = stream.read(len(_ZSTD_MAGIC)) == _ZSTD_MAGIC
    stream.seek(0)
    raw: Any = _Frames(stream) if compressed else stream
    data = io.BufferedReader(raw, _BUFFER)
    if encoding := _marked_encoding(data.peek(4)[:4]):
        return io.BufferedReader(_Recoded(io.TextIOWrapper(data, encoding, "replace", "")), _BUFFER)
    return data


def _text_of(data: bytes) -> str:
    return data.decode("utf-8", _AS_WINDOWS_1252)


def _parse_quickly(data: bytes) -> object:
    """Strict JSON at three times the speed of `json`, which is left what needs patience."""
    try:
        return jiter.from_json(data, allow_inf_nan=False, cache_mode="keys")
    except ValueError:
        return None


def _parse_run(text: str) -> Iterator[Record | SkipReason]:
    """Records that follow each other, bare or in an array, each on any number of lines."""
    position = faults = 0
    while (position := _next_record(text, position)) < len(text) and faults < _MAX_FAULTS:
        try:
            record, end = _DECODER.raw_decode(text, position)
        except ValueError:
            record = SkipReason.BROKEN
        except RecursionError:
            record = SkipReason.TOO_DEEP
        if type(record) is dict:
            position = end
            yield record
        else:
            position, faults = _next_sibling(text, position), faults + 1
            yield record if isinstance(record, SkipReason) else SkipReason.BROKEN


def _next_record(text: str, position: int) -> int:
    gap = _BETWEEN_RECORDS.match(text, position)
    return gap.end() if gap else position


def _next_sibling(text: str, position: int) -> int:
    """Where the next line opens an object at the same indentation as the one at `position`."""
    before = text[text.rfind("\n", 0, position) + 1 : position]
    found = text.find("\n" + (before if before.isspace() else "") + "{", position)
    return len(text) if found < 0 else found


def _is_unfinished(line: str) -> bool:
    """Whether the line is sound JSON as far as it goes."""
    try:
        json.loads(line)
    except json.JSONDecodeError as error:
        return bool(line.strip()) and error.pos >= len(line.rstrip())
    except (ValueError, RecursionError):
        pass
    return False


def _drain_line(data: IO[bytes], piece: bytes) -> int:
    size = 0
    while piece and not piece.endswith(b"\n") and size <= MAX_LOG:
        piece = data.readline(_BUFFER)
        size += len(piece)
    return size


def _marked_encoding(start: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    # JSON opens with ASCII, so its zero bytes give UTF-16 away when there is no mark.
    zeros = [index for index, byte in enumerate(start) if byte == 0]
    return "utf-16-le" if zeros == [1, 3] else "utf-16-be" if zeros == [0, 2] else None


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Read the bytes that are not UTF-8 as an editor on Windows would have saved them."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _as_windows_1252)
