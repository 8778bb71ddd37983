"""Globs that match a whole path from a folder down, as a shell's do: npm's and Python's."""

import os
import re
from collections.abc import Callable
from itertools import takewhile

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.scope.globs import MAX_ALTERNATIVES, expand_braces
from grepglass.search.scope.roots import checked_name

PathTest = Callable[[str], bool]

_MAGIC = re.compile(r"[*?[{(\\]")


def npm_glob(pattern: str, folder: str, *, ignore_case: bool = False) -> PathTest:
    """Match as npm's `glob` does: with braces, `+(a|b)` and dot names."""
    from wcmatch import glob

    flags = glob.BRACE | glob.EXTGLOB | glob.DOTGLOB
    if ignore_case:
        flags |= glob.IGNORECASE
    return _filter(expand_braces(pattern), folder, flags)


def python_glob(pattern: str, folder: str, *, dot_names: bool = False) -> PathTest:
    """Match as Python's `glob` does, where a backslash escapes nothing."""
    from wcmatch import glob

    return _filter([pattern.replace("\\", "\\\\")], folder, glob.DOTGLOB if dot_names else 0)


def glob_base(pattern: str, folder: str) -> str:
    """The deepest folder that exists and holds all that the pattern can match."""
    plain = takewhile(lambda part: not _MAGIC.search(part), pattern.split("/")[:-1])
    base = os.path.normpath(os.path.join(folder, "".join(f"{part}/" for part in plain)))
    while not os.path.isdir(base):
        base = os.path.dirname(base)
    return base


def npm_walk_key(path: str) -> tuple[int, list[int]]:
    """The usual order of npm's `glob`: level by level, and by name backwards."""
    return path.count("/"), [*(-byte for byte in os.fsencode(path)), 1]


def _filter(patterns: list[str], folder: str, flags: int) -> PathTest:
    from wcmatch import glob

    whole = [
        os.path.normpath(os.path.join(glob.escape(folder), checked_name(pattern, "a glob")))
        for pattern in patterns
        if pattern and not pattern.endswith("/")
    ]
    try:
        return glob.compile(whole, flags=flags | glob.GLOBSTAR, limit=MAX_ALTERNATIVES).match
    except Exception as error:  # wcmatch keeps the classes of its errors private.
        raise GrepglassError(ErrorKind.BAD_PATTERN, f"the glob cannot be used: {error}") from None
