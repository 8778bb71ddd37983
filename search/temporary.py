"""Makes grepglass's temporary folders, and removes those that earlier runs left behind."""

import fcntl
import os
import re
import shutil
import tempfile
import time
import weakref
from contextlib import suppress
from typing import Self

_WORK_PREFIX = "grepglass-work-"
_SPILL_PREFIX = "grepspill-"
"""Some harnesses count a spill path against their budget, so its length changes their replies."""
_OUR_FOLDER = re.compile(rf"({_WORK_PREFIX}|{_SPILL_PREFIX})[a-z0-9_]{{8}}")
_SECONDS_KEPT = {
    # A work folder is locked just after it is made, so a very new one may have no lock yet.
    _WORK_PREFIX: 10,
    _SPILL_PREFIX: 24 * 3600,
}


class TemporaryFolder:
    """A private folder that is removed when it is closed, or when the process ends.

    The process holds a lock on the folder. If it is killed the lock is released, which tells
    the next run that the folder is abandoned.
    """

    def __init__(self, parent: str | None = None) -> None:
        self.path = _new_folder(_WORK_PREFIX, parent)
        descriptor = os.open(self.path, os.O_RDONLY)
        # Where the file system has no locks, no other run can take one either.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        self._finalizer = weakref.finalize(self, _remove, self.path, descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._finalizer()


def new_spill_folder() -> str:
    """Make a private folder that outlives the process, until a day after its last new file."""
    return _new_folder(_SPILL_PREFIX)


def _new_folder(prefix: str, parent: str | None = None) -> str:
    _remove_abandoned_folders(parent or tempfile.gettempdir())
    return os.path.realpath(tempfile.mkdtemp(prefix=prefix, dir=parent))


def _remove_abandoned_folders(parent: str) -> None:
    """Remove this user's old spill folders, and the work folders of runs that were killed."""
    with suppress(OSError):
        for name in os.listdir(parent):
            if ours := _OUR_FOLDER.fullmatch(name):
                _remove_if_abandoned(os.path.join(parent, name), _SECONDS_KEPT[ours[1]])


def _remove_if_abandoned(path: str, seconds_kept: int) -> None:
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            status = os.fstat(descriptor)
            if status.st_uid == os.geteuid() and time.time() - status.st_mtime > seconds_kept:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(path)
        finally:
            os.close(descriptor)


def _remove(path: str, descriptor: int) -> None:
    try:
        shutil.rmtree(path, ignore_errors=True)
    except (KeyboardInterrupt, SystemExit):
        shutil.rmtree(path, ignore_errors=True)  # A finalizer runs only once, so it must finish.
        raise
    finally:
        os.close(descriptor)
