"""The files that one call of a session ran on."""

import os
from dataclasses import dataclass

from grepglass.search.engine import Engine


@dataclass(frozen=True, slots=True)
class FilesAtCall:
    """An engine on the files as they were just before a call, and how far to trust them."""

    engine: Engine
    time: float | None
    """When the call was made."""
    commit: str | None = None
    """The commit that the files start from. It is None where they are today's files."""
    unknown: frozenset[str] = frozenset()
    """The files whose contents here are known to be wrong, or cannot be known."""

    def is_doubtful(self, path: str) -> bool:
        """Whether the agent may have had something else at `path`, named as a reply names it."""
        return path in self.unknown or self.changed_after_call(path)

    def changed_after_call(self, path: str) -> bool:
        """Whether a file, or if it is gone the nearest folder above it, is newer than the call."""
        root = self.engine.roots.cwd
        path = os.path.normpath(os.path.join(root, path))
        while self.time is not None and path.startswith(root):
            try:
                return os.stat(path).st_mtime > self.time
            except (OSError, ValueError):
                if path == (path := os.path.dirname(path)):
                    break
        return False
