"""Failures that are about this machine, and say nothing of the agent or its files."""

from collections.abc import Iterator
from contextlib import contextmanager

from grepglass.search.errors import ErrorKind, GrepglassError


class MachineError(GrepglassError):
    """Something such as a full disk or a missing program kept us from checking a call."""


@contextmanager
def while_copying() -> Iterator[None]:
    """Turns what the system or git refuses into a `MachineError`."""
    try:
        yield
    except (OSError, GrepglassError) as error:
        cause = error.message if isinstance(error, GrepglassError) else error.strerror
        message = f"cannot rebuild the files in a temporary folder: {cause}"
        raise MachineError(ErrorKind.UNREADABLE, message) from None
