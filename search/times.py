"""Reads a moment that someone typed, as an age or as a date."""

import re
from datetime import datetime

from grepglass.search.errors import ErrorKind, GrepglassError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
_AGE = re.compile(r"(\d{1,12}(?:\.\d+)?) ?([smhdwy])")


def parse_time(name: str, text: str, now: float) -> float:
    """Seconds since the epoch. `name` is the argument's, for the error."""
    if age := _AGE.fullmatch(text.strip().lower()):
        return now - float(age[1]) * _SECONDS[age[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        message = f"{name} must be an age such as 30m, 12h, 7d or 2w, or a date, not {text!r}"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message) from None
