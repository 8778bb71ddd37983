"""Finds the files that changed after some time. As a script, it reads their paths from stdin.

It imports nothing of grepglass, so that a child process starts quickly.
"""

import marshal
import os
import sys


def changes_among(paths: bytes, mark: int, coarse_step: int) -> tuple[list[int], int]:
    """The places of the files that may have changed since the mark, and the latest ctime.

    NULs separate the `paths`. A file with a coarse time always may have changed, since its ctime
    may be a copy of its mtime.
    """
    places, newest = [], 0
    for place, path in enumerate(paths.split(b"\0") if paths else ()):
        try:
            ctime = os.stat(path).st_ctime_ns
        except OSError:
            ctime = 0
        if ctime >= mark or not ctime % coarse_step:
            places.append(place)
        if ctime > newest:
            newest = ctime
    return places, newest


if __name__ == "__main__":
    found = changes_among(sys.stdin.buffer.read(), *map(int, sys.argv[1:]))
    sys.stdout.buffer.write(marshal.dumps(found))
