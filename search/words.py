"""How numbers, sizes and untrusted text are written for people."""

import os
import re

_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
ESCAPE_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
"""A terminal's control sequences, such as those that colour text or move the cursor."""
_CONTROL_PICTURES = 0x2400
_SIZE_UNITS = ("B", "KB", "MB", "GB")
_AGES = (("y", 365 * 86400), ("d", 86400), ("h", 3600), ("m", 60))


def counted(count: int, singular: str, plural: str = "") -> str:
    """Write a count with its noun, as in `1 file` or `2,500 files`."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def compact_number(count: int) -> str:
    """Write a count as `840`, `2.1k`, `35k` or `1.2M`."""
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 1000)):
        if (amount := abs(count) / size) >= 0.9995:
            return f"{count / size:.{1 if amount < 9.95 else 0}f}{unit}"
    return str(count)


def size_text(size: int) -> str:
    """Write a size as `512 B`, `1.5 KB` or `132 KB`. A KB is 1,024 bytes."""
    power = min(max(size.bit_length() - 1, 0) // 10, len(_SIZE_UNITS) - 1)
    amount = size / 1024**power
    decimals = 1 if power and amount < 10 else 0
    return f"{amount:.{decimals}f} {_SIZE_UNITS[power]}"


def age_text(seconds: float) -> str:
    """Write an age in the largest unit that fits, as in `40s`, `5m` or `3d`."""
    for unit, length in _AGES:
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{max(0, int(seconds))}s"


def place_text(path: str, line: int | None) -> str:
    """Write a place as `path:line`, or with no line, as its path."""
    return f"{path}:{line}" if line else path


def with_tilde(path: str) -> str:
    """Write the home folder at the start of a path as `~`."""
    home = os.path.expanduser("~").rstrip("/")
    return "~" + path[len(home) :] if home and (path + "/").startswith(home + "/") else path


def printable(text: str) -> str:
    """Swap each character that a terminal would obey for one that it draws.

    Tabs and newlines stay. One character becomes one, so offsets into the text still hold.
    """
    return _UNPRINTABLE.sub(_picture, text)


def one_line(text: str) -> str:
    """Make a name or a query printable, and keep it from breaking its row."""
    return printable(text).replace("\n", "␊").replace("\t", "␉")


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(_CONTROL_PICTURES + code)
    return "␡" if code == 0x7F else "\ufffd"
