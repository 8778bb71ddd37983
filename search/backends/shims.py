"""Finds the program behind a version manager's shim, such as asdf and mise put on PATH.

A shim starts its manager, which reads and writes files that the sandbox keeps from it.
"""

import os
import re

_PLACES_IN_AN_INSTALL = ("bin", "", "*", "*/bin")


def is_shim(path: str) -> bool:
    return os.path.basename(os.path.dirname(path)) == "shims"


def installed_programs(shim: str) -> list[str]:
    """The files that the shim may stand for, newest version first.

    Both managers keep them in `installs/TOOL/VERSION`, beside the `shims` folder.
    """
    import glob

    folder, name = os.path.split(shim)
    installs = os.path.join(os.path.dirname(folder), "installs")
    patterns = (os.path.join("*", "*", place, glob.escape(name)) for place in _PLACES_IN_AN_INSTALL)
    found = [path for pattern in patterns for path in glob.glob(pattern, root_dir=installs)]
    return [os.path.join(installs, path) for path in sorted(found, key=_version_in, reverse=True)]


def _version_in(path: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", path.split("/")[1])]
