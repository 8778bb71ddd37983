"""Finds the file that a reply points to, without trusting the path that the log gives."""

import re
import tempfile
from functools import partial
from pathlib import Path

from grepglass.search.logs.files import LogFile
from grepglass.search.logs.session import Spill

NAME = r"\w[\w.-]{0,200}"
"""A pattern for one part of a path, which cannot be `..`."""

_NOTICE_LENGTH = 1000


def temp_folder() -> LogFile:
    return LogFile(Path(tempfile.gettempdir()))


def spill_path_in(text: str | None, notice: re.Pattern[str]) -> str:
    """Find the path that `notice` captures near either end of a reply. It is empty if absent."""
    if not text:
        return ""
    found = notice.search(text, 0, _NOTICE_LENGTH) or notice.search(
        text, len(text) - _NOTICE_LENGTH
    )
    return found[1] if found else ""


def spill_under(folder: LogFile, logged: str, tail: str) -> Spill | None:
    """Describe the spill file that the log calls `logged`, to be read from under `folder`.

    Only the end of the path is used, and only if it fits the pattern `tail`. So a log that was
    moved with its spills still finds them, and no log can name any other file.
    """
    return Spill(logged, partial(_read, folder, logged, tail)) if logged else None


def _read(file: LogFile, logged: str, tail: str) -> str | None:
    found = re.search(rf"/({tail})\Z", logged[-_NOTICE_LENGTH:].replace("\\", "/"))
    if found is None:
        return None
    for part in found[1].split("/"):
        file /= part
        if file.is_link():
            return None
    return file.text()
