"""The files that one call of a session ran on."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.scope.area import Scope
from grepglass.search.scope.ignore import IgnoreRules
from grepglass.search.scope.roots import Roots, ancestors, is_under
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.record.observations import as_bytes

_GLOB = re.compile(r"/?[^/]*[*?{$].*", re.DOTALL)


class DoubtsAtCall(Protocol):
    """How far to trust the files that we have for one call."""

    def about(self, path: str, line: str = "") -> str:
        """See `SessionTree.doubt_about`."""
        ...

    def is_newer(self, path: str) -> bool:
        """Whether a file is today's and changed after the call. For an absent one, its folder."""
        ...

    def allow_exact_count(self, places: Sequence[str], hidden: Collection[str]) -> bool:
        """Whether we know every file in the places searched, and those with hidden matches."""
        ...


@dataclass(frozen=True, slots=True)
class FilesAtCall:
    """An engine on the files as they were just before a call, and how far to trust them."""

    engine: Engine
    doubts: DoubtsAtCall
    commit: str | None = None
    """The commit that the files start from. It is None where they are today's files."""
    unknown: Mapping[str, str] = field(default_factory=dict)
    """The files whose contents are known to be wrong or cannot be known, each with the reason."""
    rests_on_later_calls: bool = False
    """Some file is as later calls suggest, and not as the earlier ones left it."""
    last_writer: int | None = None
    """The latest earlier call that ran a program which may have changed any file."""

    def doubt_about(self, path: str, line: str = "") -> str:
        """See `SessionTree.doubt_about`."""
        return self.unknown.get(path) or self.doubts.about(path, line)

    def lacks_ignored(self, path: str) -> bool:
        """Whether a path is absent here but git ignores it, so that it may have existed."""
        roots = self.engine.roots
        return not os.path.lexists(os.path.join(roots.cwd, path)) and is_ignored(roots, path)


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

    @property
    def problem(self) -> str:
        """Why the past could not be rebuilt, where today's files stand in for it unasked."""
        ...

    def text_of(self, path: str, before: int | None) -> str | None:
        """A file's text, with its own line endings. None if it was absent, binary or huge."""
        ...

    def load(self, paths: Iterable[str], before: int | None) -> None:
        """Read many files at once, which makes `text_of` far quicker on them."""
        ...

    def paths(self, before: int | None) -> Sequence[str]:
        """The files in order of name, less the ignored ones that the session did not name."""
        ...

    def doubt_about(self, path: str, before: int | None, line: str = "") -> str:
        """Why the agent may have had something else at `path`, as a clause.

        It is empty only if we know that the file was as this tree has it. Given the text of one
        of its lines, it is also empty if we know that the file had that line.
        """
        ...

    def changed_by(self, call: int) -> Sequence[str]:
        """The files that a call wrote, edited, moved or removed. A move gives both names."""
        ...

    def files_at(
        self, before: int | None, cancel: CancelToken, *, is_lasting: bool = True
    ) -> FilesAtCall:
        """The files to search. Lasting ones hold until the checkout is closed."""
        ...

    def files_for(
        self, call: AuditedCall, cancel: CancelToken, *, is_lasting: bool, with_hindsight: bool
    ) -> FilesAtCall:
        """The files that a call ran on. These hold what its own line changed before searching.

        Unless `is_lasting`, they hold only until the next such request, so only one thread at a
        time may make those. Calls in order are then the quickest.

        A file that changed unseen is, `with_hindsight`, as the later calls suggest; and without
        it, as the earlier calls left it.
        """
        ...

    def files_without_dependencies(
        self, call: AuditedCall, cancel: CancelToken
    ) -> FilesAtCall | None:
        """As `files_for`, not lasting and less the installed dependencies. None if it has none."""
        ...

    def commit_for(self, call: AuditedCall) -> str | None:
        """The commit that `files_for` starts from."""
        ...

    def changes_for(self, call: AuditedCall) -> int:
        """A hash of how the files that the call looks at differ from that commit's."""
        ...


def places_of(call: AuditedCall) -> list[str]:
    """The files and folders that hold all that a call looked at. A glob stands for its folder."""
    return [_GLOB.sub("", path) or "." for path in call.paths or [call.name_of(".")]]


def is_ignored(roots: Roots, path: str) -> bool:
    """Whether git would ignore a path, which need not exist."""
    full = os.path.normpath(os.path.join(roots.cwd, path))
    if "\0" in full or not is_under(full, roots.cwd):
        return False
    rules = IgnoreRules(roots, Scope(ignore_files=()), roots.cwd, roots.cwd)
    places = (place for place in (full, *ancestors(full)) if is_under(place, f"{roots.cwd}/"))
    matches = (rules.match(place, is_folder=True) for place in places)
    return any(match and match.ignored for match in matches)


def for_reading(text: str | None) -> str | None:
    """A file's text with no byte-order mark and no stray bytes. None for a binary file."""
    if text is None or "\0" in text:
        return None
    return text if text.isascii() else as_bytes(text).decode("utf-8-sig", "replace")
