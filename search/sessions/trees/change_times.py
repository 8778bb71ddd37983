"""When the files on this machine last changed, to tell which of them a past call could have met."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

from grepglass.search.logs.session import Session
from grepglass.search.scope.roots import ancestors

_SAME_MOMENT = 0.5
"""Two files that are written within this many seconds are taken to have been written together."""


@dataclass(frozen=True, slots=True)
class ChangeTimes:
    """Goes by a file's modification time, and by the time that the system last changed its entry.

    Unpacking and copying can set the first to any date, but never the second.
    """

    end: float
    """When the session ended."""
    logged: float
    """When its log was last written."""
    _folders: dict[str, float] = field(default_factory=dict)

    @classmethod
    def for_session(cls, session: Session, end: float | None) -> "ChangeTimes":
        stamp = session.stamps.get(session.path)
        return cls(end or 0, stamp[1] / 1e9 + _SAME_MOMENT if stamp else inf)

    def of(self, path: str) -> float:
        """When a file last changed. For an absent one, it is the latest that it could have gone."""
        for place in (path, *ancestors(path)):
            with suppress(OSError, ValueError):
                status = os.stat(place)
                return max(status.st_mtime, self._entry_time(status))
        return inf

    def under(self, path: str) -> float:
        """When a file, or anything in a folder, was last changed, added or removed."""
        if not os.path.isdir(path):
            return self.of(path)
        if path not in self._folders:
            self._folders[path] = self._latest_in(path)
        return self._folders[path]

    def last_removal_from(self, folder: str) -> float:
        """When a folder last changed, if nothing that it still holds changed then. Else 0."""
        with suppress(OSError), os.scandir(folder) as entries:
            changed = self._entry_time(os.stat(folder))
            times = (
                entry.stat(follow_symlinks=False).st_ctime
                for entry in entries
                if entry.name != ".git"
            )
            if changed and not any(time >= changed - _SAME_MOMENT for time in times):
                return changed
        return 0

    def _latest_in(self, folder: str) -> float:
        """It stops at the first change after the session, since that is later than any call."""
        latest, folders = self._entry_time(os.stat(folder)), [folder]
        while folders and latest <= self.end:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in (entry for entry in entries if entry.name != ".git"):
                    status = entry.stat(follow_symlinks=False)
                    latest = max(latest, self._entry_time(status))
                    if stat.S_ISDIR(status.st_mode):
                        folders.append(entry.path)
                    else:
                        latest = max(latest, status.st_mtime)
        return latest

    def _entry_time(self, status: os.stat_result) -> float:
        """Files that were restored together with their log are taken at their own dates."""
        return 0 if self.end < status.st_ctime <= self.logged else status.st_ctime
