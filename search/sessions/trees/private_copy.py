"""A temporary folder that is brought, a few files at a time, to the state that a call ran on.

Nothing is ever written through a link, or outside the folder. The user's untracked and ignored
files are not copied: each topmost one is a link to the real thing.
"""

import errno
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.scope import git
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.sessions.trees.errors import while_copying
from grepglass.search.sessions.trees.git.checked_out import CommitFiles
from grepglass.search.sessions.trees.git.index import index_bytes
from grepglass.search.sessions.trees.git.repository import (
    LINK_MODE,
    SUBMODULE_MODE,
    Blob,
    Repository,
    is_lfs_pointer,
)
from grepglass.search.sessions.trees.git.working_folder import is_safe_name
from grepglass.search.sessions.trees.record.observations import as_bytes, as_text
from grepglass.search.temporary import TemporaryFolder

_NAME_IS_UNUSABLE = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EILSEQ)
_SHA256_CONFIG = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"


@dataclass(frozen=True, slots=True)
class TreeState:
    """A commit, and how the files differed from it. Paths are from the repository's top."""

    commit: str
    files: CommitFiles = field(compare=False)
    changed: Mapping[str, str | None] = field(default_factory=dict)
    """The text of each file that differs, or None for one that was absent."""
    links: frozenset[str] = frozenset()
    """The files and folders that are taken from the user's folder."""
    refs: Mapping[str, str] = field(default_factory=dict)
    """The commits of the branches that the call names."""


class _Mount(NamedTuple):
    """A link to something in the user's folder."""

    target: str


_Content = Blob | str | _Mount


class PrivateCopy:
    """Of the files outside the folder `inner`, only ignore files are written."""

    def __init__(self, inner: str) -> None:
        with while_copying():
            self._folder = TemporaryFolder()
        self.top, self._inner = self._folder.path, inner
        self.mounts: set[str] = set()
        """The links to the user's files, by their absolute paths."""
        self.pointers: set[str] = set()
        """The files that are only Git LFS's pointers."""
        self._state: TreeState | None = None
        self._has_moved = False
        self._overlay: dict[str, _Content | None] = {}
        """What stands in place of the commit's files, or beside them. None removes one."""
        self._present: dict[str, _Content] = {}
        self._stored: dict[str, Blob] = {}
        self._stored_folders: set[str] = set()

    def close(self) -> None:
        self._folder.close()

    def set_times(self, time: float | None) -> None:
        """Date the files as if they had just been written. Some tools sort by that date."""
        with while_copying():
            for path in (path for path, own in self._present.items() if _is_a_plain_file(own)):
                os.utime(f"{self.top}/{path}", None if time is None else (time, time))

    def start_from(self, other: "PrivateCopy", cancel: CancelToken) -> None:
        """Share another copy's files. That is safe, as a file is replaced and never rewritten.

        It does nothing once this copy has begun to move, and so may hold links.
        """
        if self._has_moved:
            return
        folders: set[str] = set()
        for path, content in other._present.items():
            cancel.check()
            if path in self._present or not _is_a_plain_file(content):
                continue
            with suppress(OSError):  # What cannot be shared is written by `move_to`.
                if (folder := os.path.dirname(path)) not in folders:
                    os.makedirs(f"{self.top}/{folder}", exist_ok=True)
                    folders.add(folder)
                os.link(f"{other.top}/{path}", f"{self.top}/{path}")
                self._present[path] = content
                self.pointers |= other.pointers & {path}

    def move_to(self, state: TreeState, repository: Repository, time: float | None) -> None:
        """The files that have to be written get `time` as the time of their last change."""
        previous, self._state = self._state, None  # A cancellation leaves it between two states.
        self._has_moved = True
        with while_copying():
            if previous is None or state.files is not previous.files:
                self._take_commit(state.commit, state.files, repository)
                self._move(state, {*self._present, *self._stored}, repository, time)
            elif state != previous:
                self._move(state, set(self._overlay), repository, time)
        self._state = state

    def _take_commit(self, commit: str, files: CommitFiles, repository: Repository) -> None:
        self._stored = {path: blob for path, blob in files.blobs.items() if self._is_wanted(path)}
        self._stored_folders = _folders_of(self._stored)
        repository.cancel.check()
        tracked = {
            path: blob
            for path, blob in repository.files(commit).items()
            if path in self._stored or (blob.mode != SUBMODULE_MODE and self._is_wanted(path))
        }
        repository.cancel.check()
        _write_git_folder(Path(self.top, ".git"), repository.top, commit, tracked, files.left_out)

    def _move(
        self, state: TreeState, stale: set[str], repository: Repository, time: float | None
    ) -> None:
        """Only the `stale` paths, and those where the state differs from its commit, can change."""
        self._write_refs(state.refs)
        changed = {path: text for path, text in state.changed.items() if self._is_wanted(path)}
        folders = self._stored_folders | _folders_of(changed)
        mounts = _mounts(repository.top, filter(self._is_wanted, state.links), folders)
        self._overlay = {path: mount for path, mount in mounts if path not in self._stored}
        self._overlay |= changed
        wanted = {path: self._stored.get(path) for path in stale} | self._overlay
        self._replace_files(wanted, repository, time)
        if os.path.realpath(inner := f"{self.top}/{self._inner}").startswith(self.top):
            os.makedirs(inner, exist_ok=True)

    def _write_refs(self, refs: Mapping[str, str]) -> None:
        lines = (f"{commit} refs/heads/{name}\n" for name, commit in refs.items())
        Path(self.top, ".git/packed-refs").write_bytes(os.fsencode("".join(lines)))

    def _is_wanted(self, path: str) -> bool:
        if not is_safe_name(path):
            return False
        folder, _, name = path.rpartition("/")
        is_above = not folder or is_under(self._inner, folder)
        is_inside = self._inner == "." or is_under(path, self._inner)
        return is_inside or (is_above and name.endswith("ignore"))

    def _replace_files(
        self, wanted: Mapping[str, _Content | None], repository: Repository, time: float | None
    ) -> None:
        for path in [path for path, own in wanted.items() if self._present.get(path, own) != own]:
            self._remove(path)
        missing = {
            path: own
            for path, own in wanted.items()
            if own is not None and path not in self._present
        }
        paths_of_blob: dict[str, list[str]] = {}
        real_folders = {self.top}
        for path, content in missing.items():
            if isinstance(content, Blob):
                paths_of_blob.setdefault(content.id, []).append(path)
        for blob, data in repository.contents(c for c in missing.values() if isinstance(c, Blob)):
            for path in paths_of_blob[blob]:
                self._add(path, missing[path], data, time, real_folders)
        for path, content in missing.items():
            if path not in self._present:  # A blob that the repository lacks is left empty.
                data = as_bytes(content) if isinstance(content, str) else b""
                self._add(path, content, data, time, real_folders)

    def _remove(self, path: str) -> None:
        os.unlink(f"{self.top}/{path}")
        del self._present[path]
        self.pointers.discard(path)
        self.mounts.discard(f"{self.top}/{path}")
        with suppress(OSError):  # The first folder that is not empty ends this.
            for folder in ancestors(path)[:-1]:
                os.rmdir(f"{self.top}/{folder}")

    def _add(
        self, path: str, content: _Content, data: bytes, time: float | None, real_folders: set[str]
    ) -> None:
        full = f"{self.top}/{path}"
        mode = content.mode if isinstance(content, Blob) else 0o644
        try:
            if (folder := os.path.dirname(full)) not in real_folders:
                if os.path.realpath(folder) != folder:
                    return  # A link is in the way.
                os.makedirs(folder, exist_ok=True)
                real_folders.add(folder)
            if isinstance(content, _Mount):
                self._mount(full, content.target)
            elif mode == LINK_MODE:
                os.symlink(data, full)
            else:
                _create(
                    full,
                    content.checked_out(data) if isinstance(content, Blob) else data,
                    mode,
                    time,
                )
                if is_lfs_pointer(as_text(data[:100])):
                    self.pointers.add(path)
        except OSError as error:
            if error.errno not in _NAME_IS_UNUSABLE:
                raise
        except ValueError:
            pass  # A link's target holds a NUL.
        else:
            self._present[path] = content

    def _mount(self, full: str, target: str) -> None:
        if os.path.islink(target):
            os.symlink(os.readlink(target), full)
        else:
            os.symlink(target, full)
            self.mounts.add(full)


def _mounts(
    top: str, paths: Iterable[str], folders: Collection[str]
) -> Iterator[tuple[str, _Mount]]:
    """Where the state has files of its own in an untracked folder, the rest are linked."""
    for path in paths:
        target = f"{top}/{path}"
        if path not in folders:
            if is_safe_name(path) and os.path.lexists(target):
                yield path, _Mount(target)
        elif not os.path.islink(target):
            with suppress(OSError):
                inside = [f"{path}/{name}" for name in os.listdir(target)]
                yield from _mounts(top, inside, folders)


def _is_a_plain_file(content: _Content) -> bool:
    return isinstance(content, str) or (isinstance(content, Blob) and content.mode != LINK_MODE)


def _create(path: str, data: bytes, mode: int, time: float | None) -> None:
    """O_EXCL refuses a path that exists, even as a link."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode & 0o755 | 0o600)
    try:
        while data:
            data = data[os.write(descriptor, data) :]
        if time is not None:
            os.utime(descriptor, (time, time))
    except OSError:
        os.unlink(path)  # Half a file must not pass for the whole on a later try.
        raise
    finally:
        os.close(descriptor)


def _folders_of(paths: Iterable[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths}
    return parents.union(*map(ancestors, parents))


def _write_git_folder(
    folder: Path, source: str, commit: str, files: Mapping[str, Blob], left_out: Collection[str]
) -> None:
    """Ignore rules need a repository, `git grep` its index, and `git show` its objects."""
    for name in ("objects/info", "refs", "info"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    is_sha256 = len(commit) == 64
    texts = {
        "HEAD": f"{commit}\n",
        "config": _SHA256_CONFIG if is_sha256 else "",
        "objects/info/alternates": f"{git.git_folders(source)[1]}/objects\n",
        "info/exclude": git.read_small(git.exclude_file(source)),
    }
    for name, text in texts.items():
        (folder / name).write_bytes(os.fsencode(text))
    (folder / "index").write_bytes(index_bytes(files, left_out, "sha256" if is_sha256 else "sha1"))
