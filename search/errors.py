"""The one exception that bad input raises."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum


class ErrorKind(StrEnum):
    """What went wrong, as programs see it in a reply's `error.kind`."""

    BAD_CALL = "bad-call"
    UNKNOWN_TOOL = "unknown-tool"
    BAD_ARGUMENT = "bad-argument"
    BAD_PATTERN = "bad-pattern"
    MISSING = "missing"
    UNREADABLE = "unreadable"
    NOT_A_FILE = "not-a-file"
    OUTSIDE_ROOTS = "outside-roots"
    BINARY = "binary"
    ENCODING = "encoding"
    REFUSED = "refused"
    LIMIT = "limit"
    BACKEND = "backend"
    NOT_REPLAYED = "not-replayed"
    SETTINGS = "settings"
    PROFILE = "profile"
    ARCHIVE = "archive"
    LOG = "log"
    MODEL = "model"


class GrepglassError(Exception):
    """Bad input or a failed step. The message names the cause and is fit to show."""

    def __init__(self, kind: ErrorKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message


@contextmanager
def system_limits() -> Iterator[None]:
    """Turn a lack of memory, disk space or file handles into a `GrepglassError`."""
    try:
        yield
    except MemoryError:
        raise GrepglassError(ErrorKind.LIMIT, "the call ran out of memory") from None
    except OSError as error:
        message = f"the system refused the call: {(error.strerror or str(error)).lower()}"
        raise GrepglassError(ErrorKind.BACKEND, message) from None


def path_error(path: str, error: OSError) -> GrepglassError:
    """The error to show when the system refuses `path`."""
    if error.errno in (errno.ENOENT, errno.ENOTDIR):
        return GrepglassError(ErrorKind.MISSING, f"{path}: no such file or folder")
    if error.errno == errno.ELOOP:
        return GrepglassError(ErrorKind.UNREADABLE, f"{path}: a loop of symbolic links")
    return GrepglassError(ErrorKind.UNREADABLE, f"{path}: {(error.strerror or str(error)).lower()}")
