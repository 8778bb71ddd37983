"""Globs that match a whole path from a folder down, as a shell's do: npm's and Python's."""

import os
import re
import time
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from itertools import takewhile

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order, locale_key
from grepglass.search.pipeline.searches import FileList
from grepglass.search.pipeline.selection import Selection
from grepglass.search.scope.globs import MAX_ALTERNATIVES, expand_braces
from grepglass.search.scope.inventory import EntryKinds
from grepglass.search.scope.roots import checked_name

PathTest = Callable[[str], bool]

_RECENT_SECONDS = 24 * 3600
_NOT_NEWEST = Flag(FlagKind.MISLEADING, "says newest first, but files over a day old go by name")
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


def unless_named(globs: Iterable[object]) -> PathTest:
    """Accept a path unless one of the globs matches its name. Only `*` and `?` are special."""
    unwanted = [glob.replace("[", "[[]") for glob in globs if isinstance(glob, str)]
    return lambda path: not any(fnmatchcase(os.path.basename(path), glob) for glob in unwanted)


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


def npm_search(pattern: str, folder: str, context: Context) -> Selection[FileList]:
    """List what npm's `glob` finds. A pattern that names a file is taken literally."""
    named = context.resolve(pattern, folder)
    if os.path.isfile(named):
        area = context.area(os.path.dirname(named), accepts=named.__eq__, max_depth=1)
    else:
        ignore_case = context.behaviour.case.ignored_in(pattern)
        base = context.resolve(glob_base(pattern, folder))
        area = context.area(base, accepts=npm_glob(pattern, folder, ignore_case=ignore_case))
    return context.files(area, EntryKinds.FILES | EntryKinds.LINKS)


def recent_first(found: Selection[FileList], context: Context) -> Selection[FileList]:
    """Put the last day's files first, newest first, and then the others by name."""
    if context.behaviour.order is not Order.LOCALE:
        return found.ordered(context.behaviour.order)
    since = time.time() - _RECENT_SECONDS
    return found.ordered(lambda path: (-max(_modified(path), since), locale_key(path)))


def newest_first_flags(paths: list[str]) -> tuple[Flag, ...]:
    """Flag a listing that claims to be newest first and is not."""
    times = list(map(_modified, paths))
    return () if times == sorted(times, reverse=True) else (_NOT_NEWEST,)


def _modified(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0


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
