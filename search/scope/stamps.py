"""Tells whether files and folders have changed since something was learnt from them."""

import os
import time
from collections.abc import Callable
from operator import eq

_MILLISECOND = 1_000_000
_FINE_CLOCK_TICK = 20 * _MILLISECOND
"""The kernel stamps files from a clock that moves at least every 10 ms."""
_COARSE_CLOCK_TICK = 2100 * _MILLISECOND
"""HFS+ and ext3 keep whole seconds, and FAT keeps even ones."""
COARSE_STEP = 10 * _MILLISECOND
"""A time that is a multiple of this is taken to come from a coarse clock."""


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
    if ctime % COARSE_STEP == 0:
        # Some coarse file systems keep no ctime of their own, so the mtime must be old too.
        return max(ctime, mtime) < moment - _COARSE_CLOCK_TICK
    return ctime < moment - _FINE_CLOCK_TICK


def mark_for(newest_seen: int, moment: int) -> int:
    """A time that the ctime of any change after `moment` will reach.

    A server's clock may be behind ours, so the mark is no later than a ctime that it has given.
    """
    return min(newest_seen, moment - _FINE_CLOCK_TICK)


class WatchedPaths:
    """The paths that a result depends on. Add each one before reading it."""

    def __init__(self, started: int | None = None) -> None:
        """If the reading has begun already, `started` says when, in nanoseconds."""
        self._started = started or time.time_ns()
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

    @property
    def newest_change(self) -> int:
        """The latest ctime among the paths."""
        return max((stamp[0] for stamp in self._stamps.values() if stamp), default=0)

    def distrust(self) -> None:
        """Record that the result may go out of date with no change to any stamp."""
        self._is_reliable = False

    def are_unchanged(self, stamp_now: Callable[[str], Stamp | None] | None = None) -> bool:
        """True only if it is certain that no path has changed since it was added."""
        now = map(stamp_now or stamp_of, self._stamps)
        return self._is_reliable and all(map(eq, now, self._stamps.values()))
