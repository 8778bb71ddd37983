"""What the user's folder holds today that git does not: untracked, ignored and modified files."""

import os
import stat
from collections.abc import Iterator
from functools import cached_property

from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.sessions.trees.git.repository import SUBMODULE_MODE, Repository
from grepglass.search.sessions.trees.record.observations import as_text, blob_id

_LARGEST_FILE = 4 * 1024 * 1024
_MOST_MODIFIED_BYTES = 32 * 1024 * 1024


class WorkingFolder:
    """Only `inner` is looked at. It and all other paths are from the repository's top."""

    def __init__(self, repository: Repository, inner: str) -> None:
        self._repository, self.inner = repository, inner
        self.top = repository.top

    @cached_property
    def untracked(self) -> frozenset[str]:
        """The topmost files and folders that no commit of this repository can supply."""
        files = self._repository.files(self._head)
        submodules = (path for path, blob in files.items() if blob.mode == SUBMODULE_MODE)
        paths = (*self._repository.untracked(self.inner), *submodules)
        return frozenset(path for path in paths if self.covers(path) and path != self.inner)

    @cached_property
    def unignored(self) -> frozenset[str]:
        """Every untracked file that git does not ignore."""
        return frozenset(self._repository.unignored(self.inner))

    def modified(self, path: str) -> float:
        return os.stat(os.path.join(self.top, path)).st_mtime

    def covers(self, path: str) -> bool:
        return self.inner == "." or is_under(path, self.inner)

    def is_untracked(self, path: str) -> bool:
        return not self.untracked.isdisjoint([path, *ancestors(path)])

    def has(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.top, path))

    def text(self, path: str) -> str | None:
        """A file's text today. None if it is absent or huge, or is reached through a link."""
        data = self._bytes(path)
        return None if data is None else as_text(data)

    def modified_before(self, time: float) -> Iterator[tuple[str, str]]:
        """The tracked files, with their texts, whose uncommitted changes are older than `time`.

        Binary files are left out, since Git LFS makes every one of them look changed.
        """
        room = _MOST_MODIFIED_BYTES
        for path, blob in self._repository.files(self._head).items():
            try:
                is_old = self.covers(path) and os.lstat(f"{self.top}/{path}").st_mtime < time
            except OSError:
                continue
            data = self._bytes(path) if is_old else None
            if data is not None and b"\0" not in data and blob_id(data, len(blob.id)) != blob.id:
                if (room := room - len(data)) < 0:
                    return
                yield path, as_text(data)

    def _bytes(self, path: str) -> bytes | None:
        full = os.path.join(self.top, path)
        try:
            status = os.lstat(full)
            is_plain = stat.S_ISREG(status.st_mode) and os.path.realpath(full) == full
            if not (is_plain and self.covers(path) and status.st_size <= _LARGEST_FILE):
                return None
            with open(full, "rb") as file:
                return file.read()
        except (OSError, ValueError):
            return None

    @cached_property
    def _head(self) -> str:
        return self._repository.resolve("HEAD")
