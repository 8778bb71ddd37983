"""A commit's files as the user's checkout has them, which is not always as git stores them."""

import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grepglass.search.scope import git
from grepglass.search.scope.roots import ancestors
from grepglass.search.sessions.trees.git.index import IndexEntry, read_index
from grepglass.search.sessions.trees.git.repository import SUBMODULE_MODE, Blob, Repository
from grepglass.search.sessions.trees.git.working_folder import WorkingFolder, is_safe_name
from grepglass.search.sessions.trees.record.observations import as_bytes, blob_id
from grepglass.search.temporary import TemporaryFolder

_MOST_UNCOMMITTED_BYTES = 32 * 1024 * 1024
_COMMITS_KEPT = 8


@dataclass(frozen=True, slots=True)
class CommitFiles:
    """Paths are from the repository's top."""

    blobs: Mapping[str, Blob]
    """The files that git can supply."""
    linked: frozenset[str]
    """Those that only the user's folder can: submodules, and files such as Git LFS keeps."""
    left_out: frozenset[str]
    """Those outside a sparse checkout."""
    unknown: Mapping[str, str]
    """Those that neither can supply, each with the reason."""


@dataclass(frozen=True)
class CheckedOutFiles:
    """Reads the user's index once, and applies what it shows to any commit."""

    repository: Repository
    working: WorkingFolder
    start: float | None
    """When the session began."""
    is_sessions_own: bool
    """The session ran in this very folder, so a file that is older than it is as it was then."""
    _commits: dict[tuple[str, bool], CommitFiles] = field(default_factory=dict)
    _uncommitted: dict[str, Mapping[str, str | None]] = field(default_factory=dict)

    def files_of(self, commit: str, *, is_sparse: bool) -> CommitFiles:
        if (files := self._commits.get((commit, is_sparse))) is None:
            if len(self._commits) >= _COMMITS_KEPT:
                self._commits.clear()
            files = self._commits[commit, is_sparse] = self._files_of(commit, is_sparse)
        return files

    def uncommitted_at_start(self, commit: str) -> Mapping[str, str | None]:
        """The files that already differed from the commit when the session began, and still do."""
        if commit not in self._uncommitted:
            found, room = {}, _MOST_UNCOMMITTED_BYTES
            for path, text in self._older_differences(commit) if self.start else ():
                if (room := room - len(text or "")) >= 0:
                    found[path] = text
            self._uncommitted[commit] = found
        return self._uncommitted[commit]

    def has(self, path: str, blob: Blob) -> bool:
        """Whether today's file is this blob, going by git's index."""
        status = self.working.status(path) if self._is_in_index(path, blob) else None
        return bool(status and status.st_size == blob.size and self._index[path].describes(status))

    def had(self, path: str, blob: Blob) -> bool:
        """As `has`, for the moment at which we first looked. It is quick enough for every file."""
        status = self._statuses.get(path) if self._is_in_index(path, blob) else None
        return status is not None and self._index[path].describes(status)

    def is_left_out(self, path: str) -> bool:
        """Whether today's sparse checkout leaves out a path, which it may no longer track."""
        if not self.sparse_folders:
            return False
        if entry := self._index.get(path):
            return entry.is_skipped and not self.working.has(path)
        folder, *above = ancestors(path)
        nearest = next(filter(self.working.has, above), "")
        return not self.working.has(folder) and nearest in self.sparse_folders

    @cached_property
    def sparse_folders(self) -> frozenset[str]:
        """The folders that hold something which a sparse checkout leaves out."""
        skipped = {os.path.dirname(path) for path, own in self._index.items() if own.is_skipped}
        return frozenset(skipped.union(*map(ancestors, skipped)))

    def _files_of(self, commit: str, is_sparse: bool) -> CommitFiles:
        stored = self.repository.files(commit)
        crlf = _checked_out_with_crlf(self.repository, stored)
        blobs, linked, left_out, unknown = {}, set(), set(), {}
        for path, blob in stored.items():
            if is_sparse and self.is_left_out(path):
                left_out.add(path)
            elif blob.mode == SUBMODULE_MODE:
                linked.add(path)
                if self.working.covers(path) and not self._is_in_index(path, blob):
                    unknown[path] = "the submodule was at another commit then"
            elif path in crlf:
                blobs[path] = blob._replace(has_crlf=True)
            elif self._stands_for(path, blob):
                linked.add(path)
            else:
                blobs[path] = blob
                if blob.size is None:
                    unknown[path] = "this clone lacks its contents"
        return CommitFiles(blobs, frozenset(linked), frozenset(left_out), unknown)

    def _is_in_index(self, path: str, blob: Blob) -> bool:
        return path in self._index and self._index[path].blob == blob.id

    def _stands_for(self, path: str, blob: Blob) -> bool:
        """Whether today's file is what the blob stood for, though its bytes are others."""
        status = self._statuses.get(path)
        if not status or status.st_size == blob.size or not stat.S_ISREG(status.st_mode):
            return False
        if not self._is_in_index(path, blob):
            return False
        if self._index[path].describes(status):
            return True  # A filter wrote it.
        return self._is_older(status) and self.working.text(path) is None  # It is huge.

    def _older_differences(self, commit: str) -> Iterator[tuple[str, str | None]]:
        files, working = self.files_of(commit, is_sparse=True), self.working
        for path, status in self._statuses.items():
            entry, blob = self._index[path], files.blobs.get(path)
            if not (status and self._is_older(status)) or path in files.linked:
                continue
            # In another folder than the session's, only its uncommitted changes say anything.
            expected = (blob and blob.id) if self.is_sessions_own else entry.blob
            if entry.describes(status) and entry.blob == expected:
                continue
            if (text := working.text(path)) is not None and not _is_blob(text, expected, blob):
                yield path, text
        for path in files.blobs if self.is_sessions_own else ():
            if not self._statuses.get(path) and working.covers(path) and self._was_gone(path):
                yield path, None

    def _was_gone(self, path: str) -> bool:
        """Whether a file is absent, from a folder that has not changed since before the session."""
        statuses = map(self.working.status, (path, *ancestors(path)))
        folder = next(filter(None, statuses), None)
        return not self.working.status(path) and folder is not None and self._is_older(folder)

    def _is_older(self, status: os.stat_result) -> bool:
        return status.st_mtime < (self.start or 0)

    @cached_property
    def _index(self) -> Mapping[str, IndexEntry]:
        return read_index(self.repository, self.working.inner)

    @cached_property
    def _statuses(self) -> Mapping[str, os.stat_result | None]:
        return {path: self.working.status(path) for path in self._index}


def _is_blob(text: str, blob: str | None, checked_out: Blob | None) -> bool:
    forms = [text, text.replace("\r\n", "\n")] if checked_out and checked_out.has_crlf else [text]
    return blob is not None and any(blob_id(as_bytes(form), len(blob)) == blob for form in forms)


def _checked_out_with_crlf(repository: Repository, files: Mapping[str, Blob]) -> set[str]:
    """The files whose line endings git converts, by its settings and the commit's attributes."""
    rules = {p: blob for p, blob in files.items() if os.path.basename(p) == ".gitattributes"}
    contents = dict(repository.contents(rules.values()))
    local = git.read_small(f"{git.git_folders(repository.top)[1]}/info/attributes")
    converts_all = repository.setting("core.autocrlf") == "true"
    converts_text = converts_all or repository.setting("core.eol") == "crlf"
    if not (converts_text or "crlf" in local or any(b"crlf" in data for data in contents.values())):
        return set()
    with TemporaryFolder() as folder:
        for path in filter(is_safe_name, rules):
            (file := Path(folder.path, path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(contents.get(rules[path].id, b""))
        plain = [path for path, blob in files.items() if stat.S_ISREG(blob.mode)]
        attributes = repository.attributes(filter(is_safe_name, plain), folder.path, "text", "eol")

    def is_converted(text: str, eol: str) -> bool:
        if text == "unset" or eol != "unspecified":
            return text != "unset" and eol == "crlf"
        return converts_all if text == "unspecified" else converts_text

    return {path for path, values in attributes.items() if is_converted(*values)}
