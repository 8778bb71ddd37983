"""Turns the bytes of a log, a settings file or a profile into text."""

import codecs
import io
import json

_WINDOWS_1252 = "grepglass.windows-1252"


def open_text(stream: io.BufferedReader, newline: str | None = "") -> io.TextIOWrapper:
    """Read a stream of UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    encoding = json.detect_encoding(stream.peek(4)[:4])
    return io.TextIOWrapper(stream, encoding, _WINDOWS_1252, newline)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Read each stray byte as Windows would, so that a torn character spoils nothing after it."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS_1252, _as_windows_1252)
