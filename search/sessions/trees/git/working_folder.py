"""What the user's folder holds today, with the untracked and ignored files that git does not."""

import os
import re
import stat
from functools import cached_property

from grepglass.search.scope.roots import MAX_PATH_LENGTH, ancestors, is_under
from grepglass.search.sessions.trees.git.repository import Repository
from grepglass.search.sessions.trees.record.observations import as_text

_LARGEST_FILE = 4 * 1024 * 1024
_NOT_IN_A_NAME = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
_UNSAFE_PART = re.compile(r"/(?:\.{0,2}|\.git)/", re.IGNORECASE)


class WorkingFolder:
    """Only `inner` is looked at. It and all other paths are from the repository's top."""

    def __init__(self, repository: Repository, inner: str) -> None:
        self._repository, self.inner = repository, inner
        self.top = repository.top

    @cached_property
    def untracked(self) -> frozenset[str]:
        """The topmost files and folders that git does not track, ignored or not."""
        listing = self._repository.list_files(self.inner, "--others", "--directory")
        paths = (name.removesuffix("/") for name in listing.split("\0")[:-1])
        return frozenset(path for path in paths if self.covers(path) and path != self.inner)

    @cached_property
    def unignored(self) -> frozenset[str]:
        """Every untracked file that git does not ignore."""
        listing = self._repository.list_files(self.inner, "--others", "--exclude-standard")
        return frozenset(name for name in listing.split("\0")[:-1] if not name.endswith("/"))

    def covers(self, path: str) -> bool:
        return self.inner == "." or is_under(path, self.inner)

    def has(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.top, path))

    def status(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(f"{self.top}/{path}")
        except (OSError, ValueError):
            return None

    def text(self, path: str) -> str | None:
        """A file's text today. None if it is absent or huge, or is reached through a link."""
        full, status = os.path.join(self.top, path), self.status(path)
        if not (status and stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_FILE):
            return None
        if not self.covers(path) or os.path.realpath(full) != full:
            return None
        try:
            with open(full, "rb") as file:
                return as_text(file.read())
        except OSError:
            return None


def is_within(path: str, places: frozenset[str]) -> bool:
    """Whether a path is one of `places`, or lies under one."""
    return bool(places) and not places.isdisjoint([path, *ancestors(path)])


def is_safe_name(path: str) -> bool:
    """Whether a relative path stays inside a work tree, and out of git's own folder."""
    if len(path) > MAX_PATH_LENGTH or _NOT_IN_A_NAME.search(path):
        return False
    return not _UNSAFE_PART.search(f"/{path}/")
