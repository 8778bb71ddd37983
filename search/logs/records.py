"""Turns a log's bytes into JSON records, however it was compressed or laid out."""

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

from grepglass.search.decoding import open_text
from grepglass.search.logs.fields import Record
from grepglass.search.logs.session import SkipReason

MAX_RECORD = 128 * 2**20
"""The most characters in one line, or in all of a log that spreads its records over many lines."""
MAX_LOG = 2 * 2**30
"""The most characters read from one file. This bounds what a compression bomb can cost."""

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
_BUFFER = 2**16
_LINE_START = 256
# Each syntax error costs a pass over the text before it, so their number is bounded.
_MAX_ERRORS = 200
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x00\x1a\x1e]*")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _name: None)


class _ZstdFrames(io.RawIOBase):
    """Inflates zstd a step at a time, so that the frames before a damaged one are still read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._reader = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._reader.readinto1(buffer)


def open_log_text(stream: IO[bytes] | io.RawIOBase, newline: str | None = None) -> IO[str]:
    """Read the text of a stream, which may be compressed with zstd."""
    source: Any = stream
    buffered = io.BufferedReader(source, _BUFFER)
    if buffered.peek(len(_ZSTD_MAGIC)).startswith(_ZSTD_MAGIC):
        buffered = io.BufferedReader(_ZstdFrames(buffered), _BUFFER)
    return open_text(buffered, newline)


def parse_records(
    stream: IO[bytes] | io.RawIOBase, ignore: re.Pattern[str] | None = None
) -> Generator[Record | SkipReason, None, None]:
    """Yield each record, or the reason why it is lost.

    A whole line that starts with a match of `ignore` is passed over without being parsed.
    """
    text, size, has_started = open_log_text(stream, "\n"), 0, False
    while line := text.readline(MAX_RECORD):
        size += len(line)
        if len(line) == MAX_RECORD:
            size += _skip_rest_of_line(text, line)
            yield SkipReason.TOO_LARGE
        elif ignore and _is_ignored(line, ignore):
            pass
        elif type(record := _parse_strict(line)) is dict:
            has_started = True
            yield record
        else:
            if line.strip() == "{" or (not has_started and _is_unfinished(line)):
                line += text.read(MAX_RECORD) + text.readline(MAX_RECORD)
            for found in _parse_lenient(line):
                is_noise = found is SkipReason.BROKEN and _is_noise(line, ignore)
                yield SkipReason.NOISE if is_noise else found
        if size > MAX_LOG:
            yield SkipReason.TOO_LARGE
            return


def is_half_written(line: bytes) -> bool:
    """Whether a line is the start of a record, and lacks its end."""
    try:
        jiter.from_json(line)
    except ValueError as error:
        return line.startswith(b"{") and str(error).startswith("EOF while")
    return False


def parse_value(text: object) -> Any:
    """Parse the JSON that a string field or a column holds. Anything else gives None."""
    if type(text) is not str:
        return None
    try:
        return _parse_strict(text) or _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def parse_object(text: object) -> Record:
    """Parse the JSON object that a string field or a column holds. Anything else gives `{}`."""
    value = text if type(text) is dict else parse_value(text)
    return value if type(value) is dict else {}


def json_error_position(text: str) -> str | None:
    """Say where a text that opens as JSON breaks off or goes wrong, if it does."""
    try:
        _DECODER.raw_decode(text.lstrip())
    except json.JSONDecodeError as error:
        return f"line {error.lineno}, column {error.colno}"
    except (ValueError, RecursionError):
        pass
    return None


def decompress_text(frame: bytes) -> str | None:
    """Give the text of one compressed record, or None if it is damaged."""
    try:
        with open_log_text(io.BytesIO(frame)) as text:
            return text.read(MAX_RECORD)
    except READ_ERRORS:
        return None


def _is_ignored(line: str, ignore: re.Pattern[str]) -> bool:
    if not (line.endswith("\n") and ignore.match(line, 0, _LINE_START)):
        return False
    # If the record was torn, one that matters may be glued to it.
    return line.count("{") == line.count("}")


def _is_noise(line: str, ignore: re.Pattern[str] | None) -> bool:
    """Whether a line that is not JSON can have held nothing that a model was sent."""
    is_stray_output = "{" not in line and "}" not in line
    return is_stray_output or bool(ignore and ignore.match(line, 0, _LINE_START))


def _parse_strict(text: str) -> object:
    """Parse valid JSON, three times as fast as `json` does. Anything else gives None."""
    try:
        return jiter.from_json(text.encode(), allow_inf_nan=False, cache_mode="keys")
    except ValueError:
        return None


def _parse_lenient(text: str) -> Iterator[Record | SkipReason]:
    """Yield records that follow each other, bare or in an array, each on any number of lines."""
    position = errors = 0
    while (position := _next_record(text, position)) < len(text) and errors < _MAX_ERRORS:
        try:
            record, end = _DECODER.raw_decode(text, position)
        except ValueError:
            record = SkipReason.BROKEN
        except RecursionError:
            record = SkipReason.TOO_DEEP
        if type(record) is dict:
            position = end
            yield record
            continue
        yield record if isinstance(record, SkipReason) else SkipReason.BROKEN
        if glued := _glued_record(text, position):
            yield glued
        position, errors = _next_sibling(text, position), errors + 1


def _glued_record(text: str, torn_at: int) -> Record | None:
    """Find the whole record that ends the line of a torn one.

    A harness that is killed while writing leaves no newline, and its next run appends from there.
    """
    line_end = text.find("\n", torn_at)
    line = text[torn_at : line_end if line_end >= 0 else None].rstrip()
    position, errors = 1, 0
    while line.endswith("}") and errors < _MAX_ERRORS:
        if (start := line.find('{"', position)) < 0:
            break
        try:
            record, position = _DECODER.raw_decode(line, start)
        except ValueError:
            position, errors = start + 1, errors + 1
            continue
        except RecursionError:
            break
        if position == len(line):
            return parse_object(record)
    return None


def _next_record(text: str, position: int) -> int:
    gap = _BETWEEN_RECORDS.match(text, position)
    return gap.end() if gap else position


def _next_sibling(text: str, position: int) -> int:
    """Find the next line that opens an object at the indentation of the one at `position`."""
    before = text[text.rfind("\n", 0, position) + 1 : position]
    indentation = before if before.isspace() else ""
    found = text.find(f"\n{indentation}{{", position)
    return len(text) if found < 0 else found


def _is_unfinished(line: str) -> bool:
    """Whether the line is valid JSON as far as it goes."""
    try:
        json.loads(line)
    except json.JSONDecodeError as error:
        return bool(line.strip()) and error.pos >= len(line.rstrip())
    except (ValueError, RecursionError):
        pass
    return False


def _skip_rest_of_line(text: IO[str], piece: str) -> int:
    """Read up to the end of the line that `piece` began, and return how much was read."""
    size = 0
    while piece and not piece.endswith("\n") and size <= MAX_LOG:
        piece = text.readline(_BUFFER)
        size += len(piece)
    return size
