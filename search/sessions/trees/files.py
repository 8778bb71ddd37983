"""The files that one call of a session ran on."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.scope.area import Scope
from grepglass.search.scope.ignore import IgnoreRules
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.record.observations import as_bytes


@dataclass(frozen=True, slots=True)
class FilesAtCall:
    """An engine on the files as they were just before a call, and how far to trust them."""

    engine: Engine
    time: float | None
    """When the call was made."""
    commit: str | None = None
    """The commit that the files start from. It is None where they are today's files."""
    unknown: Mapping[str, str] = field(default_factory=dict)
    """The files whose contents are known to be wrong or cannot be known, each with the reason."""
    rests_on_later_calls: bool = False
    """Some file is as later calls suggest, and not as the earlier ones left it."""
    dated_by: str | None = None
    """Where no commit is as old as the call: the user's folder, whose files' times must do."""
    last_writer: int | None = None
    """The latest earlier call that ran a program which may have changed any file."""

    def doubt_about(self, path: str) -> str:
        if self.changed_after_call(path):
            return "it was changed after the call"
        return self.unknown.get(path, "")

    def is_doubtful(self, path: str) -> bool:
        """Whether the agent may have had something else at `path`, named as a reply names it."""
        return path in self.unknown or self.changed_after_call(path) or self.lacks_ignored(path)

    def lacks_ignored(self, path: str) -> bool:
        """Whether a path is absent here but git ignores it, so that it may have existed."""
        roots = self.engine.roots
        full = os.path.normpath(os.path.join(roots.cwd, path))
        if "\0" in full or os.path.lexists(full) or not is_under(full, roots.cwd):
            return False
        rules = IgnoreRules(roots, Scope(ignore_files=()), roots.cwd, roots.cwd)
        places = (place for place in (full, *ancestors(full)) if is_under(place, f"{roots.cwd}/"))
        matches = (rules.match(place, is_folder=True) for place in places)
        return any(match and match.ignored for match in matches)

    def changed_after_call(self, path: str) -> bool:
        """Whether a file of today's, or if it is gone its folder, is newer than the call.

        In a rebuilt tree, only the untracked and ignored files are today's.
        """
        root = self.dated_by or self.engine.roots.cwd
        path = os.path.normpath(os.path.join(root, path))
        if self.time is None or "\0" in path:
            return False
        if self.commit and not self.dated_by and is_under(os.path.realpath(path), root):
            return False
        while not os.path.exists(path) and path != os.path.dirname(path):
            path = os.path.dirname(path)
        return is_under(path, root) and os.stat(path).st_mtime > self.time


@dataclass(frozen=True, slots=True)
class CommitUsed:
    """A commit that calls are replayed on, from one call until the next such commit."""

    commit: str
    first_call: int
    reason: str
    """Why it is that commit, as a clause: "the log names it"."""
    folder: str | None = None
    """The other checkout that it is for. None stands for the session's own folder."""


class SessionTree(Protocol):
    """The files of one session at each moment. It never changes, and any thread may ask.

    `before=N` means just before call N, and None means as the session left things. Paths are from
    the session's folder. Only `files_at` and `files_for` write a copy.
    """

    @property
    def folder(self) -> LogFolder: ...

    @property
    def commits(self) -> tuple[CommitUsed, ...]: ...

    @property
    def description(self) -> str: ...

    def text_of(self, path: str, before: int | None) -> str | None:
        """A file's text, with its own line endings. None if it was absent, binary or huge."""
        ...

    def paths(self, before: int | None) -> Sequence[str]:
        """The files in order of name, less the ignored ones that the session did not name."""
        ...

    def doubt_about(self, path: str, before: int | None) -> str:
        """Why the agent may have had something else at `path`, as a clause.

        It is empty only if we know that the file was as this tree has it.
        """
        ...

    def changed_by(self, call: int) -> Sequence[str]:
        """The files that a call wrote, edited, moved or removed. A move gives both names."""
        ...

    def files_at(self, before: int | None, cancel: CancelToken) -> FilesAtCall:
        """The files to search. They hold until the checkout is closed."""
        ...

    def files_for(
        self, call: AuditedCall, cancel: CancelToken, *, is_lasting: bool, with_hindsight: bool
    ) -> FilesAtCall:
        """The files that a call ran on. These hold what its own line changed before searching.

        Unless `is_lasting`, they hold only until the next such request, which must come from the
        same thread. Calls in order are then the quickest.

        A file that changed unseen is, `with_hindsight`, as the later calls suggest; and without
        it, as the earlier calls left it.
        """
        ...


def for_reading(text: str | None) -> str | None:
    """A file's text with no byte-order mark and no stray bytes. None for a binary file."""
    if text is None or "\0" in text:
        return None
    return text if text.isascii() else as_bytes(text).decode("utf-8-sig", "replace")
