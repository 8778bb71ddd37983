"""What the calls of a session did to its files and to git. Paths are absolute, as logged."""

import fnmatch
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

from grepglass.search.logs.edits import (
    ApplyPatch,
    FileEdit,
    InsertLines,
    ReplaceText,
    WriteFile,
)
from grepglass.search.scope.roots import is_under
from grepglass.search.sessions.trees.record.observations import Observation, SomeLines
from grepglass.search.sessions.trees.record.patches import parse_patch
from grepglass.search.sessions.trees.record.text_edits import Insertion, Replacement, TextEdit


@dataclass(frozen=True, slots=True)
class Written:
    """The file was created, or all of its text was replaced."""

    path: str
    text: str


@dataclass(frozen=True, slots=True)
class Edited:
    """Part of the file's text was changed."""

    path: str
    edit: TextEdit


@dataclass(frozen=True, slots=True)
class Removed:
    """A file or a folder was removed. The path may be a glob."""

    path: str


@dataclass(frozen=True, slots=True)
class Copied:
    """`source` was copied or moved to `path`, or into it if that is a folder."""

    path: str
    source: str
    is_move: bool = False


@dataclass(frozen=True, slots=True)
class ChangedUnseen:
    """The file, or those that the glob matches, changed in a way that the log does not show."""

    path: str
    only_if_present: bool = False
    """The path is a guess, so it does not show that a file was made."""
    may_be_only_read: bool = False
    """It is one of several files that a script names, and we cannot tell which it wrote."""


class Writing(IntEnum):
    """How likely a program is to have changed files that its command line does not name."""

    UNLIKELY = auto()
    """It builds, tests or checks."""
    POSSIBLE = auto()
    """It is a script, or a program that we do not know."""
    LIKELY = auto()
    """It formats, generates or installs."""
    CERTAIN = auto()
    """It removes, moves or edits, as `find -delete` does, but we cannot tell which files."""


@dataclass(frozen=True, slots=True)
class ProgramRan:
    """A program could have changed any file under the path."""

    path: str
    writing: Writing = Writing.POSSIBLE
    names: tuple[str, ...] = ()
    """If there are any, it touched only the files and folders that match one of these globs."""

    def reaches(self, path: str) -> bool:
        if not (self.path == "." or is_under(path, self.path)):
            return False
        parts = path.split("/")
        return not self.names or any(fnmatch.filter(parts, name) for name in self.names)


@dataclass(frozen=True, slots=True)
class Prompted:
    """The user wrote a prompt, and may have changed any checkout before doing so."""

    path: str = "."


@dataclass(frozen=True, slots=True)
class Observed:
    """The log shows something of the file."""

    path: str
    observation: Observation

    @property
    def is_only_a_name(self) -> bool:
        return isinstance(self.observation, SomeLines) and not self.observation.rows


@dataclass(frozen=True, slots=True)
class ListedAsChanged:
    """`git status` said that the file was modified or untracked."""

    path: str


@dataclass(frozen=True, slots=True)
class HeadSeen:
    """Git printed the commit that was checked out in the folder."""

    path: str
    commit: str


@dataclass(frozen=True, slots=True)
class HeadMoved:
    """The folder's HEAD moved: to `revision`, or where that is empty, to some other commit."""

    path: str
    revision: str = ""
    branch: str = ""
    """The branch that was then checked out, if it was another."""
    keeps_files: bool = False
    """A commit or a soft reset moves HEAD and leaves the files alone."""


@dataclass(frozen=True, slots=True)
class Committed:
    """The agent made a commit in the folder."""

    path: str


@dataclass(frozen=True, slots=True)
class Restored:
    """Git put back the tracked files under the path, from `revision` or else from HEAD."""

    path: str
    revision: str = ""


@dataclass(frozen=True, slots=True)
class Stashed:
    """`git stash` took the changes to tracked files away."""

    path: str


@dataclass(frozen=True, slots=True)
class Unstashed:
    """`git stash pop` gave the latest stashed changes back."""

    path: str


@dataclass(frozen=True, slots=True)
class WorktreeNamed:
    """`git worktree` made or listed the folder."""

    path: str
    ran_in: str
    """The folder where git ran, which tells whose worktree it is."""


FileChange = Written | Edited | Removed | Copied | ChangedUnseen | Restored
GitChange = HeadMoved | Committed | Stashed | Unstashed | WorktreeNamed
RecordEvent = FileChange | GitChange | ProgramRan | Prompted | Observed | ListedAsChanged | HeadSeen

Locate = Callable[[str], str]
"""Makes a path that a call uses absolute."""


def changes_of_edit(edit: FileEdit, locate: Locate) -> Iterator[FileChange]:
    if isinstance(edit, ApplyPatch):
        yield from changes_of_patch(edit.text, locate)
    elif isinstance(edit, WriteFile):
        yield Written(locate(edit.path), edit.text)
    elif isinstance(edit, ReplaceText) and not edit.old:
        yield Written(locate(edit.path), edit.new)
    elif isinstance(edit, ReplaceText):
        yield Edited(locate(edit.path), Replacement(edit.old, edit.new, edit.replace_all))
    elif isinstance(edit, InsertLines):
        yield Edited(locate(edit.path), Insertion(edit.after_line, edit.text))
    else:
        yield ChangedUnseen(locate(edit.path))


def changes_of_patch(text: str, locate: Locate) -> Iterator[FileChange]:
    for patch in parse_patch(text):
        old, new = patch.old_path, patch.new_path
        if old and new:
            yield Edited(locate(old), patch.hunks)
            if new != old:
                yield Copied(locate(new), locate(old), is_move=True)
        elif old:
            yield Removed(locate(old))
        elif new:
            yield Written(locate(new), patch.hunks.apply("") or "")
