"""Finds the file that a reply points to, without trusting the path that the log gives."""

import re
import tempfile
from functools import partial
from pathlib import Path

from grepglass.search.logs.files import LogFile
from grepglass.search.logs.session import Spill

NAME = r"\w[\w.-]{0,200}"
"""A pattern for one part of a path, which cannot be `..`."""

_NOTICE_ROOM = 1000


def temp_folder() -> LogFile:
    return LogFile(Path(tempfile.gettempdir()))


def named_path(text: str | None, notice: re.Pattern[str]) -> str:
    """The path that `notice` captures near the start or the end of a reply, or nothing."""
    found = text and (
        notice.search(text, 0, _NOTICE_ROOM) or notice.search(text, len(text) - _NOTICE_ROOM)
    )
    return found[1] if found else ""


def spill_under(folder: LogFile, logged: str, tail: str) -> Spill | None:
    """The spill at `logged`, if there is one, to be read from under `folder`.

    Only the end of the path is used, and only if it fits the pattern `tail`. So a log that was
    moved with its spills still finds them, and no log can name any other file.
    """
    return Spill(logged, partial(_read, folder, logged, tail)) if logged else None


def _read(file: LogFile, logged: str, tail: str) -> str | None:
    found = re.search(rf"/({tail})\Z", logged[-_NOTICE_ROOM:].replace("\\", "/"))
    if found is None:
        return None
    for part in found[1].split("/"):
        file /= part
        if file.is_link():
            return None
    return file.text()
