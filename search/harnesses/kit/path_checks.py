"""Checks a call's path, and refuses it in the words that the harness supplies."""

import os
from collections.abc import Callable

from grepglass.search.errors import ErrorKind
from grepglass.search.pipeline.tool import Refusal

Wording = str | Callable[[], str]
"""A message, or a function for one that takes work, such as a search for similar names."""


def require_path(path: str, *, missing: Wording, under_a_file: str | None = None) -> None:
    """Refuse a missing path. `under_a_file` is the harness's own error for one like `a.py/b`."""
    if os.path.exists(path):
        return
    if under_a_file and is_under_a_file(path):
        raise Refusal(ErrorKind.MISSING, under_a_file)
    raise Refusal(ErrorKind.MISSING, missing() if callable(missing) else missing)


def require_file(
    path: str, *, missing: Wording, is_folder: str, under_a_file: str | None = None
) -> None:
    require_path(path, missing=missing, under_a_file=under_a_file)
    if os.path.isdir(path):
        raise Refusal(ErrorKind.NOT_A_FILE, is_folder)


def require_folder(
    path: str, *, missing: Wording, is_file: str, kind: ErrorKind = ErrorKind.BAD_ARGUMENT
) -> None:
    """`kind` is the kind of error for a path that is not a folder."""
    require_path(path, missing=missing)
    if not os.path.isdir(path):
        raise Refusal(kind, is_file)


def is_under_a_file(path: str) -> bool:
    """Whether one of the folders on the way to `path` is really a file."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, NotADirectoryError)
    return False
