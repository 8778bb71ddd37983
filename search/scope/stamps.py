"""Tells whether files and folders have changed since something was learnt from them."""

import os
import time

_MILLISECOND = 1_000_000
_FINE_CLOCK_TICK = 20 * _MILLISECOND
"""The kernel stamps files from a clock that moves at least every 10 ms."""
_COARSE_CLOCK_TICK = 2100 * _MILLISECOND
"""HFS+ and ext3 keep whole seconds, and FAT keeps even ones."""


Stamp = tuple[int, int, int, int]
"""A path's ctime, mtime, inode and size. No program can set the ctime back.

It is a plain tuple because every search compares thousands of them.
"""


def stamp_of(path: str) -> Stamp | None:
    """The stamp of what `path` leads to, or None if there is nothing there to look at."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_ino, status.st_size


def _is_settled(stamp: Stamp, moment: int) -> bool:
    """Whether any change after `moment` must give another stamp.

    Two changes within one tick of the file system's clock get the same time.
    """
    ctime, mtime, _, _ = stamp
    if not ctime:
        return False  # The file system keeps no times, as some that are mounted by FUSE do not.
    if ctime % (10 * _MILLISECOND) == 0:
        # Some coarse file systems keep no ctime of their own, so the mtime must be old too.
        return max(ctime, mtime) < moment - _COARSE_CLOCK_TICK
    return ctime < moment - _FINE_CLOCK_TICK


class WatchedPaths:
    """The paths that a result depends on. Add each one before reading it."""

    def __init__(self) -> None:
        self._started = time.time_ns()
        self._stamps: dict[str, Stamp | None] = {}
        self._is_reliable = True

    def add(self, path: str) -> Stamp | None:
        """Watch a path, which need not exist. Give its stamp, if a change would alter that."""
        if path not in self._stamps:
            self._stamps[path] = stamp_of(path)
        stamp = self._stamps[path]
        if stamp and not _is_settled(stamp, self._started):
            self.distrust()
            return None
        return stamp

    def distrust(self) -> None:
        """Record that the result may go out of date with no change to any stamp."""
        self._is_reliable = False

    def are_unchanged(self) -> bool:
        """True only if it is certain that no path has changed since it was added."""
        return self._is_reliable and all(
            stamp_of(path) == stamp for path, stamp in self._stamps.items()
        )
