"""Reads when files last changed. Run as a script, it does so for the paths on standard input.

It imports nothing of grepglass, so that a child process starts quickly.
"""

import os
import sys
from array import array
from collections.abc import Iterable

TYPE_CODE = "q"


def change_times(paths: Iterable[str | bytes]) -> "array[int]":
    """The ctime of each file in nanoseconds, or 0 for one that cannot be looked at."""
    times = array(TYPE_CODE)
    for path in paths:
        try:
            times.append(os.stat(path).st_ctime_ns)
        except OSError:
            times.append(0)
    return times


if __name__ == "__main__":
    sys.stdout.buffer.write(change_times(sys.stdin.buffer.read().split(b"\0")))
